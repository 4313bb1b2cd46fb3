"""Word vectors as the mean of their pieces, for text of any length."""

import threading
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from math import ceil
from operator import itemgetter
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from subevent_core.document import Word
from subevent_core.encoder.hub import Progress, fetch
from subevent_core.encoder.tokenizer import load_tokenizer
from subevent_core.errors import ModelError
from subevent_core.nn.batching import by_length
from subevent_core.nn.hardware import for_heads, portions
from subevent_core.normalise.forms import forms

WINDOW = 510
#: The vectors of a text with more words are kept in bfloat16, whatever the encoder computes in.
_COMPACT_WORDS = 20_000
#: A window's words, how many pieces of each it holds, and by layer the mean of those pieces.
States = tuple[Tensor, Tensor, dict[int, Tensor]]
#: For each text, the indices of the words that the encoder sees as its mask token.
Hidden = Sequence[Collection[int]]
#: For the pieces of each distinct window: its texts, and in each its start and its words.
Places = dict[tuple[int, ...], list[tuple[int, int, Tensor]]]
T = TypeVar("T")


def windows(length: int, boundaries: Sequence[int], size: int = WINDOW) -> list[tuple[int, int]]:
    """Cut `length` pieces into windows of at most `size`, at sentence `boundaries` if possible.

    Windows are about equally long, so that the last sentences do not end up without context.
    """
    cuts = [0]
    while (left := length - cuts[-1]) > size:
        start = cuts[-1]
        ideal = start + left // ceil(left / size)
        low, high = (bisect_right(boundaries, start + reach) for reach in (size // 3, size))
        cuts.append(min(boundaries[low:high], key=lambda cut: abs(cut - ideal), default=ideal))
    return list(pairwise([*cuts, length]))


def text_key(words: Sequence[Word]) -> list[tuple[str, int]]:
    """All that an encoder sees of these words."""
    return [(word.text, word.sentence) for word in words]


@dataclass(frozen=True)
class Window:
    """The encoder's output for some pieces of a text.

    Attributes:
        text: The text's number among those that were read together.
        start: The number of its pieces before this window.
        words: The word of each piece. Shape (pieces,).
        ids: The pieces.
        row: The window's row in the output.
        inner: Where the pieces lie in that row, between the special ones.
    """

    text: int
    start: int
    words: Tensor
    ids: tuple[int, ...]
    row: int
    inner: slice
    output: Any

    def states(self, layers: Collection[int], text_words: int) -> States:
        """All that word vectors need of the output, in a text of so many words."""
        words, lengths = self.words.unique_consecutive(return_counts=True)
        means = {}
        for layer in layers:
            pieces = self.output.hidden_states[layer][self.row, self.inner].to(words.device)
            dtype = torch.bfloat16 if text_words > _COMPACT_WORDS else pieces.dtype
            means[layer] = torch.segment_reduce(pieces.float(), "mean", lengths=lengths).to(dtype)
        return words, lengths, means


def by_text(windows: Iterable[Window], take: Callable[[Window], T]) -> list[list[T]]:
    """What `take` makes of each window, for each text and in its order."""
    taken = {}
    for window in windows:
        taken[window.text, window.start] = take(window)
        del window  # Its output would else stay in memory beside the next one's.
    return [[taken[key] for key in keys] for _, keys in groupby(sorted(taken), itemgetter(0))]


def word_means(parts: Sequence[States]) -> dict[int, Tensor]:
    """By layer, each word's mean over its pieces. Shape (words, width)."""
    words, lengths = (
        torch.cat(column) for column in zip(*(part[:2] for part in parts), strict=True)
    )
    means = {layer: torch.cat([own[layer] for *_, own in parts]) for layer in parts[0][2]}
    if len(parts) > 1 and len(totals := words.bincount(lengths.float())) < len(words):
        shares = (lengths / totals[words])[:, None]  # Some words lie in two windows.
        for layer, own in means.items():
            merged = shares.new_zeros(len(totals), own.size(1)).index_add(0, words, own * shares)
            means[layer] = merged.to(own.dtype)
    return means


class WordEncoder:
    """The lowest `depth` layers of a pretrained transformer. Its results lie on `self.device`."""

    #: The most pieces in a window, if the encoder takes as many.
    reach: ClassVar[int] = WINDOW
    #: A layer reads the same whatever lies above it, so a deeper copy can serve in its place.
    alike_at_any_depth: ClassVar[bool] = True

    def __init__(
        self,
        name: str,
        *,
        depth: int,
        device: torch.device,
        dtype: torch.dtype,
        progress: Progress | None = None,
    ) -> None:
        folder = fetch(name, progress)
        import transformers  # Takes seconds, which cached vectors and bad input need not pay.

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            if depth > config.num_hidden_layers:
                raise ValueError(f"it has {config.num_hidden_layers} layers, not {depth}")
            config.num_hidden_layers = depth
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:depth]
            if config.is_encoder_decoder:
                config.decoder_layers = config.num_decoder_layers = 0
            model = transformers.AutoModel.from_pretrained(
                folder, config=config, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
            self.tokenizer = load_tokenizer(name, folder)
        except Exception as error:  # Each file format has its own error type.
            reason = str(error).partition("\n")[0]
            raise ModelError(f"Could not load {name} from {folder}: {reason}") from error
        self.model = (model.get_encoder() if config.is_encoder_decoder else model).to(device).eval()
        self.depth, self.device, self._whole = depth, for_heads(device), model
        positions: int = getattr(config, "max_position_embeddings", self.reach + 2)
        # RoBERTa and its kin count positions from beyond the padding's index.
        skipped: int = getattr(getattr(self.model, "embeddings", None), "padding_idx", -1) + 1
        self.window = min(self.reach, positions - skipped - 2)
        self._space = self.tokenizer.backend_tokenizer.token_to_id("\u2581")
        self._lock = threading.Lock()  # A fast tokenizer fails when threads share it.

    def save(self, folder: Path) -> None:
        """Write the weights and the tokenizer as a folder that loads by its path."""
        self._whole.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def pieces(self, words: Sequence[Word]) -> list[list[int]]:
        """The piece ids of each word: at least one, and the same however the text was spaced."""
        spelled = forms(words, self._tokenize)
        distinct, ids = list(set(spelled)), {}
        for form, pieces in zip(distinct, self._tokenize(distinct), strict=True):
            if pieces and pieces[0] == self._space and not form[:1].isalnum():
                pieces = pieces[1:]  # Punctuation follows its word without a space.
            ids[form] = pieces or [self.tokenizer.unk_token_id]
        return [ids[form] for form in spelled]

    def _tokenize(self, words: list[str]) -> list[list[int]]:
        with self._lock:
            encoded = self.tokenizer([f" {word}" for word in words], add_special_tokens=False)
        return list(encoded["input_ids"])

    def __call__(self, words: Sequence[Word], layers: Collection[int]) -> dict[int, Tensor]:
        """The vectors of `words` at each of `layers`. Shape (words, width)."""
        return self.many([words], layers)[0]

    def many(
        self, texts: Sequence[Sequence[Word]], layers: Collection[int], hidden: Hidden = ()
    ) -> list[dict[int, Tensor]]:
        """The vectors of several texts. Short ones share a pass, and equal windows run once."""
        parts = by_text(self.read(texts, hidden), lambda w: w.states(layers, len(texts[w.text])))
        return [word_means(own) for own in parts]

    def read(
        self, texts: Sequence[Sequence[Word]], hidden: Hidden = (), **options: bool
    ) -> Iterator[Window]:
        """Run the model on the texts' windows, in any order, with `options` for its output."""
        places: Places = {}
        for number, words in enumerate(texts):
            for start, ids, owners in self.cut(words, hidden[number] if hidden else ()):
                places.setdefault(ids, []).append((number, start, owners))
        return self.run(places, **options)

    def run(self, places: Places, **options: bool) -> Iterator[Window]:
        """As `read`, for windows that are cut already."""
        first, last = (
            [id for id in choices if id is not None][:1]
            for choices in (
                (self.tokenizer.cls_token_id, self.tokenizer.bos_token_id),
                (self.tokenizer.sep_token_id, self.tokenizer.eos_token_id),
            )
        )
        # A final norm would make a layer's vectors depend on whether it is the last one run.
        options |= {"tie_last_hidden_states": False, "output_hidden_states": True}
        # Short windows share a pass, which would else spend its time on loading the weights.
        inner, size = list(places), portions(self.model.device)
        for group in by_length([len(ids) for ids in inner], size.pieces, padded=size.padded):
            output = self.model(
                **self._padded([[*first, *inner[n], *last] for n in group]), **options
            )
            for row, ids in enumerate(inner[n] for n in group):
                inside = slice(len(first), len(first) + len(ids))
                yield from (Window(*place, ids, row, inside, output) for place in places[ids])
            del output

    def cut(
        self, words: Sequence[Word], hidden: Collection[int] = ()
    ) -> Iterator[tuple[int, tuple[int, ...], Tensor]]:
        """For each window of a text: the number of pieces before it, its own, and their words."""
        pieces, mask = self.pieces(words), self.tokenizer.mask_token_id
        for index in hidden:
            pieces[index] = [self.tokenizer.unk_token_id if mask is None else mask] * len(
                pieces[index]
            )
        ids = tuple(id for word in pieces for id in word)
        owners = torch.tensor(
            [n for n, word in enumerate(pieces) for _ in word], device=self.device
        )
        starts = [0, *accumulate(map(len, pieces))]
        sentence_starts = [
            starts[index]
            for index, (before, word) in enumerate(pairwise(words), 1)
            if before.sentence != word.sentence
        ]
        for start, end in windows(len(ids), sentence_starts, self.window):
            yield start, ids[start:end], owners[start:end]

    def stretches(self, words: Sequence[Word]) -> dict[range, list[Word]]:
        """Runs of words that read the same alone as in the text: its windows, or else all of it.

        Each comes with its words, spelled as they are read in the whole text.
        """
        runs = [range(int(own[0]), int(own[-1]) + 1) for _, _, own in self.cut(words)]
        if sum(map(len, runs)) > len(words):  # A window ends inside a word.
            runs = [range(len(words))]
        spelled = forms(words, self._tokenize)
        return {run: [replace(words[n], text=spelled[n]) for n in run] for run in runs}

    def _padded(self, rows: list[list[int]]) -> dict[str, Tensor]:
        """The model's inputs. `tokenizer.pad` would need a padding token, which GPT-2 lacks."""
        ids = [torch.tensor(row) for row in rows]
        inputs = {"input_ids": pad_sequence(ids, True, self.tokenizer.pad_token_id or 0)}
        if len(set(map(len, rows))) > 1:
            inputs["attention_mask"] = pad_sequence([torch.ones_like(row) for row in ids], True)
        return {name: tensor.to(self.model.device) for name, tensor in inputs.items()}
