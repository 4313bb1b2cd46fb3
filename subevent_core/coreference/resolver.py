"""A loaded coreference model: labels for pairs of mentions, and graphs for articles."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from subevent_core import limits
from subevent_core.coreference import data, retrieval
from subevent_core.coreference.clauses import widened
from subevent_core.coreference.graph import ArticleGraph, Found
from subevent_core.coreference.models.bi import BiEncoder
from subevent_core.coreference.models.model import PairModel
from subevent_core.coreference.models.outcome import PART_WHOLE, Outcome
from subevent_core.document import Document
from subevent_core.encoder.hub import Progress, fetch
from subevent_core.encoder.similarity import SentenceEmbedder
from subevent_core.errors import InputError
from subevent_core.events import clustering
from subevent_core.events.graph import Link
from subevent_core.formats import pairs as pair_tables
from subevent_core.formats.pairs import LABELS, Pair
from subevent_core.lens import Lens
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
        self.model = PairModel.load(models.head_file(model, "coreference"))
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
        """Every probability for every pair of `topic`."""
        for span in topic.spans:
            pair_tables.check_mention(span.text)
        if len(topic.spans) <= _ROWS_AT_ONCE:
            return self.model.predict(topic.spans, topic.pairs)
        cuts = range(_ROWS_AT_ONCE, len(topic.pairs), _ROWS_AT_ONCE)
        parts = map(topic.take, np.split(np.arange(len(topic.pairs)), cuts))
        return Outcome.join([self.model.predict(part.spans, part.pairs) for part in parts])

    def graph(
        self, articles: Iterable[str | Document], lens: Callable[[], Lens] | None = None
    ) -> ArticleGraph:
        """The events in `articles`, merged across them, and their part-whole links.

        Args:
            articles: Their own mentions are used as they are. Otherwise triggers are detected and
                widened to phrases and clauses.
            lens: Gives the model that detects them, if one is needed. By default `fast`.
        """
        if self.model.config.setup == "type":
            raise InputError(
                f"{self.name} cannot say that two mentions are unrelated, so it builds no graph. "
                "Train it with model.setup=joint or model.setup=pipeline."
            )
        documents = _named(articles)
        size = sum(len(document.text) for document in documents)
        limits.check("The articles", size, limits.MAX_CHARACTERS, "characters")
        found: list[Found] = []
        notes = []
        for document in documents:
            if document.marked or document.mentions:
                document = with_words(document)
            else:
                document = widened((lens or self._lens)().prepare(document))
            for mention, span in zip(document.mentions, data.spans_of(document), strict=True):
                pair_tables.check_mention(mention.text, f'{document.id}: mention "{mention.id}"')
                found.append(Found(*astuple(mention), article=document.id, span=span))
            limits.check("The articles", len(found), limits.MAX_MENTIONS, "mentions")
            if not document.mentions:
                notes.append(f"No events were found in {document.id}.")
        pairs, outcome = self.scored(spans := [own.span for own in found])
        if len(pairs) < (possible := len(found) * (len(found) - 1) // 2):
            notes.append(
                f"{len(pairs):,} of {possible:,} pairs were scored: each mention with at most the "
                f"{retrieval.MENTIONS} nearest by embedding, in its own and in similar articles."
            )
        events, links = self.resolve(spans, pairs, outcome)
        members: list[list[Found]] = [[] for _ in set(events.tolist())]
        for event, own in zip(events, found, strict=True):
            members[event].append(own)
        names = tuple(document.id for document in documents)
        return ArticleGraph(tuple(map(tuple, members)), tuple(links), names, tuple(notes))

    def resolve(
        self, spans: Sequence[data.Excerpt], pairs: np.ndarray, outcome: Outcome
    ) -> tuple[np.ndarray, list[Link]]:
        """The event of each mention, and the links between those events."""
        config, same = self.model.config, outcome.three_way[:, 0]
        events = clustering.cluster(len(spans), pairs, same, config.cluster_threshold)
        a, b = np.unique([span.article for span in spans], return_inverse=True)[1][pairs].T
        needed = np.where(a == b, 0.5, config.link_threshold)
        wholes = outcome.probabilities[:, [data.FIRST, data.SECOND]]
        return events, clustering.link(events, pairs, wholes, needed)

    def scored(self, spans: Sequence[data.Excerpt]) -> tuple[np.ndarray, Outcome]:
        """The pairs that retrieval proposes, and the outcome for each."""
        if len(spans) < 2:
            pairs = data.all_pairs(len(spans))
            return pairs, self.model.predict(spans, pairs)
        if isinstance(stage := next(iter(self.model.stages), None), BiEncoder):
            mentions, sentences = stage.embeddings(stage.read(spans))
        else:
            mentions = self.embedder.embed([span.text for span in spans])
            sentences = self.embedder.embed([span.context for span in spans])
        articles, threshold = [span.article for span in spans], self.model.config.article_threshold
        pairs = retrieval.candidates(mentions, sentences, articles, threshold)
        return pairs, self.model.predict(spans, pairs)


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
