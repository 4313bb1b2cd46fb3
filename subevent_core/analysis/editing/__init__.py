"""Correct a document's events and hierarchy. Each edit gives new `Work`, and changes nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, product
from typing import TYPE_CHECKING

import networkx as nx
from msgspec import structs

from subevent_core.analysis.editing.facts import Closure, drawn, overlaid, span
from subevent_core.document import Document, Mention, Span
from subevent_core.errors import InputError
from subevent_core.formats.store.work import NEW, Fact, Kind, Work
from subevent_core.subevents.hierarchy import Hierarchy
from subevent_core.syntax.words import with_words

if TYPE_CHECKING:
    from subevent_core.lens import Lens


def begun(document: Document) -> Work:
    """A document with no corrections yet. Its own mentions count, and its relations do not."""
    return Work(replace(document, relations=(), notes=(), protocol=None, labelled_by=None))


@dataclass(frozen=True)
class Editor:
    """Corrections, with what a model says of the corrected mentions."""

    work: Work
    predicted: Document

    @classmethod
    def of(cls, work: Work, lens: "Lens") -> "Editor":
        """Run the model, unless the document is reviewed."""
        if work.reviewed:
            return cls(work, _with_mentions(with_words(work.document), work))
        return cls(work, lens.predict(_with_mentions(lens.prepare(work.document), work)))

    @cached_property
    def result(self) -> Document:
        """The corrected document. The user's relations are those without a probability."""
        return overlaid(self.predicted, self.work.facts) if self.work.facts else self.predicted

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy.of(self.result)

    def to_store(self) -> Document:
        """The document that stands for this one in a corpus."""
        given, result = self.work.document, self.result
        if self.work.status == NEW:
            return given
        return replace(
            given.annotated(result.mentions, result.relations),
            language=result.language,
            labelled_by=None if self.work.reviewed else "model",
        )

    def event(self, mention: Mention) -> tuple[Mention, ...]:
        """All the mentions of this one's event."""
        return self.hierarchy.events[self._number(mention)]

    def wholes(self, mention: Mention) -> list[Mention]:
        """The events that hold this one directly, the surest first."""
        number = self._number(mention)
        links = [link for link in self.hierarchy.links if link.part == number]
        links.sort(key=lambda link: -(link.probability or 2))
        return [self.hierarchy.events[link.whole][0] for link in links]

    def add_mention(self, start: int, end: int) -> Work:
        """Mark a stretch as an event. It takes the place and links of any that it overlaps."""
        new, work = (start, end), self.work
        if not 0 <= start < end <= len(work.document.text):
            raise InputError(f"{start} to {end} is not a stretch of this text.")
        old = [span(m) for m in self.result.mentions if _overlap(span(m), new)]
        work = _without(work, old, dict.fromkeys(old[:1], new))
        removed = tuple(place for place in work.removed if place != new)
        return structs.replace(work, added=(*work.added, new), removed=removed)

    def remove_mention(self, mention: Mention) -> Work:
        """Unmark a mention. Its links go to its event's other mentions, or its parts move up."""
        place = span(mention)
        if others := [span(other) for other in self.event(mention) if other != mention]:
            return _pinned(_without(self.work, [place], {place: others[0]}))
        links = [fact for fact in self.work.facts if fact.true and fact.kind == Kind.CONTAINS]
        wholes = [fact.first for fact in links if fact.second == place]
        parts = [fact.second for fact in links if fact.first == place]
        work = _without(self.work, [place], {})
        bridges = (Fact(whole, Kind.CONTAINS, part) for whole, part in product(wholes, parts))
        return structs.replace(work, facts=(*work.facts, *bridges))

    def link(self, whole: Mention, part: Mention) -> Work:
        """Make one event a part of another, beside any wholes that it has."""
        self._refuse_cycle(whole, part)
        return self._redrawn([], [self._contains(whole, part)])

    def unlink(self, whole: Mention, part: Mention) -> Work:
        """Remove a direct link, with all that follows from it alone."""
        return self._redrawn([self._direct(whole, part)], [])

    def reverse(self, whole: Mention, part: Mention) -> Work:
        """Turn a direct link round."""
        return self._redrawn([self._direct(whole, part)], [self._contains(part, whole)])

    def move(self, part: Mention, whole: Mention) -> Work:
        """Take an event, with its own parts, out of its wholes and put it in this one."""
        self._refuse_cycle(whole, part)
        old = [self._contains(other, part) for other in self.wholes(part)]
        return self._redrawn(old, [self._contains(whole, part)])

    def merge(self, first: Mention, second: Mention) -> Work:
        """Make two events one, with the links of both. A direct link between them goes."""
        for whole, part in ((first, second), (second, first)):
            if len(chain := self._chain(whole, part)) == 1:
                raise InputError(f"“{first.text}” and “{second.text}” are one event already.")
            if len(chain) > 2:
                raise InputError(_cycle(chain))
        between = [self._contains(first, second), self._contains(second, first)]
        return self._redrawn(between, [Fact(span(first), Kind.SAME, span(second))])

    def split(self, mention: Mention) -> Work:
        """Make a mention an event of its own in the same wholes. The parts stay with the rest."""
        place = span(mention)
        if not (rest := [span(other) for other in self.event(mention) if other != mention]):
            raise InputError(f"“{mention.text}” is its event's only mention.")
        wanted = _renamed(drawn(self.hierarchy), {place: rest[0]})
        wanted += [Fact(span(whole), Kind.CONTAINS, place) for whole in self.wholes(mention)]
        apart = [Fact(place, Kind.SAME, other, true=False) for other in rest]
        return self._settled(wanted, [*_renamed(self.work.facts, {place: rest[0]}), *apart])

    def review(self) -> Work:
        """Accept all that is shown as the user's own, so that no model changes it."""
        denied = (fact for fact in self.work.facts if not fact.true)
        return structs.replace(
            self.work,
            added=tuple(dict.fromkeys(map(span, self.result.mentions))),
            facts=(*drawn(self.hierarchy), *denied),
            reviewed=True,
        )

    def _redrawn(self, gone: list[Fact], new: list[Fact]) -> Work:
        wanted = [*new, *(fact for fact in drawn(self.hierarchy) if fact not in gone)]
        denied = [structs.replace(fact, true=False) for fact in gone]
        return self._settled(wanted, [*self.work.facts, *denied, *new])

    def _settled(self, wanted: list[Fact], facts: list[Fact]) -> Work:
        """Those `facts` that are so in `wanted`, and any more that it takes to show just that."""
        goal = Closure(wanted)
        facts = [fact for fact in facts if goal.holds(fact)]
        while True:
            shown = drawn(Hierarchy.of(overlaid(self.predicted, facts)))
            reached = Closure(shown)
            more = [structs.replace(fact, true=False) for fact in shown if not goal.holds(fact)]
            more = more or [fact for fact in wanted if goal.holds(fact) and not reached.holds(fact)]
            if set(more) <= set(facts):
                return _pinned(structs.replace(self.work, facts=tuple(dict.fromkeys(facts))))
            facts += more

    def _number(self, mention: Mention) -> int:
        return next(n for n, event in enumerate(self.hierarchy.events) if mention in event)

    def _contains(self, whole: Mention, part: Mention) -> Fact:
        return Fact(span(self.event(whole)[0]), Kind.CONTAINS, span(self.event(part)[0]))

    def _direct(self, whole: Mention, part: Mention) -> Fact:
        if self.event(whole)[0] not in self.wholes(part):
            raise InputError(f"“{part.text}” is not a direct part of “{whole.text}”.")
        return self._contains(whole, part)

    def _chain(self, whole: Mention, part: Mention) -> list[str]:
        """The names of the events from `whole` down to `part`, if it lies in it."""
        graph: nx.DiGraph[int] = nx.DiGraph((k.whole, k.part) for k in self.hierarchy.links)
        graph.add_node(top := self._number(whole))
        path = nx.single_source_shortest_path(graph, top).get(self._number(part), [])
        return [self.hierarchy.name(event) for event in path]

    def _refuse_cycle(self, whole: Mention, part: Mention) -> None:
        if len(chain := self._chain(part, whole)) == 1:
            raise InputError(
                f"“{part.text}” and “{whole.text}” are one event, which cannot be part of itself. "
                "Split it first."
            )
        if chain:
            raise InputError(_cycle(chain))


