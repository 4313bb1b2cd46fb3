"""The paths to check. Each gives numbers that must be nearly the same on any device."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.devices.encoders import TINY
from subevent_core.coreference.resolver import Resolver
from subevent_core.document import Document, Mention
from subevent_core.encoder.similarity import SentenceEmbedder
from subevent_core.formats import conllu, jsonl, pairs
from subevent_core.lens import Lens
from subevent_core.nn.heads import Standardiser
from subevent_core.subevents.alignment import WhatIf
from subevent_core.subevents.settings import PRESETS
from subevent_core.subevents.shortlist import BREADTH
from subevent_core.training import tasks


@dataclass(frozen=True)
class Check:
    """`allowed` bounds the mean absolute difference between two devices' numbers."""

    name: str
    allowed: float
    run: Callable[["Role"], Any]


def loaded(model: str, device: str, precision: str | None) -> Lens:
    """A shipped model on the stand-in encoders, whose vectors are standard as they come."""
    lens = Lens(model, device=device, precision=precision)
    for head in (lens.parser, lens.detector, lens.shortlist, lens.head):
        for module in head.modules():
            if isinstance(module, Standardiser):
                module.mean.zero_()
                module.scale.fill_(1)
    return lens


@dataclass
class Role:
    """One side of the comparison.

    Attributes:
        precision: For the paths that do not insist on float32.
        gold: Documents with mentions, relations and trees.
    """

    device: str
    precision: str
    gold: list[Document]

    @cached_property
    def fast(self) -> Lens:
        return loaded("fast", self.device, "float32")

    @cached_property
    def accurate(self) -> Lens:
        return loaded("accurate", self.device, "float32")

    @property
    def texts(self) -> list[str]:
        """Sentences of several lengths."""
        return [self.gold[0].excerpt(n, n + 1).text for n in range(4)]

    @property
    def pair(self) -> tuple[Document, str, str]:
        first, _, second, *_ = self.gold[0].mentions
        return self.gold[0], first.id, second.id


def checks() -> Iterator[Check]:
    """Inference first, then training."""
    yield Check("Word vectors", 1e-3, lambda role: _vectors(role.fast, role))
    yield Check(
        "Word vectors, default precision",
        0.05,
        lambda role: _vectors(loaded("fast", role.device, role.precision), role),
    )
    yield Check("Trees and mentions, in a batch", 0.2, _sentences)
    yield Check("Pairs, `fast`", 5e-3, lambda role: _pairs(role.fast, role))
    yield Check("Pairs, `accurate`", 5e-3, lambda role: _pairs(role.accurate, role))
    yield Check("The first pass", 0.02, _first_pass)
    yield Check("A plan", 5e-3, partial(_plan, WhatIf()))
    yield Check("A plan by the printed equations", 5e-3, partial(_plan, WhatIf(PRESETS["paper"])))
    yield Check("Hidden words, `fast`", 5e-3, lambda role: _hidden(role.fast, role))
    yield Check("Hidden words, `accurate`", 5e-3, lambda role: _hidden(role.accurate, role))
    yield Check("Coreference", 0.05, _coreference)
    yield Check("Sentence-BERT", 5e-3, lambda r: SentenceEmbedder(device=r.device).embed(r.texts))
    tiny = f"model.encoders={{'{TINY}'=[2]}}"
    trees, gold = ([f"train={file}", f"dev={file}"] for file in ("trees.conllu", "gold.jsonl"))
    for name, recipe, *settings in (
        ("the parser", "parser", tiny, *trees),
        ("triggers", "triggers", tiny, *gold),
        ("the first pass", "shortlist", tiny, *gold),
        ("relations", "subevents", tiny, *gold),
        ("relations with adapters", "subevents", tiny, *gold, "tuning=adapters"),
        ("relations and the encoder", "subevents", tiny, *gold, "tuning=full"),
        ("a cross-encoder", "coreference-xlmr", f"model.encoder={TINY}", "train=pairs.csv"),
    ):
        yield Check(f"Training {name}", 0.1, partial(_trained, recipe, settings))


def write_training_files(gold: list[Document]) -> None:
    """Into the current folder."""
    Path("trees.conllu").write_text("".join(map(conllu.write, gold)), "utf-8")
    Path("gold.jsonl").write_text(jsonl.write(gold, words=True), "utf-8")
    Path("pairs.csv").write_text(pairs.write(_rows(gold)), "utf-8")


def _rows(gold: list[Document]) -> list[pairs.Pair]:
    """Pairs of mentions, with labels that only have to be the same for both roles."""
    words = [mention.text for mention in gold[0].mentions[:13]]
    return [
        pairs.Pair(a, b, label=pairs.LABELS[n % 3], topic=str(n // 3))
        for n, (a, b) in enumerate(pairwise(words))
    ]


def _vectors(lens: Lens, role: Role) -> np.ndarray:
    vectors = lens.encoders.encode(role.gold[0].words, lens.layers).values()
    return torch.cat(list(vectors)).float().cpu().numpy()


def _sentences(role: Role) -> np.ndarray:
    """For each word: its head, and whether a mention starts with it."""
    rows = []
    for document in role.fast.predict_many(role.texts, progress=False):
        starts = {mention.start for mention in document.mentions}
        rows += [(word.head or 0, word.start in starts) for word in document.words]
    return np.array(rows)


def _pairs(lens: Lens, role: Role) -> np.ndarray:
    found = lens.predict_many(role.gold, include_norel=True, progress=False)
    return np.array([r.probability for document in found for r in document.relations])


def _first_pass(role: Role) -> np.ndarray:
    """Which pairs are chosen, in a text that has too many mentions to score all."""
    document = replace(role.gold[0], mentions=(), relations=())
    words = enumerate(document.words[: 2 * BREADTH])
    document = document.annotated(Mention(f"e{n}", w.start, w.end, w.text) for n, w in words)
    chosen = np.zeros((len(document.mentions),) * 2)
    chosen[*role.fast.scores(document).pairs.T] = 1
    return chosen


def _plan(what_if: WhatIf, role: Role) -> np.ndarray:
    alignment = role.fast.explain(*role.pair, what_if=what_if)
    return np.append(alignment.plan * len(alignment.plan), alignment.probability)


def _hidden(lens: Lens, role: Role) -> np.ndarray:
    return lens.hiding(role.gold[0], [range(2, 6)], np.array([[0, 1], [0, 2]]))


def _coreference(role: Role) -> np.ndarray:
    found = Resolver(device=role.device).label(_rows(role.gold))
    return np.array([pair.probability for pair in found])


def _trained(recipe: str, settings: list[str], role: Role) -> float:
    """The dev score, from 0 to 1. Dropout is off, since each device draws its own numbers."""
    settings = [*settings, f"device={role.device}", f"precision={role.precision}"]
    settings += ["schedule.epochs=2", f"output={mkdtemp(dir='.')}"]
    with (
        patch("torch.nn.functional.dropout", lambda given, *_, **__: given),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        return tasks.train(recipe, settings).score / 100
