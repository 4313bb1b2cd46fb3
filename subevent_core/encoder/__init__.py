"""Word vectors from a transformer, and the device and precision they are computed in."""

import warnings

with warnings.catch_warnings():
    # In a notebook without widgets, tqdm's first import warns, though its plain bar works there.
    warnings.filterwarnings("ignore", "IProgress not found")
    from tqdm.auto import tqdm

__all__ = ["tqdm"]
