"""Training of the parser and the trigger detector."""
