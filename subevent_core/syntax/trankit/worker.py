"""The script that runs Trankit, in a process that has Trankit's packages first on its path.

It imports nothing of `subevent_core`. Its arguments are the encoder's folder and the device.
Each line of standard input is a request, and gets one line on standard output:

    {"cache": FOLDER, "language": "english", "sentences": [["It", "rained"]]}
    {"sentences": [[[[2, "nsubj"], [0, "root"]]]]}    or    {"error": "..."}

A sentence comes back as a list of parts, nearly always one. A part has a head and a label for
each word. Heads count from 1 within the part, and 0 is its root.
"""

import gc
import json
import os
import pickle
import sys
from functools import partial
from types import SimpleNamespace
from typing import Any

#: From 502 pieces on, Trankit cuts a sentence itself, and then numbers its heads wrongly.
MAX_PIECES = 500
#: Transformers imports these if it finds them, but this program's copies need a newer one.
_HIDDEN = "accelerate datasets kernels peft sklearn timm torchvision torchaudio".split()
_PARSING_LAYERS = ("down_project.", "unlabeled.", "deprel.")


def parts(sizes: list[int]) -> list[slice]:
    """The longest runs of words, of these numbers of pieces, that fit Trankit's encoder."""
    runs, start, total = [], 0, 0
    for index, size in enumerate(sizes):
        if total + size > MAX_PIECES:
            runs.append(slice(start, index))
            start, total = index, 0
        total += size
    return [*runs, slice(start, len(sizes))]


class Tagger:
    """Trankit's pipeline with only its tagger, which is the part that parses.

    `Pipeline()` would also download from a host that is gone, fetch a second copy of the encoder
    and read up to four more checkpoints, so its fields are filled here from Trankit's own classes.
    """

    def __init__(self, encoder: str, device: str) -> None:
        import torch
        from adapters.loading import AdapterLoader
        from trankit import Pipeline, langwithner
        from trankit.config import Config
        from trankit.models import base_models
        from transformers import XLMRobertaModel, XLMRobertaTokenizer

        torch.set_grad_enabled(False)
        langwithner.clear()  # Or Trankit looks for its files on named entities.
        load = partial(XLMRobertaModel.from_pretrained, encoder, use_safetensors=True)
        base_models.XLMRobertaModel = SimpleNamespace(from_pretrained=lambda *_, **__: load())
        self.config = config = Config()
        config.device, config.training, config._cache_dir = torch.device(device), False, ""
        config.wordpiece_splitter = XLMRobertaTokenizer.from_pretrained(encoder)
        self.pipeline = pipeline = Pipeline.__new__(Pipeline)
        pipeline.master_config = pipeline._config = config
        pipeline.auto_mode, pipeline._tagbatchsize, pipeline._tagger = False, 12, {}
        pipeline._embedding_layers = base_models.Multilingual_Embedding(config).to(device).eval()
        pipeline._adapter_loader = AdapterLoader(pipeline._embedding_layers.xlmr, "text_task")
        self._taggers: dict[tuple[str, str], Any] = {}
        self._active: tuple[str, str] | None = None
        gc.freeze()  # Trankit collects garbage after every call.

    def parse(self, cache: str, language: str, sentences: list[list[str]]) -> list[list[Any]]:
        """The parts of each sentence, each a list of heads and labels."""
        self._activate(cache, language)
        split = self.config.wordpiece_splitter.tokenize
        runs = [
            (number, words[part])
            for number, words in enumerate(sentences)
            for part in parts([max(len(split(word)), 1) for word in words])
        ]
        # Batches of similar lengths waste the least on padding.
        order = sorted(range(len(runs)), key=lambda run: len(runs[run][1]))
        tagged = self.pipeline.posdep([runs[run][1] for run in order])["sentences"]
        trees: list[list[Any]] = [[] for _ in sentences]
        for run, tree in sorted(zip(order, tagged, strict=True)):
            trees[runs[run][0]].append([[word["head"], word["deprel"]] for word in tree["tokens"]])
        return trees

    def _activate(self, cache: str, language: str) -> None:
        if (key := (cache, language)) == self._active:
            return
        self._active = None
        self.config._cache_dir, self.pipeline.added_langs = cache, [language]
        self.pipeline._load_vocabs()
        self.pipeline.set_active(language)
        if key not in self._taggers:
            self._taggers[key] = self._load()
        self.pipeline._tagger[language] = self._taggers[key]
        self._active = key

    def _load(self) -> Any:
        """The active language's tagger. Trankit would leave missing weights random, unannounced."""
        from trankit.models.classifiers import PosDepClassifier

        tagger = PosDepClassifier(self.config, self.config.treebank_name)
        rename = self.pipeline._adapter_loader.rename_func("tagger", "embedding")
        needed = {key for key in tagger.state_dict() if key.startswith(_PARSING_LAYERS)}
        needed |= {
            key for key in self.pipeline._embedding_layers.state_dict() if ".embedding." in key
        }
        if missing := needed - set(map(rename, tagger.pretrained_tagger_weights)):
            raise ValueError(f"the checkpoint lacks weights, such as {min(missing)}")
        return tagger.to(self.config.device).eval()


def main() -> None:
    """Answer requests until standard input ends."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Trankit prints as it works.
    os.environ.pop("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", None)
    os.environ.update(TORCH_FORCE_WEIGHTS_ONLY_LOAD="1", HF_HUB_OFFLINE="1", USE_TORCH="1")
    sys.modules.update(dict.fromkeys(_HIDDEN))  # type: ignore[arg-type]
    tagger = Tagger(*sys.argv[1:])
    for line in sys.stdin:
        reply: dict[str, object]
        try:
            reply = {"sentences": tagger.parse(**json.loads(line))}
        except pickle.UnpicklingError:  # PyTorch's own message advises turning the check off.
            reply = {"error": "the checkpoint is damaged or holds more than weights"}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
