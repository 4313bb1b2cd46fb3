"""The papers' experiments, and the files that hold their results."""
