"""Sentence-BERT vectors as the Dutch coreference paper computes them, and their cosines."""

import threading
from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from subevent_core.errors import ModelError

DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: The Dutch model of the paper.
PAPER = "jegormeister/bert-base-dutch-cased-snli"
LAST_LAYERS = 4
_BATCH = 64
_PAIRS_AT_ONCE = 4096

#: Called with the texts done and the texts in all.
Progress = Callable[[int, int], None]


class _Reading(msgspec.Struct):
    """How a model was trained to read, as its `sentence_bert_config.json` says."""

    max_seq_length: int | None = None
    do_lower_case: bool = False


class SentenceEmbedder:
    """The mean of the last four layers, then of the tokens. Threads may share it.

    Each distinct text is embedded once and remembered.
    """

    def __init__(
        self, model: str = DEFAULT, *, device: str | None = None, progress: Progress | None = None
    ) -> None:
        """Load a model by hub name or folder. `progress` follows its download, in bytes."""
        from sentence_transformers import SentenceTransformer  # Importing it takes seconds.
        from sentence_transformers.sentence_transformer import modules

        from subevent_core.encoder import hub
        from subevent_core.nn import hardware

        folder = hub.fetch(model, progress)
        try:
            file = folder / "sentence_bert_config.json"
            own = msgspec.json.decode(file.read_bytes() if file.exists() else b"{}", type=_Reading)
            words = modules.Transformer(
                str(folder),
                max_seq_length=own.max_seq_length,
                do_lower_case=own.do_lower_case,
                config_kwargs={"output_hidden_states": True},
                model_kwargs={"use_safetensors": True},
            )
        except (OSError, ValueError, msgspec.MsgspecError) as error:
            raise ModelError(
                f"{model} could not be read as a Sentence-BERT model ({type(error).__name__}). "
                "Give a hub name or a folder with safetensors weights."
            ) from error
        depth, self.width = words.model.config.num_hidden_layers, words.model.config.hidden_size
        layers = modules.WeightedLayerPooling(self.width, depth, max(depth + 1 - LAST_LAYERS, 1))
        self.name = model
        self._model = SentenceTransformer(
            modules=[words, layers, modules.Pooling(self.width, "mean")],
            device=str(hardware.choose_device(device)),
        )
        self._known: dict[str, np.ndarray] = {}
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        """A unit vector for each text. Shape (texts, width)."""
        new = sorted(set(texts) - self._known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            with self._lock:
                self._known.update(zip(batch, self._encode(batch), strict=True))
            if progress:
                progress(start + len(batch), len(new))
        return np.array([self._known[text] for text in texts], np.float32).reshape(-1, self.width)

    def cosines(
        self, texts: Sequence[str], pairs: np.ndarray, progress: Progress | None = None
    ) -> np.ndarray:
        """The cosine similarity of each pair of indices into `texts`. `pairs`: shape (pairs, 2)."""
        number = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        vectors = self.embed(list(number), progress)
        distinct = np.array([number[text] for text in texts], dtype=int)[pairs]
        parts = np.array_split(distinct, len(pairs) // _PAIRS_AT_ONCE + 1)
        products = [np.einsum("ij,ij->i", vectors[p[:, 0]], vectors[p[:, 1]]) for p in parts]
        cosines = np.concatenate(products).clip(-1, 1)
        # Rounding would otherwise put pairs of equal texts in an arbitrary order.
        return np.where(distinct[:, 0] == distinct[:, 1], np.float32(1), cosines)

    def _encode(self, texts: list[str]) -> np.ndarray:
        """A text that is longer than the model reads is the mean of its parts, by their tokens."""
        room = self._model.max_seq_length - 8  # Special tokens, and words cut at a part's edge.
        offsets = self._model.tokenizer(
            texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        parts, owners, sizes = [], [], []
        for owner, (text, tokens) in enumerate(zip(texts, offsets, strict=True)):
            cuts = [0, *(start for start, _ in tokens[room::room]), len(text)]
            for index in range(len(cuts) - 1):
                parts.append(text[cuts[index] : cuts[index + 1]])
                owners.append(owner)
                sizes.append(max(min(room, len(tokens) - index * room), 1))
        encoded = self._model.encode(parts, batch_size=_BATCH, show_progress_bar=False)
        vectors = np.zeros((len(texts), self.width))
        np.add.at(vectors, owners, encoded * np.array(sizes)[:, None])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
