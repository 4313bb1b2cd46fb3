"""A trained coreference model beside two baselines, on model labels and on human labels."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from subevent_core import paths
from subevent_core.coreference import data
from subevent_core.coreference.data import IDENTICAL, THREE_WAY, Topic
from subevent_core.coreference.models import lexical
from subevent_core.coreference.models.outcome import (
    IDENTITY,
    NONE,
    PART_WHOLE,
    calibration_error,
    class_f1,
    macro_f1,
)
from subevent_core.coreference.resolver import Resolver
from subevent_core.events import clustering
from subevent_core.formats import pairs as pair_tables
from subevent_core.formats.pairs import LABELS
from subevent_core.scoring.clusters import cluster_scores
from subevent_core.scoring.f1 import f1
from subevent_core.training.coreference import sources
from subevent_core.training.coreference.train import CoreferenceRecipe, scorable
from subevent_core.training.experiments.report import Figures, coreference_tables

#: A score for each pair of a topic. The higher, the likelier identity.
Measure = Callable[[Topic], np.ndarray]
CLASHES = paths.PROJECT / "train" / "dutch" / "clashes.csv"
_CUTS = [*np.linspace(0.0, 0.975, 40).tolist(), 0.999]
_CLUSTER_CUTS = [*np.linspace(0.05, 0.95, 19).tolist(), 0.999]


def evaluation(recipe: CoreferenceRecipe) -> float:
    """Save the five reports, and return the three-class macro F1 on Dutch dev."""
    resolver = sources.resolver(recipe.members, recipe.device)
    baselines: dict[str, Measure] = {
        "Same words": lambda t: lexical.similarities([s.text for s in t.spans], t.pairs)[:, 0],
        "Cosine threshold": lambda t: resolver.embedder.cosines([s.text for s in t.spans], t.pairs),
    }

    def both(corpus: str) -> list[Topic]:
        return [data.joined(sources.load(f"{corpus}:{split}")) for split in ("dev", recipe.split)]

    save = coreference_tables(
        recipe="coreference-evaluation",
        setting=f"The model {resolver.name} on the {recipe.split} split.",
        device=resolver.device,
    )

    dev, held = both("dutch")
    labels = dict(_dutch_labels(resolver, baselines, dev, held))
    save(
        "shipped",
        "the model on held-out topics, model-labelled",
        f"F1 over all {len(held.pairs):,} pairs within the topics of the model-labelled Dutch "
        "corpus; type is the macro F1 on those that corefer. Thresholds are chosen on dev.",
        {name: _dutch_figures(held, *own) for name, own in labels.items()},
    )
    hard = held.hard or {}
    save(
        "shipped-hard",
        "hard cases, model-labelled",
        "The share of each kind that gets the right one of three labels: "
        + ", ".join(f"{kind} ({marks.sum()} pairs)" for kind, marks in hard.items())
        + ". The right label is NONE for all but the first.",
        {
            name: {k: _share(own[m] == THREE_WAY[held.gold[m]]) for k, m in hard.items()}
            for name, (own, _) in labels.items()
        },
    )
    meantime, hieve = both("meantime:nl"), [scorable(topic, "type") for topic in both("hieve")]
    save(
        "shipped-human",
        "human labels",
        f"Identity F1 over all {len(meantime[1].pairs):,} pairs of mentions in Dutch MEANTIME, "
        "and its cross-document clusters, singletons included. Macro F1 for type on the "
        f"{len(hieve[1].pairs):,} linked pairs of HiEve, which is English. The model reads "
        "contexts. Every system's thresholds are chosen on that corpus's dev split.",
        dict(_human_figures(resolver, baselines, meantime, hieve)),
    )
    topics = {"Model, spans alone": held.bare(), "Model, with context": held}
    save(
        "shipped-calibration",
        "calibration, model-labelled",
        "The mean gap in points between a label's probability and how often it is right, in ten "
        "bins of probability, on the pairs within the topics of the Dutch corpus.",
        {n: {"Gap": calibration_error(resolver.outcome(t), t.gold)} for n, t in topics.items()},
    )
    suite = pair_tables.read(CLASHES, labelled=True)
    save(
        "shipped-clashes",
        "clashing particulars, model-labelled",
        "Typed pairs that differ in a name, a place, a year, an ordinal or a number must not be "
        "IDENTITY, and their controls, in which that is the same, must be. The share that is "
        f"right, of {len(suite)} pairs.",
        {"Model": clash_figures(resolver, suite)},
    )
    return macro_f1(dev.gold, resolver.outcome(dev.bare()).labels)


def clash_figures(resolver: Resolver, suite: Sequence[pair_tables.Pair]) -> Figures:
    """The share of clashing pairs that are kept apart, and of controls that are one event."""
    true, found = (
        np.array([row.label == pair_tables.IDENTITY for row in rows])
        for rows in (suite, resolver.label(suite))
    )
    right = true == found
    return {"Clashes": _share(right[~true]), "Controls": _share(right[true]), "All": _share(right)}


def _dutch_labels(
    resolver: Resolver, baselines: dict[str, Measure], dev: Topic, held: Topic
) -> Iterator[tuple[str, tuple[np.ndarray, np.ndarray]]]:
    """Each system's labels for `held`: out of three, and given that the pairs corefer."""
    for name, topic in (("Model, spans alone", held.bare()), ("Model, with context", held)):
        outcome = resolver.outcome(topic)
        yield name, (outcome.labels, outcome.typed().labels)
    linked = THREE_WAY[dev.gold] != NONE
    for name, measure in baselines.items():
        tuning, scores = measure(dev), measure(held)
        options = [(low, high) for low in (-1, *_CUTS) for high in _CUTS if low <= high]
        low, high = max(options, key=lambda cuts: macro_f1(dev.gold, _cut(tuning, *cuts)))
        typed = _type_cut(tuning[linked], dev.gold[linked])
        yield name, (_cut(scores, low, high), _cut(scores, -2, typed))


