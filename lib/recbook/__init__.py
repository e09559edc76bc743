"""The thin library under the book: data, models, evaluation and the experiment runner."""
