"""From a table to an analysis, a comparison, predictions and a script."""
