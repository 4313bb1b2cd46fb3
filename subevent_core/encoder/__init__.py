"""Word vectors from a transformer, and the device and precision they are computed in."""
