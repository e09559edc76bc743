"""The models on a reader's own files: reading them, comparing models, and writing the results."""
