"""One loop for every model, and the data that each head learns from."""
