"""Case studies: one pair in a short text, with the label that a reader expects of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import msgspec

from subevent_core import paths
from subevent_core.analysis.what_if.explanation import claim, needed, quoted
from subevent_core.document import Document, Mention, Span
from subevent_core.errors import InputError
from subevent_core.lens import Lens
from subevent_core.subevents.alignment import IN_GRAPH, ROLES, Alignment
from subevent_core.syntax.correction import with_heads

#: Format 2 added `heads`.
FORMAT = 2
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
        heads: Corrections to the parse, in order: a word, and its head or None for the root.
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
    heads: tuple[tuple[Span, Span | None], ...] = ()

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
        document = lens.prepare(document.annotated(mentions))

        def word(span: Span) -> int:
            for index, found in enumerate(document.words):
                if _overlaps((found.start, found.end), [span]):
                    return index
            raise InputError(f'"{self.title}": the head at {span[0]} is no word. Save it anew.')

        return with_heads(
            document, ((word(own), word(head) if head else None) for own, head in self.heads)
        )


@dataclass(frozen=True)
class Verdict:
    """What the full model and the path-only model make of a case.

    Attributes:
        path_only: None if the model has no such head.
    """

    case: Case
    full: Alignment
    path_only: Alignment | None

    @property
    def models(self) -> dict[str, Alignment]:
        """Each model's alignment by its name, the full model first."""
        return {"full": self.full} | ({"path-only": self.path_only} if self.path_only else {})

    @property
    def right(self) -> tuple[bool, ...]:
        """Whether each of `models` is right."""
        return tuple(alignment.label == self.case.expected for alignment in self.models.values())

    @property
    def verdict(self) -> str:
        """One of `VERDICTS`, or for the full model alone whether it is right."""
        full, *path = self.right
        return VERDICTS[full, path[0]] if path else f"The model {'is right' if full else 'fails'}"

    @property
    def caption(self) -> str:
        """The outcome in words, failures included."""
        expected, pair = self.case.expected, (self.full.source.text, self.full.target.text)
        said = "".join(
            f" The {name} model {'is right' if right else f'wrongly says {alignment.label}'} "
            f"({alignment.probabilities[expected]:.0%} for {expected}"
            f"{needed(alignment, alignment.label, alignment.probabilities)})."
            for (name, alignment), right in zip(self.models.items(), self.right, strict=True)
        )
        return f"Expected {expected}: {claim(expected, *pair)}.{said}{self._clue()}"

    def _clue(self) -> str:
        words, roles = self.full.document.words, self.full.roles
        clue = [i for i, w in enumerate(words) if _overlaps((w.start, w.end), self.case.clue)]
        if not clue:
            return ""
        word = min(clue, key=lambda i: ROLES.index(roles[i]))
        name, role = quoted(words[word].text), roles[word]
        if role in ("event", "path"):
            return f" The clue {name} lies on the path in this parse, so every graph holds it."
        if role not in IN_GRAPH:
            return f" Transport left the clue {name} out, so no graph holds it."
        if role == "bridge":
            return f" The clue {name} is in the graph only as a bridge to another word."
        return f" Transport kept the clue {name}."


@cache
def shipped() -> tuple[Case, ...]:
    """The built-in cases. Their texts and expected labels are model-written."""
    lines = (paths.ASSETS / "cases.jsonl").read_bytes()
    return tuple(msgspec.json.Decoder(Case).decode_lines(lines))


def run(lens: Lens, case: Case) -> Verdict:
    """Put a case to the full model, and to the path-only model if there is one."""
    pair = case.document(lens), "source", "target"
    path_only = lens.explain(*pair, path_only=True) if lens.has_path_only else None
    return Verdict(case, lens.explain(*pair), path_only)


def _overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
