"""A loaded coreference model: labels for pairs of mentions, and graphs for articles."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.spatial.distance import squareform
from torch.nn.functional import normalize

from subevent_core.coreference import clashes, data
from subevent_core.coreference.across import Story
from subevent_core.coreference.articles import Article
from subevent_core.coreference.graph import ArticleGraph, Found, check_size
from subevent_core.coreference.linking import Linking
from subevent_core.coreference.models.bi import BiEncoder
from subevent_core.coreference.models.context import surroundings
from subevent_core.coreference.models.model import PairModel
from subevent_core.coreference.models.outcome import IDENTITY, PART_WHOLE, Outcome
from subevent_core.coreference.models.settings import MINILM, MINILM_LAYERS
from subevent_core.coreference.stories import Likeness
from subevent_core.document import Document
from subevent_core.encoder.hub import Progress, fetch
from subevent_core.encoder.pool import shared_pool
from subevent_core.encoder.similarity import SentenceEmbedder
from subevent_core.encoder.texts import frozen
from subevent_core.errors import InputError
from subevent_core.events.graph import Link
from subevent_core.formats import pairs as pair_tables
from subevent_core.formats.pairs import LABELS, Pair
from subevent_core.lens import Lens
from subevent_core.mentions import descriptions
from subevent_core.nn import models
from subevent_core.nn.hardware import choose_device, choose_dtype
from subevent_core.syntax.words import with_words

_ROWS_AT_ONCE = 2048


class Resolver:
    """Threads may share it."""

    def __init__(
        self,
        model: str | Path = models.COREFERENCE.default,
        *,
        device: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Load the shipped model, or a name or folder that `subevent train` wrote.

        Args:
            progress: Follows the download of a bi-encoder's encoders, in bytes.
        """
        self.name, self.device = str(model), choose_device(device)
        self.model = PairModel.load(file := models.head_file(model, "coreference"))
        self.linking = Linking.beside(file)
        self.model.place(self.device, choose_dtype(self.device))
        for stage in (module for module in self.model.modules() if isinstance(module, BiEncoder)):
            for name in stage.layers:
                fetch(name, progress)
            stage.encoders()
        self._lens = cache(lambda: Lens(device=device))

    @cached_property
    def embedder(self) -> SentenceEmbedder:
        """Sentence-BERT, as the paper's analysis uses it."""
        return SentenceEmbedder(device=str(self.device))

    def compare(
        self, mention_a: str, mention_b: str, context_a: str = "", context_b: str = ""
    ) -> Pair:
        """The pair with its `label`, that label's `probability` and its `whole`."""
        return self.label([Pair(mention_a, mention_b, context_a, context_b)])[0]

    def label(self, rows: Sequence[Pair]) -> list[Pair]:
        """The rows with predicted labels in place of any that they had."""
        return labelled(rows, self.outcome(data.from_rows(rows)))

    def outcome(self, topic: data.Topic) -> Outcome:
        """Every probability for every pair of `topic`. Mentions that clash are not one event."""
        outcome = self._scored(clashes.without_shared_years(topic))
        if self.model.config.setup == "type":  # It is told that every pair corefers.
            return outcome
        same = np.flatnonzero(outcome.labels == IDENTITY)
        both = ((topic.spans[a].text, topic.spans[b].text) for a, b in topic.pairs[same])
        return outcome.parted(same[[clashes.in_words(*texts) for texts in both]])

    def graph(
        self, articles: Iterable[str | Document], lens: Callable[[], Lens] | None = None
    ) -> ArticleGraph:
        """The stories in `articles`, the events of each, and their part-whole links.

        Args:
            articles: Their own mentions are used as they are. Otherwise they are detected.
            lens: Gives the model that finds the events within an article. By default `fast`.
        """
        if self.model.config.setup == "type":
            raise InputError(
                f"{self.name} cannot say that two mentions are unrelated, so it builds no graph. "
                "Train it with model.setup=joint or model.setup=pipeline."
            )
        documents = _named(articles)
        size = sum(len(document.text) for document in documents)
        check_size("The articles", articles=len(documents), characters=size)
        documents = [with_words(document) for document in documents]
        for document in documents:
            for mention in document.mentions:
                pair_tables.check_mention(mention.text, f'{document.id}: mention "{mention.id}"')
        results, mentions = [], 0
        for result in (lens or self._lens)().predict_many(documents, progress=False):
            results.append(result)
            check_size("The articles", mentions=(mentions := mentions + len(result.mentions)))
        return self.joined(results)

    def joined(self, results: Sequence[Document]) -> ArticleGraph:
        """The graph of articles that `Lens.predict` has read. Each must have an id of its own."""
        stories, told_stories = self.stories(results)
        members: dict[tuple[int, int], list[Found]] = defaultdict(list)
        links: list[tuple[int, Link]] = []
        for number, story in enumerate(told_stories):
            groups = story.groups(self.linking)
            for told, group in zip(story.mentions, groups[story.events].tolist(), strict=True):
                members[number, group].append(told.found)
            links += [(number, k) for k in story.links(groups, self.model.config.link_threshold)]
        places = {result.id: place for place, result in enumerate(results)}
        order = sorted(members, key=lambda key: places[members[key][0].article])
        event = {key: number for number, key in enumerate(order)}
        numbered = (Link(event[s, k.whole], event[s, k.part], k.probability) for s, k in links)
        return ArticleGraph(
            tuple(tuple(members[key]) for key in order),
            tuple(sorted(numbered, key=lambda link: -link.strength)),
            tuple(places),
            tuple(stories.tolist()),
            tuple(f"{result.id}: {note}" for result in results for note in result.notes),
            descriptions=tuple(
                descriptions.best(found.description for found in members[key]) for key in order
            ),
        )

    def likeness(self, articles: Sequence[Document]) -> Likeness:
        """How alike each two articles are. They must be split into words."""
        return Likeness.of(articles, lambda texts: self._embed([*map(data.Excerpt, texts)])[:, 0])

    def stories(self, results: Sequence[Document]) -> tuple[np.ndarray, Iterator[Story]]:
        """The story of each article, and each story with its events scored."""
        likeness = self.likeness(results)
        numbers, chances = (
            likeness.stories(self.linking),
            squareform(likeness.chances(self.linking)),
        )

        def scored(own: np.ndarray) -> Story:
            articles = [Article.of(results[index]) for index in own]
            return Story(articles, chances[np.ix_(own, own)], self._embed, self._scored)

        return numbers, (scored(np.flatnonzero(numbers == n)) for n in range(numbers.max() + 1))

    def _scored(self, topic: data.Topic) -> Outcome:
        for span in topic.spans:
            pair_tables.check_mention(span.text)
        if len(topic.spans) <= _ROWS_AT_ONCE:
            return self.model.predict(topic.spans, topic.pairs)
        cuts = range(_ROWS_AT_ONCE, len(topic.pairs), _ROWS_AT_ONCE)
        parts = map(topic.take, np.split(np.arange(len(topic.pairs)), cuts))
        return Outcome.join([self.model.predict(part.spans, part.pairs) for part in parts])

    def _embed(self, spans: Sequence[data.Excerpt]) -> np.ndarray:
        # The shipped model reads the same layers, so it finds these means remembered.
        means = frozen(MINILM, MINILM_LAYERS, shared_pool(self.device, self.model.dtype))
        return normalize(means([*map(surroundings, spans)])[:, :, -1], dim=-1).cpu().numpy()


def labelled(rows: Sequence[Pair], outcome: Outcome) -> list[Pair]:
    """Each row with its label, probability and whole from `outcome`."""
    sides = outcome.probabilities[:, [data.FIRST, data.SECOND]].argmax(1)
    return [
        replace(
            row,
            label=LABELS[label],
            probability=round(float(chances[label]), 4),
            whole="ab"[side] if label == PART_WHOLE else None,
        )
        for row, label, chances, side in zip(
            rows, outcome.labels, outcome.three_way, sides, strict=True
        )
    ]


def _named(articles: Iterable[str | Document]) -> list[Document]:
    """The articles as documents with ids of their own."""
    documents, taken = [], Counter[str]()
    for number, article in enumerate([articles] if isinstance(articles, str) else articles, 1):
        document = Document(f"article {number}", article) if isinstance(article, str) else article
        while taken[name := document.id]:
            taken[name] += 1
            document = replace(document, id=f"{name} ({taken[name]})")
        taken[document.id] += 1
        documents.append(document)
    if not documents:
        raise InputError("There are no articles. Give at least one.")
    return documents
