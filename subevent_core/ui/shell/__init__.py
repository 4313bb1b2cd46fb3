"""What every page shares: its frame, state, messages and models."""
