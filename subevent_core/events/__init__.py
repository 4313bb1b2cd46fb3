"""From scored pairs of mentions to events, and the links between them."""