def _dutch_figures(topic: Topic, labels: np.ndarray, types: np.ndarray) -> Figures:
    linked = THREE_WAY[topic.gold] != NONE
    each = dict(zip(LABELS, class_f1(topic.gold, labels).tolist(), strict=True))
    typed = macro_f1(topic.gold[linked], types[linked])
    return {"Type": typed, "Three classes": macro_f1(topic.gold, labels)} | each


def _human_figures(
    resolver: Resolver, baselines: dict[str, Measure], meantime: list[Topic], hieve: list[Topic]
) -> Iterator[tuple[str, Figures]]:
    def typed(measure: Measure) -> Figures:
        cut = _type_cut(measure(hieve[0]), hieve[0].gold)
        return {"HiEve type": macro_f1(hieve[1].gold, _cut(measure(hieve[1]), -2, cut))}

    found = _identity(meantime, [(t.pairs, resolver.outcome(t).three_way[:, 0]) for t in meantime])
    yield "Model", found | typed(lambda topic: resolver.outcome(topic).typed().three_way[:, 0])
    for name, measure in baselines.items():
        scored = [(topic.pairs, measure(topic)) for topic in meantime]
        yield name, _identity(meantime, scored) | typed(measure)
        near = [lexical.places(topic.spans, topic.pairs)[:, 1] > 0 for topic in meantime]
        within = [(pairs[n], scores[n]) for (pairs, scores), n in zip(scored, near, strict=True)]
        yield f"{name}, within an article", _identity(meantime, within)


def _identity(topics: list[Topic], scored: list[tuple[np.ndarray, np.ndarray]]) -> Figures:
    """Pair and cluster scores on the second topic, with thresholds from the first."""

    def pair_f1(side: int, cut: float) -> float:
        (pairs, scores), gold = scored[side], _gold_clusters(topics[side])
        chosen = pairs[scores > cut]
        right = (gold[chosen[:, 0]] == gold[chosen[:, 1]]).sum()
        return float(f1(right, len(chosen) + (topics[side].gold == IDENTICAL).sum()))

    def clusters(side: int, cut: float) -> Figures:
        found = clustering.cluster(len(topics[side].spans), *scored[side], cut)
        return cluster_scores(_gold_clusters(topics[side]), found)

    found = clusters(1, max(_CLUSTER_CUTS, key=lambda cut: clusters(0, cut)["CoNLL"]))
    pairs = pair_f1(1, max(_CUTS, key=lambda cut: pair_f1(0, cut)))
    return {"MEANTIME pairs": pairs} | {name: found[name] for name in ("B-cubed", "CoNLL")}


def _gold_clusters(topic: Topic) -> np.ndarray:
    return clustering.components(len(topic.spans), topic.pairs[topic.gold == IDENTICAL])


def _cut(scores: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.select([scores > high, scores > low], [IDENTITY, PART_WHOLE], NONE)


def _type_cut(scores: np.ndarray, gold: np.ndarray) -> float:
    return float(max(_CUTS, key=lambda cut: macro_f1(gold, _cut(scores, -2, cut))))


def _share(marks: np.ndarray) -> float:
    return float(100 * marks.mean())
