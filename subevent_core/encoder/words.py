"""Word vectors as the mean of their pieces, for text of any length."""

import threading
from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from math import ceil
from pathlib import Path

import torch
from torch import Tensor

from subevent_core.document import Word
from subevent_core.encoder.hub import Progress, fetch
from subevent_core.errors import ModelError
from subevent_core.normalise import normalise

WINDOW = 510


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


class WordEncoder:
    """The lowest `depth` layers of a pretrained transformer."""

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
            if config.is_encoder_decoder:
                config.decoder_layers = 0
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
        self._window = min(WINDOW, config.max_position_embeddings - 2)
        self._space = self.tokenizer.backend_tokenizer.token_to_id("\u2581")
        self._lock = threading.Lock()  # A fast tokenizer fails when threads share it.

    def save(self, folder: Path) -> None:
        """Write the weights and the tokenizer as a folder that loads by its path."""
        self._whole.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def pieces(self, words: Sequence[Word]) -> list[list[int]]:
        """The piece ids of each word: at least one, and the same however the text was spaced."""
        forms = {word.text: normalise(word.text) for word in words}
        with self._lock:
            encoded = self.tokenizer(list(forms.values()), add_special_tokens=False)["input_ids"]
        ids = {}
        for (text, form), pieces in zip(forms.items(), encoded, strict=True):
            if pieces and pieces[0] == self._space and not form[:1].isalnum():
                pieces = pieces[1:]  # Punctuation follows its word without a space.
            ids[text] = pieces or [self.tokenizer.unk_token_id]
        return [ids[word.text] for word in words]

    def __call__(self, words: Sequence[Word], layers: Collection[int]) -> dict[int, Tensor]:
        """The vectors of `words` at each of `layers`. Shape (words, width)."""
        pieces = self.pieces(words)
        ids = [id for word in pieces for id in word]
        starts = [0, *accumulate(map(len, pieces))]
        sentence_starts = [
            starts[index]
            for index, (before, word) in enumerate(pairwise(words), 1)
            if before.sentence != word.sentence
        ]
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        found: dict[int, list[Tensor]] = {layer: [] for layer in layers}
        for start, end in windows(len(ids), sentence_starts, self._window):
            window = torch.tensor([[first, *ids[start:end], last]], device=self.device)
            states = self.model(input_ids=window, output_hidden_states=True).hidden_states
            for layer, parts in found.items():
                parts.append(states[layer][0, 1:-1])
        offsets = torch.tensor(starts, device=self.device)
        return {
            layer: torch.segment_reduce(torch.cat(parts).float(), "mean", offsets=offsets).to(
                self.model.dtype
            )
            for layer, parts in found.items()
        }
