"""Word vectors as the mean of their pieces, for text of any length."""

import threading
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor

from subevent_core.document import Word
from subevent_core.encoder.hub import Progress, fetch
from subevent_core.errors import ModelError
from subevent_core.normalise import normalise

WINDOW = 510
#: The word of each piece of a window, and by layer the pieces' vectors.
States = tuple[Tensor, dict[int, Tensor]]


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
        words: The word of each piece. Shape (pieces,).
        inner: Where those pieces lie in the output, between the special ones.
    """

    words: Tensor
    inner: slice
    output: Any

    def states(self, layers: Collection[int]) -> States:
        """All that word vectors need of the output."""
        return self.words, {n: self.output.hidden_states[n][0, self.inner] for n in layers}


def word_means(parts: Sequence[States]) -> dict[int, Tensor]:
    """By layer, each word's mean over its pieces. Shape (words, width)."""
    lengths = torch.cat([words for words, _ in parts]).bincount()
    joined = {layer: torch.cat([states[layer] for _, states in parts]) for layer in parts[0][1]}
    return {
        layer: torch.segment_reduce(pieces.float(), "mean", lengths=lengths).to(pieces.dtype)
        for layer, pieces in joined.items()
    }


class WordEncoder:
    """The lowest `depth` layers of a pretrained transformer."""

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
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, add_prefix_space=True, trust_remote_code=False
            )
        except Exception as error:  # Each file format has its own error type.
            reason = str(error).partition("\n")[0]
            raise ModelError(f"Could not load {name} from {folder}: {reason}") from error
        self.model = (model.get_encoder() if config.is_encoder_decoder else model).to(device).eval()
        self.depth, self.device, self._whole = depth, device, model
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
        forms = {word.text: normalise(word.text) for word in words}
        spaced = [f" {form}" for form in forms.values()]
        with self._lock:
            encoded = self.tokenizer(spaced, add_special_tokens=False)["input_ids"]
        ids = {}
        for (text, form), pieces in zip(forms.items(), encoded, strict=True):
            if pieces and pieces[0] == self._space and not form[:1].isalnum():
                pieces = pieces[1:]  # Punctuation follows its word without a space.
            ids[text] = pieces or [self.tokenizer.unk_token_id]
        return [ids[word.text] for word in words]

    def __call__(self, words: Sequence[Word], layers: Collection[int]) -> dict[int, Tensor]:
        """The vectors of `words` at each of `layers`. Shape (words, width)."""
        return word_means([window.states(layers) for window in self.read(words)])

    def read(self, words: Sequence[Word], **options: bool) -> Iterator[Window]:
        """Run the model on one window after another, with `options` for its outputs."""
        pieces, tokenizer = self.pieces(words), self.tokenizer
        ids = [id for word in pieces for id in word]
        owners = torch.tensor(
            [n for n, word in enumerate(pieces) for _ in word], device=self.device
        )
        starts = [0, *accumulate(map(len, pieces))]
        sentence_starts = [
            starts[index]
            for index, (before, word) in enumerate(pairwise(words), 1)
            if before.sentence != word.sentence
        ]
        first, last = (
            [id for id in choices if id is not None][:1]
            for choices in (
                (tokenizer.cls_token_id, tokenizer.bos_token_id),
                (tokenizer.sep_token_id, tokenizer.eos_token_id),
            )
        )
        # A final norm would make a layer's vectors depend on whether it is the last one run.
        options["tie_last_hidden_states"] = False
        for start, end in windows(len(ids), sentence_starts, self.window):
            window = torch.tensor([[*first, *ids[start:end], *last]], device=self.device)
            output = self.model(input_ids=window, output_hidden_states=True, **options)
            yield Window(owners[start:end], slice(len(first), len(first) + end - start), output)
