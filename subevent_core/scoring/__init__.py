"""Precision, recall and F1, the protocols that weight them, and cluster scores."""
