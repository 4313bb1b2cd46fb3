"""The Case studies page."""
