"""OT-SRE: transport, pruning, the GCN and decoding."""
