"""Training of the relation head."""
