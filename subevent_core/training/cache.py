"""Word vectors of frozen encoders, kept on disk so that a corpus is encoded once."""

from collections.abc import Sequence
from hashlib import sha256

from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.encoder.hub import fetch
from subevent_core.encoder.pool import EncoderPool, Layers, Vectors, select


def cached_vectors(
    documents: Sequence[Document], layers: Layers, pool: EncoderPool
) -> list[Tensor]:
    """The vectors of each document, on the CPU. Shape (words, width)."""
    versions = {name: _version(name) for name in layers}
    found = []
    for document in tqdm(documents, desc="Encoding", unit="doc", leave=False, disable=None):
        words = [(word.text, word.sentence) for word in document.words]
        vectors: Vectors = {}
        for name, numbers in layers.items():
            key = sha256(ascii((versions[name], pool.dtype, words)).encode()).hexdigest()
            path = paths.home() / "vectors" / f"{key}.safetensors"
            stored = load_file(path) if path.exists() else {}
            if missing := [layer for layer in numbers if str(layer) not in stored]:
                encoded = pool.encode(document.words, {name: missing})
                stored |= {str(layer): encoded[name, layer].cpu() for layer in missing}
                with paths.replacing(path) as temporary:
                    save_file(stored, temporary)
            vectors |= {(name, layer): stored[str(layer)] for layer in numbers}
        found.append(select(vectors, layers))
    return found


def _version(name: str) -> list[tuple[str, int]]:
    """Changes whenever the encoder's weights do."""
    files = sorted(fetch(name).glob("*.safetensors"))
    return [(str(file.resolve()), file.stat().st_mtime_ns) for file in files]
