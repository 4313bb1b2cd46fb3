"""What the two versions of a minimal pair teach: the words and the labels in which they differ."""

from dataclasses import dataclass

from rapidfuzz.distance import Indel

from subevent_core.document import NOREL, Document
from subevent_core.formats import corpora
from subevent_core.mentions.detector import is_wordlike
from subevent_core.syntax.words import with_words


@dataclass(frozen=True)
class Contrast:
    """How one version differs from the other.

    Attributes:
        pair: Names the pair.
        tested: The ids of the two mentions that the pair was written for.
        cues: The words that the other version lacks.
        changed: The pairs of mention ids that have another label there.
    """

    pair: str
    tested: tuple[str, str]
    cues: frozenset[int]
    changed: frozenset[frozenset[str]]


def contrasts(source: str) -> dict[str, Contrast]:
    """By document id, if `source` names a corpus of minimal pairs."""
    found = {}
    for pair in corpora.minimal_pairs(source):
        versions = [with_words(version) for version in pair.versions]
        first, second = map(_labels, versions)
        changed = frozenset(
            ids for ids in first | second if first.get(ids, NOREL) != second.get(ids, NOREL)
        )
        for version, other in (versions, versions[::-1]):
            cues = cue_words(version, other)
            found[version.id] = Contrast(pair.apart.id, (pair.source, pair.target), cues, changed)
    return found


def cue_words(document: Document, other: Document) -> frozenset[int]:
    """The words of one version that the other lacks, punctuation aside."""
    own, theirs = ([word.text.casefold() for word in d.words] for d in (document, other))
    lacking = (edit.src_pos for edit in Indel.editops(own, theirs) if edit.tag == "delete")
    return frozenset(word for word in lacking if is_wordlike(own[word]))


def _labels(document: Document) -> dict[frozenset[str], str]:
    return {frozenset((r.source, r.target)): r.label for r in document.relations}
