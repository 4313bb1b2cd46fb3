"""What frozen encoders give, kept on disk so that a corpus is encoded once."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.encoder.attention import Attention
from subevent_core.encoder.hub import fetch
from subevent_core.encoder.pool import EncoderPool, Layers, Vectors, joined, select
from subevent_core.encoder.words import text_key
from subevent_core.subevents.pairs import Layout

#: Raised whenever the same weights and words come to give other vectors.
_EDITION = 2


def cached_vectors(
    documents: Sequence[Document], layers: Layers, pool: EncoderPool
) -> list[Tensor]:
    """The vectors of each document, on the CPU. Shape (words, width)."""
    versions = {name: _version(name) for name in layers}
    found = []
    for document in _encoding(documents):
        vectors: Vectors = {}
        for name, numbers in layers.items():
            path = _path(versions[name], pool, document)
            stored = load_file(path) if path.exists() else {}
            if missing := [layer for layer in numbers if str(layer) not in stored]:
                encoded = pool.encode(document.words, {name: missing})
                stored |= {str(layer): encoded[name, layer].cpu() for layer in missing}
                _store(stored, path)
            vectors |= {(name, layer): stored[str(layer)] for layer in numbers}
        found.append(select(vectors, layers))
    return found


def cached_attention(
    documents: Sequence[Document], layers: Layers, pool: EncoderPool
) -> list[tuple[Tensor, tuple[Attention, ...]]]:
    """The vectors of each parsed document and the attention between its mentions, on the CPU."""
    versions = {name: _version(name) for name in layers}

    def attend(document: Document, events: list[int], name: str) -> tuple[Tensor, Attention]:
        path = _path(versions[name], pool, document, list(layers[name]), events)
        if not path.exists():
            vectors, [attention] = pool.attend(document.words, {name: layers[name]}, events)
            _store({"vectors": vectors, **vars(attention)}, path)
        stored = load_file(path)
        return stored.pop("vectors"), Attention(**stored)

    found = []
    for document in _encoding(documents):
        events = Layout(document).events.tolist()
        found.append(joined(attend(document, events, name) for name in layers))
    return found


def _encoding(documents: Sequence[Document]) -> Iterator[Document]:
    yield from tqdm(documents, desc="Encoding", unit="doc", leave=False, disable=None)


def _path(version: object, pool: EncoderPool, document: Document, *more: object) -> Path:
    words = text_key(document.words)
    key = sha256(ascii((_EDITION, version, pool.dtype, words, *more)).encode()).hexdigest()
    return paths.home() / "vectors" / f"{key}.safetensors"


def _store(tensors: dict[str, Tensor], path: Path) -> None:
    with paths.replacing(path) as temporary:
        save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, temporary)


def _version(name: str) -> list[tuple[str, int]]:
    """Changes whenever the encoder's weights do."""
    files = sorted(fetch(name).glob("*.safetensors"))
    return [(str(file.resolve()), file.stat().st_mtime_ns) for file in files]
