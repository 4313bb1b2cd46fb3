"""Scores, slices and comparisons of predictions."""
