"""What every model is built from: head files, shared layers, batching, device and precision."""
