"""Case studies: one pair in a short text, with the label that a reader expects of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import msgspec

from subevent_core import paths
from subevent_core.analysis.what_if.explanation import claim, quoted
from subevent_core.document import Document, Mention, Span
from subevent_core.lens import Lens
from subevent_core.subevents.alignment import IN_GRAPH, ROLES, Alignment

FORMAT = 1
Label = Literal["PARENT-CHILD", "CHILD-PARENT", "COREF", "NOREL"]
#: By whether the full model and the path-only model are right.
VERDICTS = {
    (True, False): "Only transport is right",
    (True, True): "Both are right",
    (False, True): "Only the path is right",
    (False, False): "Both fail",
}


class Case(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A case, as it is stored. Spans count code points of `text`.

    Attributes:
        expected: For the pair read from `source` to `target`.
        labelled_by: "model" where a language model wrote the text and `expected`.
        clue: The words that give the answer away.
        others: The text's other events, or None to have them detected.
    """

    format: int = FORMAT
    id: str
    title: Annotated[str, msgspec.Meta(min_length=1)]
    language: str | None = None
    text: str
    source: Span
    target: Span
    expected: Label
    note: str = ""
    labelled_by: str | None = None
    translation: str = ""
    clue: tuple[Span, ...] = ()
    others: tuple[Span, ...] | None = None

    def __post_init__(self) -> None:
        for start, end in (self.source, self.target, *self.clue, *(self.others or ())):
            if not 0 <= start < end <= len(self.text):
                raise ValueError(f"the span {start} to {end} is not in the text")

    def document(self, lens: Lens) -> Document:
        """The parsed text. Its mentions `source` and `target` are the pair."""
        document, others = Document(self.id, self.text, self.language), self.others
        if others is None:
            others = tuple(
                (mention.start, mention.end)
                for mention in lens.prepare(document).mentions
                if not _overlaps((mention.start, mention.end), (self.source, self.target))
            )
        spans = {"source": self.source, "target": self.target}
        spans |= {f"e{number}": span for number, span in enumerate(others, 1)}
        mentions = (Mention(id, *span, self.text[slice(*span)]) for id, span in spans.items())
        return lens.prepare(document.annotated(mentions))


@dataclass(frozen=True)
class Verdict:
    """What the full model and the path-only model make of a case."""

    case: Case
    full: Alignment
    path_only: Alignment

    @property
    def right(self) -> tuple[bool, bool]:
        """Whether the full model is right, and whether the path-only model is."""
        return self.full.label == self.case.expected, self.path_only.label == self.case.expected

    @property
    def verdict(self) -> str:
        """One of `VERDICTS`."""
        return VERDICTS[self.right]

    @property
    def caption(self) -> str:
        """The outcome in words, failures included."""
        expected, pair = self.case.expected, (self.full.source.text, self.full.target.text)
        full, path = (
            f"{'is right' if right else f'wrongly says {alignment.label}'} "
            f"({alignment.probabilities[expected]:.0%} for {expected})"
            for alignment, right in zip((self.full, self.path_only), self.right, strict=True)
        )
        return (
            f"Expected {expected}: {claim(expected, *pair)}. The full model {full}. "
            f"The path-only model {path}.{self._clue()}"
        )

    def _clue(self) -> str:
        words, roles = self.full.document.words, self.full.roles
        clue = [i for i, w in enumerate(words) if _overlaps((w.start, w.end), self.case.clue)]
        if not clue:
            return ""
        word = min(clue, key=lambda i: ROLES.index(roles[i]))
        name, role = quoted(words[word].text), roles[word]
        if role in ("event", "path"):
            return f" The clue {name} lies on the path in this parse, so both graphs hold it."
        if role not in IN_GRAPH:
            return f" Transport left the clue {name} out, so neither graph holds it."
        if role == "bridge":
            return f" The clue {name} is in the graph only as a bridge to another word."
        kept, label = f" Transport kept the clue {name}", self.case.expected
        if (move := self.full.influence(label).get(word)) is None:
            return f"{kept}."
        return f"{kept}; removing it moves {label} by {100 * move:+z.1f} points."


@cache
def shipped() -> tuple[Case, ...]:
    """The built-in cases. Their texts and expected labels are model-written."""
    lines = (paths.ASSETS / "cases.jsonl").read_bytes()
    return tuple(msgspec.json.Decoder(Case).decode_lines(lines))


def run(lens: Lens, case: Case) -> Verdict:
    """Put a case to both models."""
    document = case.document(lens)
    full, path_only = (
        lens.explain(document, "source", "target", path_only=flag) for flag in (False, True)
    )
    return Verdict(case, full, path_only)


def _overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
