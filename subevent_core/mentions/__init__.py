"""Event trigger detection."""
