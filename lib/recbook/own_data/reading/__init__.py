"""From a file or a DataFrame, as people really save it, to clean interactions."""
