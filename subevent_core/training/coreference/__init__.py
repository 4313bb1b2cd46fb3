"""Training of the coreference models."""
