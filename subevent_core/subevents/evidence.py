"""Evidence for a pair's label: how far its probability moves when some words are hidden.

Each measurement costs a pass of the encoder. So the text around the events is cut into a few
phrases, and only the phrases that matter are tried word by word. Phrases can stand in for each
other, so whole clauses are tried too. In a long text these trials run on an excerpt, and only
choose what to measure on the whole. No trial's figure is reported.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from scipy.special import logit

from subevent_core.document import LABELS, Document, Mention
from subevent_core.mentions.detector import is_wordlike
from subevent_core.mentions.spans import covered_words

#: The pair's probabilities in a document with each of these runs of words hidden, one run at a
#: time. Shape (runs, labels).
Measure = Callable[[Document, Sequence[range]], np.ndarray]
#: An excerpt takes in the sentences around the events while it stays within this many words.
EXCERPT_WORDS = 60
#: About this many words are encoded for the trials, and again for the measurements.
_BUDGET = 900
_FEWEST_TRIALS, _FEWEST_MEASURED = 14, 4
_PHRASE_WORDS, _CLAUSE_WORDS = 4, 8
#: A phrase gives way to its words when one of them alone has this share of its effect, and a
#: clause to its parts at the second share.
_ENOUGH, _ENOUGH_OF_CLAUSE = 0.75, 0.5


@dataclass(frozen=True)
class Evidence:
    """A word or phrase, and what the model predicts when it is hidden from the encoder.

    Attributes:
        start: In code points of the document's text, as is `end`.
        change: How far the label's probability moves. Below 0, the span supports the label.
        words: Its indices into the document's words.
        probabilities: Of each label, with the span hidden.
    """

    start: int
    end: int
    text: str
    change: float
    words: range
    probabilities: dict[str, float]


def gather(
    document: Document, pair: tuple[Mention, Mention], label: str, measure: Measure
) -> list[Evidence]:
    """Spans that do not overlap, strongest first. The pair's own words are never hidden."""
    covered = covered_words(document)
    own = {word for mention in pair for word in covered[document.mentions.index(mention)]}
    places, column = _near(document, own), LABELS.index(label)
    whole = len(places) == len(document.words)
    excerpt = document if whole else _excerpt(document, places)

    def trial(runs: Sequence[range]) -> dict[range, float]:
        # Log-odds still tell spans apart when the model is all but certain.
        odds = logit(measure(excerpt, [range(0), *runs])[:, column].clip(1e-9, 1 - 1e-9))
        return dict(zip(runs, (odds[1:] - odds[0]).tolist(), strict=True))

    trials = max(_FEWEST_TRIALS, (1 + whole) * _BUDGET // len(places))
    chosen = _strongest(excerpt, {places.index(word) for word in own}, trials, trial)
    if not whole:
        chosen = chosen[: max(_FEWEST_MEASURED, _BUDGET // len(document.words))]
    runs = [range(places[run[0]], places[run[-1]] + 1) for run in chosen]
    plain, *hidden = measure(document, [range(0), *runs]).round(6)
    found = []
    for run, row in zip(runs, hidden, strict=True):
        start, end = document.words[run[0]].start, document.words[run[-1]].end
        change = round(float(row[column] - plain[column]), 6)
        probabilities = dict(zip(LABELS, row.tolist(), strict=True))
        found.append(Evidence(start, end, document.text[start:end], change, run, probabilities))
    return sorted(found, key=lambda span: -abs(span.change))


def phrases(
    document: Document, skipped: set[int], most: int, short: int = _PHRASE_WORDS
) -> list[range]:
    """Cut the words that are not `skipped` into phrases, none of which crosses a sentence's end.

    The longest is cut in two until all have `short` words or fewer, or there are `most`. In a
    sentence without a skipped word, a phrase may be twice as long.
    """
    runs = []
    for sentence in document.sentences():
        for skip, group in groupby(sentence, key=skipped.__contains__):
            words = list(group)
            runs += [] if skip else _trimmed(document, range(words[0], words[-1] + 1))

    theirs = {document.words[word].sentence for word in skipped}

    def size(run: range) -> float:
        punctuated = not all(is_wordlike(document.words[word].text) for word in run)
        length = len(run) + short * punctuated
        return length if document.words[run[0]].sentence in theirs else length / 2

    while 0 < len(runs) < most and size(longest := max(runs, key=size)) > short:
        cut = _weakest_joint(document, longest)
        runs.remove(longest)
        for half in (range(longest.start, cut), range(cut, longest.stop)):
            runs += _trimmed(document, half)
    return sorted(runs, key=lambda run: run.start)


def _strongest(
    document: Document,
    own: set[int],
    trials: int,
    trial: Callable[[Sequence[range]], dict[range, float]],
) -> list[range]:
    """Try phrases, then the words of the strongest. Keep each phrase, or else its words.

    A clause of the events' sentences replaces its parts when none of them explains its effect.
    """
    moves = trial(phrases(document, own, 2 * trials // 3))
    theirs = {document.words[word].sentence for word in own}
    clauses = [
        clause
        for clause in phrases(document, own, trials // 2, _CLAUSE_WORDS)
        if document.words[clause[0]].sentence in theirs and sum(r[0] in clause for r in moves) > 1
    ]
    parts: dict[range, list[range]] = {}
    left = trials - len(moves)
    for run in sorted(moves, key=lambda run: -abs(moves[run])):
        words = [range(w, w + 1) for w in run if is_wordlike(document.words[w].text)]
        if 1 < len(words) <= left:
            parts[run], left = words, left - len(words)
    tried = moves | trial([*clauses, *(word for words in parts.values() for word in words)])

    def explains(pieces: list[range], run: range, share: float) -> bool:
        return max(tried[piece] * tried[run] for piece in pieces) >= share * tried[run] ** 2

    kept = list(moves)
    for run, words in parts.items():
        if explains(words, run, _ENOUGH):
            kept = [other for other in kept if other != run] + words
    for clause in clauses:
        if not explains([run for run in kept if run[0] in clause], clause, _ENOUGH_OF_CLAUSE):
            kept = [run for run in kept if run[0] not in clause] + [clause]
    return sorted(kept, key=lambda run: -abs(tried[run]))


def _trimmed(document: Document, run: range) -> list[range]:
    """The run less the punctuation at its ends, and less a last article. Empty if none is left."""
    words = [word for word in run if is_wordlike(document.words[word].text)]
    if len(words) > 1 and document.words[words[-1]].label == "det":
        words.pop()
    return [range(words[0], words[-1] + 1)] if words else []


def _weakest_joint(document: Document, run: range) -> int:
    """Where to cut: at punctuation, else where fewest arcs cross, and then near the middle."""
    heads = {word: document.words[word].head for word in run}
    arcs = [sorted((w, head)) for w, head in heads.items() if head is not None and head in run]

    def strength(cut: int) -> tuple[bool, float]:
        crossing = sum(left < cut <= right for left, right in arcs)
        off_centre = abs(2 * cut - run.start - run.stop) / len(run)
        return is_wordlike(document.words[cut].text), crossing + 2 * off_centre

    return min(run[1:], key=strength)


def _near(document: Document, own: set[int]) -> list[int]:
    """The words of the events' sentences, and of the nearest other sentences that fit."""
    sentences, theirs = document.sentences(), {document.words[word].sentence for word in own}
    words: list[int] = []
    for number in sorted(range(len(sentences)), key=lambda n: min(abs(n - s) for s in theirs)):
        if number not in theirs and len(words) + len(sentences[number]) > EXCERPT_WORDS:
            break
        words += sentences[number]
    return sorted(words)


def _excerpt(document: Document, places: list[int]) -> Document:
    """The document with only these words, which are whole sentences. Offsets stay as they are."""
    place = {word: index for index, word in enumerate(places)}
    words = [document.words[word] for word in places]
    number = {old: new for new, old in enumerate(dict.fromkeys(word.sentence for word in words))}
    mentions = zip(document.mentions, covered_words(document), strict=True)
    return replace(
        document,
        words=tuple(
            replace(w, sentence=number[w.sentence], head=None if w.head is None else place[w.head])
            for w in words
        ),
        mentions=tuple(mention for mention, run in mentions if place.keys() >= set(run)),
    )
