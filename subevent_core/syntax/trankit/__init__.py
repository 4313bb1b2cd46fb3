"""Trankit as the parser. It runs in a process of its own, with its own packages."""
