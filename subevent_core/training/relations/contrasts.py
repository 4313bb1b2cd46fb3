"""What the two versions of a minimal pair teach: the words and the labels in which they differ."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from subevent_core.document import NOREL, Document
from subevent_core.formats import corpora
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
        one, other = ([word.text.casefold() for word in version.words] for version in versions)
        blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
        for side, version in enumerate(versions):
            shared = {block[side] + n for block in blocks for n in range(block.size)}
            cues = frozenset(range(len(version.words))) - shared
            found[version.id] = Contrast(pair.apart.id, (pair.source, pair.target), cues, changed)
    return found


def _labels(document: Document) -> dict[frozenset[str], str]:
    return {frozenset((r.source, r.target)): r.label for r in document.relations}
