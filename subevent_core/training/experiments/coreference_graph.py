"""How well the graph keeps stories apart and joins their events, with no topics given."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from subevent_core.coreference.graph import ArticleGraph
from subevent_core.coreference.resolver import Resolver
from subevent_core.document import Document
from subevent_core.formats import corpora
from subevent_core.lens import Lens
from subevent_core.scoring.clusters import cluster_scores
from subevent_core.scoring.f1 import ratio
from subevent_core.subevents.pairs import all_pairs
from subevent_core.training.coreference import collections, sources
from subevent_core.training.coreference.train import CoreferenceRecipe
from subevent_core.training.experiments.report import Figures, coreference_tables


def graph(recipe: CoreferenceRecipe) -> float:
    """Save the three reports, and return the CoNLL F1 on ECB+."""
    resolver = sources.resolver(recipe.members, recipe.device)
    return report(resolver, Lens(device=recipe.device), recipe.split)


def report(resolver: Resolver, lens: Lens, split: str) -> float:
    """`graph` for models that are loaded."""

    save = coreference_tables(
        recipe="coreference-graph",
        setting=f"Each row is a whole {split} split as one collection.",
        device=resolver.device,
    )

    english, invented = collections.ecb_plus(split), collections.invented(split)
    mixed = {
        "ECB+, whole articles": (whole := collections.ecb_plus(split, whole=True)),
        "ECB+, three articles a story": collections.few_of_each(whole),
        "ECB+, checked sentences": english,
        "Dutch corpus": invented,
        "Dutch news and Wikipedia": collections.news(split, ["nl"]) + collections.wikipedia(split),
        "News in six languages": collections.news(split),
    }
    save(
        "stories",
        "which articles share a story",
        "Precision and recall are those of the pairs of articles that are put in one story. "
        "ECB+ has human labels, and the stories of the other rows are model-labelled.",
        {name: _story_figures(resolver, articles) for name, articles in mixed.items()},
    )

    def found(articles: Iterable[Document]) -> ArticleGraph:
        return resolver.joined(list(lens.predict_many(articles)))

    meantime = list(corpora.load(f"meantime:nl:{split}"))
    marked = {"ECB+": english, "Dutch MEANTIME": meantime, "Dutch corpus": invented}
    raw = {name: found(map(_unmarked, articles)) for name, articles in marked.items()}
    clusters = {
        name: {"Gold mentions": conll(found(own), own), "Raw text": conll(raw[name], own)}
        for name, own in marked.items()
    }
    used = f"The models are {resolver.name} and {lens.model}."
    save(
        "graph",
        "events in a mixed collection, CoNLL F1",
        f"{used} ECB+ has its checked sentences, and the Dutch corpus is model-labelled. "
        "Singletons count. From raw text, a gold mention has the event of a detected one that "
        "overlaps it, or else is alone; other detected mentions are not scored.",
        clusters,
    )
    graphs = {"ECB+, checked sentences": raw["ECB+"], "Dutch corpus": raw["Dutch corpus"]}
    del mixed["News in six languages"]
    save(
        "joining",
        "articles joined by their events, from raw text",
        f"{used} Mixed is the share of the events in several articles that mix true stories. "
        "An article's main event is the one of its events that most articles mention, and "
        "precision and recall are those of the pairs of articles with the same main event.",
        {n: joining(graphs.get(n) or found(map(_unmarked, own)), own) for n, own in mixed.items()},
    )
    return clusters["ECB+"]["Gold mentions"]


def conll(found: ArticleGraph, articles: Sequence[Document]) -> float:
    """The CoNLL F1 on these articles' mentions, each in the event that overlaps it most."""
    placed = defaultdict(list)
    for event, mentions in enumerate(found.events):
        for mention in mentions:
            placed[mention.article].append((mention, event))
    gold, events = collections.event_numbers(articles), list[int]()
    for article in articles:
        for own in article.mentions:
            overlaps = (
                (min(m.end, own.end) - max(m.start, own.start), m.id == own.id, event)
                for m, event in placed[article.id]
            )
            size, _, event = max(overlaps, default=(0, False, 0))
            events.append(event if size > 0 else -1 - len(events))
    return cluster_scores(np.array([*gold.values()]), np.array(events))["CoNLL"]


def joining(found: ArticleGraph, articles: Sequence[Document]) -> Figures:
    """How many events mix stories, and how well main events join the articles of a story."""
    story = {article.id: article.topic for article in articles}
    spanning = [own for event in found.events if len(own := {m.article for m in event}) > 1]
    mixed = sum(len({story[id] for id in own}) > 1 for own in spanning)
    main = {id: n for n, own in enumerate(sorted(spanning, key=len)) for id in own}
    sharing = defaultdict(list)
    for id, event in main.items():
        sharing[event].append(id)
    joined = [story[a] == story[b] for own in sharing.values() for a, b in combinations(own, 2)]
    possible = sum(a == b for a, b in combinations(story.values(), 2))
    return {"Mixed": float(ratio(100 * mixed, len(spanning), 0))} | _shares(
        sum(joined), len(joined), possible
    )


def _story_figures(resolver: Resolver, articles: Sequence[Document]) -> Figures:
    gold = collections.story_numbers(articles)
    found = resolver.likeness(articles).stories(resolver.linking)
    true, joined = (np.equal(*side[all_pairs(len(side))].T) for side in (gold, found))
    shares = _shares((true & joined).sum(), joined.sum(), true.sum())
    return shares | {"B-cubed": cluster_scores(gold, found)["B-cubed"]}


def _shares(right: int, found: int, true: int) -> Figures:
    precision, recall = (float(ratio(100 * right, total, 0)) for total in (found, true))
    return {"Precision": precision, "Recall": recall}


def _unmarked(article: Document) -> Document:
    return Document(article.id, article.text, article.language, article.words)
