"""The Dutch coreference page."""
