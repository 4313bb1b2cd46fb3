"""What frozen encoders give, kept on disk in bfloat16 so that a corpus is encoded once."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from subevent_core import paths
from subevent_core.document import Document
from subevent_core.encoder.attention import Attention, AttentionEncoder
from subevent_core.encoder.hub import fetch
from subevent_core.encoder.pool import EncoderPool, Layers, joined
from subevent_core.encoder.words import WordEncoder, text_key
from subevent_core.nn.batching import by_length
from subevent_core.subevents.pairs import Layout

#: Raised whenever the same weights and words come to give other vectors.
_EDITION = 4
_WORDS_AT_ONCE = 2000
Stored = dict[str, Tensor]


def cached_vectors(
    documents: Sequence[Document], layers: Layers, pool: EncoderPool
) -> list[Tensor]:
    """The vectors of each document, on the CPU. Shape (words, width)."""

    def stored(name: str) -> Iterator[list[Tensor]]:
        numbers, version = layers[name], _version(name, pool)

        def encode(group: list[int]) -> list[Stored]:
            encoder = pool.get(name, max(numbers), WordEncoder)
            found = encoder.many([documents[index].words for index in group], numbers)
            return [{str(layer): own[layer] for layer in numbers} for own in found]

        files = [_path(version, document) for document in documents]
        keys = [str(layer) for layer in numbers]
        return ([own[key] for key in keys] for own in _filled(documents, files, keys, encode))

    by_encoder = zip(*map(stored, layers), strict=True)
    return [torch.cat([layer for part in parts for layer in part], dim=-1) for parts in by_encoder]


def cached_attention(
    documents: Sequence[Document], layers: Layers, pool: EncoderPool
) -> list[tuple[Tensor, tuple[Attention, ...]]]:
    """The vectors of each parsed document and the attention between its mentions, on the CPU."""
    events = [Layout(document).events.tolist() for document in documents]

    def stored(name: str) -> Iterator[tuple[Tensor, Attention]]:
        numbers, version = list(layers[name]), _version(name, pool)

        def encode(group: list[int]) -> list[Stored]:
            texts, own = [documents[n].words for n in group], [events[n] for n in group]
            found = pool.get(name, max(numbers), AttentionEncoder).attend_many(texts, numbers, own)
            return [{"vectors": vectors, **vars(attention)} for vectors, attention in found]

        files = [_path(version, d, numbers, e) for d, e in zip(documents, events, strict=True)]
        for own in _filled(documents, files, ["vectors"], encode):
            yield own["vectors"], Attention(own["cells"].clone(), own["places"].clone())

    return [joined(parts) for parts in zip(*map(stored, layers), strict=True)]


def _filled(
    documents: Sequence[Document],
    files: list[Path],
    keys: list[str],
    encode: Callable[[list[int]], list[Stored]],
) -> Iterator[Stored]:
    """The content of each document's file, once `encode` has added the `keys` that it lacks."""
    missing = [index for index, file in enumerate(files) if set(keys) - _read(file).keys()]
    sizes = [len(documents[index].words) for index in missing]
    with tqdm(desc="Encoding", total=len(missing), unit="doc", leave=False, disable=None) as bar:
        for group in by_length(sizes, _WORDS_AT_ONCE):
            chosen = [missing[index] for index in group]
            with torch.no_grad():
                found = encode(chosen)
            for index, new in zip(chosen, found, strict=True):
                tensors = {key: _compact(t) for key, t in (_read(files[index]) | new).items()}
                with paths.replacing(files[index]) as temporary:
                    save_file(tensors, temporary)
            bar.update(len(group))
    return map(_read, files)


def _read(file: Path) -> Stored:
    return load_file(file) if file.exists() else {}


def _compact(tensor: Tensor) -> Tensor:
    kind = torch.bfloat16 if tensor.is_floating_point() else tensor.dtype
    # A copy, since Windows cannot replace a file that a tensor still maps.
    return tensor.to("cpu", kind, copy=True).contiguous()


def _path(version: object, document: Document, *more: object) -> Path:
    key = ascii((_EDITION, version, text_key(document.words), *more))
    return paths.home() / "vectors" / f"{sha256(key.encode()).hexdigest()}.safetensors"


def _version(name: str, pool: EncoderPool) -> object:
    """Changes whenever the encoder's weights or precision do."""
    files = sorted(fetch(name).glob("*.safetensors"))
    return pool.dtype, [(str(file.resolve()), file.stat().st_mtime_ns) for file in files]