def _cycle(chain: list[str]) -> str:
    first, *rest = (f"“{name}”" for name in chain)
    return (
        f"That would make a cycle: {first} contains {', which contains '.join(rest)}. "
        "Remove or reverse a link first."
    )


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _with_mentions(document: Document, work: Work) -> Document:
    """The document's mentions, less the removed and those that give way to the added."""
    if not (work.added or work.removed or work.reviewed):
        return document
    new = sorted(set(work.added) - set(map(span, document.mentions)))
    added, removed = set(work.added), set(work.removed)
    document = document.annotated(
        mention
        for mention in document.mentions
        if (place := span(mention)) in added
        or not (work.reviewed or place in removed or any(_overlap(place, other) for other in new))
    )
    taken = {mention.id for mention in document.mentions}
    ids = (f"e{n}" for n in count(len(taken) + 1) if f"e{n}" not in taken)
    more = [Mention(next(ids), start, end, document.text[start:end]) for start, end in new]
    return document.annotated([*document.mentions, *more])


def _renamed(facts: Iterable[Fact], heirs: dict[Span, Span]) -> list[Fact]:
    renamed = (
        Fact(heirs.get(f.first, f.first), f.kind, heirs.get(f.second, f.second), f.true)
        for f in facts
    )
    return [fact for fact in renamed if fact.first != fact.second]


def _without(work: Work, places: list[Span], heirs: dict[Span, Span]) -> Work:
    """Without these mentions, whose facts go to their heirs or else are dropped."""
    gone = set(places) - set(heirs.values())
    facts = (f for f in _renamed(work.facts, heirs) if not gone & {f.first, f.second})
    return structs.replace(
        work,
        added=tuple(place for place in work.added if place not in places),
        removed=tuple(dict.fromkeys([*work.removed, *places])),
        facts=tuple(facts),
    )


def _pinned(work: Work) -> Work:
    """What the user has linked stays a mention, whatever another model detects."""
    linked = (end for fact in work.facts if fact.true for end in (fact.first, fact.second))
    return structs.replace(work, added=tuple(dict.fromkeys([*work.added, *linked])))
