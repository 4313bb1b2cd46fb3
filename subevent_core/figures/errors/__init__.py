"""The charts, tables and report of an error analysis."""
