"""Cohen's kappa between annotations of the same texts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

from subevent_core.analysis.corpus import with_corpus_words
from subevent_core.document import NOREL, Document, Span
from subevent_core.errors import InputError
from subevent_core.mentions.spans import covered_words


@dataclass(frozen=True)
class Agreement:
    """How two annotations agree. A kappa is None where there is nothing to disagree on.

    Attributes:
        documents: The texts that both annotate. `unshared` counts those that only one does.
        event_kappa: Over `words`: whether each is in a mention.
        relation_kappa: Over the `pairs` of mentions that both mark: each pair's label.
    """

    first: str
    second: str
    documents: int
    unshared: int
    words: int
    event_kappa: float | None
    pairs: int
    relation_kappa: float | None


def pairwise(annotations: Mapping[str, Iterable[Document]]) -> list[Agreement]:
    """The agreement of each two annotations. Documents are matched by text, mentions by offsets."""
    if len(annotations) < 2:
        raise InputError("agreement needs two annotations of the same texts. Give another.")
    texts = {name: _by_text(name, documents) for name, documents in annotations.items()}
    found = []
    for first, second in combinations(texts, 2):
        shared = texts[first].keys() & texts[second].keys()
        words, pairs = Counter[tuple[object, object]](), Counter[tuple[object, object]]()
        for key in shared:
            words.update(_words(texts[first][key], texts[second][key]))
            pairs.update(_pairs(texts[first][key], texts[second][key]))
        unshared = len(texts[first].keys() ^ texts[second].keys())
        figures = words.total(), kappa(words), pairs.total(), kappa(pairs)
        found.append(Agreement(first, second, len(shared), unshared, *figures))
    if not any(agreement.documents for agreement in found):
        raise InputError(
            f"{' and '.join(texts)} have no text in common. Give annotations of the same texts."
        )
    return found


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, numbered where annotators' files are named alike."""
    return [name if names.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def kappa(confusion: Mapping[tuple[object, object], int]) -> float | None:
    """Cohen's kappa, from how often each two labels were given together."""
    from sklearn.metrics import cohen_kappa_score  # Slow to import, and most pages never ask.

    counts = {(str(one), str(other)): n for (one, other), n in confusion.items() if n}
    if len({label for labels in counts for label in labels}) < 2:
        return None
    return float(cohen_kappa_score(*zip(*counts, strict=True), sample_weight=[*counts.values()]))


def _by_text(name: str, documents: Iterable[Document]) -> dict[tuple[str, int], Document]:
    seen, found = Counter[str](), {}
    for document in documents:
        if not document.marked:
            raise InputError(f'{name}: "{document.id}" lists no mentions. Give annotated files.')
        seen[text := document.text.rstrip()] += 1
        found[text, seen[text]] = document
    return found


def _words(first: Document, second: Document) -> Counter[tuple[object, object]]:
    split = with_corpus_words(first)
    one, other = (
        {word for span in covered_words(replace(split, mentions=d.mentions)) for word in span}
        for d in (first, second)
    )
    return Counter((word in one, word in other) for word in range(len(split.words)))


def _pairs(first: Document, second: Document) -> Counter[tuple[object, object]]:
    both = {(m.start, m.end) for m in first.mentions} & {(m.start, m.end) for m in second.mentions}
    one, other = _labels(first, both), _labels(second, both)
    listed = one.keys() | other.keys()
    counts = Counter[tuple[object, object]](
        (one.get(p, NOREL), other.get(p, NOREL)) for p in listed
    )
    counts[NOREL, NOREL] += comb(len(both), 2) - len(listed)
    return counts


def _labels(document: Document, shared: set[Span]) -> dict[tuple[Span, Span], str]:
    span = {m.id: (m.start, m.end) for m in document.mentions}
    ends = ((span[r.source], span[r.target], r.label) for r in document.relations)
    return {(a, b): label for a, b, label in ends if a != b and {a, b} <= shared}
