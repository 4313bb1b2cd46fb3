"""The Error analysis page."""
