"""Topics to train on, from pair tables, annotated documents and the named corpora."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from subevent_core.coreference import data, dutch
from subevent_core.coreference.data import Topic
from subevent_core.coreference.resolver import Resolver
from subevent_core.errors import InputError
from subevent_core.events.clustering import components
from subevent_core.formats import pairs as pair_tables
from subevent_core.formats.io import encoding
from subevent_core.lens import Lens
from subevent_core.nn import models
from subevent_core.training.coreference import twins
from subevent_core.training.coreference.clauses import widened
from subevent_core.training.recipe import Sources, documents

#: Sources of hard negatives: a corpus, its language, and how the names of the topics to use start.
TWINS = {
    "twins:ecbplus": ("ecbplus:train", "en", ""),
    "twins:wikipedia": ("real:nl:train", "nl", "wikipedia"),
}


def names(sources: Sources) -> list[str]:
    """The sources, one by one."""
    return [name for name in (sources.split(",") if isinstance(sources, str) else sources) if name]


def resolver(members: Sources, device: str | None) -> Resolver:
    """The first of some trained models, or else the shipped one."""
    return Resolver([*names(members), models.COREFERENCE.default][0], device=device)


def load(source: str, lens: Lens | None = None) -> list[Topic]:
    """The topics of one source. With `lens`, triggers are widened to clauses by its parser."""
    if (bundled := dutch.named(source)) is not None:
        return bundled
    if source in TWINS:
        corpus, language, start = TWINS[source]
        return twins.paired([t for t in load(corpus, lens) if t.name.startswith(start)], language)
    if Path(source).is_file() and pair_tables.is_table(encoding.content(source), source):
        return _from_table(source)
    found = [document for document in documents((source,)) if document.mentions]
    if lens:
        found = [widened(replace(lens.prepare(d), relations=d.relations)) for d in found]
    if any(mention.cluster for document in found for mention in document.mentions):
        groups = defaultdict(list)
        for document in found:
            groups[f"{document.topic or source} ({document.language})"].append(document)
        topics = [data.from_clusters(name, group) for name, group in groups.items()]
    else:
        topics = [data.from_relations(document) for document in found if document.relations]
    if not (topics := [topic for topic in topics if len(topic.pairs)]):
        raise InputError(f"{source}: has no labelled pairs. Give a pair table or gold links.")
    return topics


def split(topics: Sequence[Topic]) -> list[list[Topic]]:
    """Train, dev and test, which share no topic."""
    splits = data.split_names(topic.name for topic in topics)
    if len(splits) < 3:
        raise InputError(
            f"train: {len(splits)} topic{'s' * (len(splits) != 1)} cannot be split three ways. "
            "Name three or more in a column topic, or add dev=FILE."
        )
    return [[topic for topic in topics if splits[topic.name] == name] for name in data.SPLITS]


def check_apart(**splits: Sequence[Topic]) -> None:
    """Refuse splits that share a topic."""
    seen: dict[str, str] = {}
    for name, topics in splits.items():
        for topic in topics:
            if (other := seen.setdefault(topic.name, name)) != name:
                raise InputError(
                    f'topic "{topic.name}" is in both {other} and {name}. Keep it in one, or '
                    "leave out dev and test to have train split by topic."
                )


def sample(topics: Sequence[Topic], size: int) -> list[Topic]:
    """At most `size` of the pairs, the same on every run. 0 keeps them all."""
    counts = [len(topic.pairs) for topic in topics]
    if not 0 < size < sum(counts):
        return list(topics)
    chosen = np.split(np.random.default_rng(0).permutation(sum(counts)) < size, np.cumsum(counts))
    return [
        t.take(np.flatnonzero(own)) for t, own in zip(topics, chosen, strict=False) if own.any()
    ]


def _from_table(source: str) -> list[Topic]:
    """Rows without a topic are one topic if a chain of shared mentions joins them."""
    rows = pair_tables.read(source, labelled=True)
    whole = data.from_rows(rows)
    linked = components(len(whole.spans), whole.pairs)[whole.pairs[:, 0]]
    return data.by_topic(
        replace(row, topic=row.topic or f"{source}, group {number + 1}")
        for row, number in zip(rows, linked, strict=True)
    )
