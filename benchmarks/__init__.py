"""Speed measurements. Run them with `python -m benchmarks.run`."""
