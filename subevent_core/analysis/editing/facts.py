"""What follows from facts about mentions, and the user's facts laid over a model's."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from subevent_core.document import COREF, PARENT_CHILD, Document, Mention, Relation, Span
from subevent_core.formats.store.work import Fact, Kind
from subevent_core.subevents.hierarchy import Hierarchy


class Closure:
    """Facts closed under coreference and transitivity, with no cycle and nothing that is denied.

    Attributes:
        sure: For each related pair, whole first, the probability of the fact that made it so.
    """

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self.sure: dict[tuple[Span, Span], float | None] = {}
        self._same: dict[Span, set[Span]] = {}
        self._above: dict[Span, set[Span]] = defaultdict(set)
        self._below: dict[Span, set[Span]] = defaultdict(set)
        facts = list(facts)
        self._denied = [fact for fact in facts if not fact.true]
        for fact in facts:
            if fact.true:
                self.add(fact)

    def holds(self, fact: Fact) -> bool:
        related = self._event(fact.first) if fact.kind == Kind.SAME else self._below[fact.first]
        return (fact.second in related) == fact.true

    def add(self, fact: Fact, probability: float | None = None) -> None:
        """Take a true fact, unless it makes a cycle or implies what is denied."""
        first, second = fact.first, fact.second
        if first in self._below[second] or (first, second) in self.sure:
            return
        if second in self._event(first):
            return
        merged = self._event(first) | self._event(second) if fact.kind == Kind.SAME else set()
        if merged:
            above, below = (side[first] | side[second] for side in (self._above, self._below))
            blocks = [(above, merged | below), (merged, below)]
        else:
            wholes = self._above[first] | self._event(first)
            blocks = [(wholes, self._below[second] | self._event(second))]
        for denied in self._denied:
            implied = [(merged, merged)] if denied.kind == Kind.SAME else blocks
            if any(denied.first in left and denied.second in right for left, right in implied):
                return
        if merged:
            self.sure |= dict.fromkeys(
                product(self._event(first), self._event(second)), probability
            )
            self._same |= dict.fromkeys(merged, merged)
        for wholes, parts in blocks:
            for whole in wholes:
                for part in parts - self._below[whole]:
                    self.sure[whole, part] = probability
                    self._below[whole].add(part)
                    self._above[part].add(whole)

    def label(self, pair: tuple[Span, Span]) -> str:
        """The label of a pair in `sure`."""
        return PARENT_CHILD if pair[1] in self._below[pair[0]] else COREF

    def _event(self, mention: Span) -> set[Span]:
        return self._same.get(mention) or {mention}


def span(mention: Mention) -> Span:
    return mention.start, mention.end


def drawn(hierarchy: Hierarchy) -> list[Fact]:
    """The fewest facts that give this hierarchy. Each event is named by its first mention."""
    first = [span(event[0]) for event in hierarchy.events]
    return [
        *(Fact(span(e[0]), Kind.SAME, span(other)) for e in hierarchy.events for other in e[1:]),
        *(Fact(first[link.whole], Kind.CONTAINS, first[link.part]) for link in hierarchy.links),
    ]


def overlaid(predicted: Document, facts: Iterable[Fact]) -> Document:
    """The facts, then the model's merges, then its direct links, each likeliest first.

    What follows from the facts alone has no probability.
    """
    spans = {mention.id: span(mention) for mention in predicted.mentions}
    ids = {place: id for id, place in spans.items()}
    closure = Closure(fact for fact in facts if fact.first in ids and fact.second in ids)
    hierarchy = Hierarchy.of(predicted)
    event = {span(m): index for index, mentions in enumerate(hierarchy.events) for m in mentions}
    direct = {(link.whole, link.part) for link in hierarchy.links}
    said = {}
    for r in sorted(predicted.relations, key=lambda r: (r.label != COREF, -(r.probability or 0))):
        ends = spans[r.source], spans[r.target]
        first, second = ends if r.label in (PARENT_CHILD, COREF) else ends[::-1]
        if r.label == COREF:
            said[first, second, COREF] = said[second, first, COREF] = r.probability
            closure.add(Fact(first, Kind.SAME, second), r.probability)
        else:
            said[first, second, PARENT_CHILD] = r.probability
            if (event[first], event[second]) in direct:
                closure.add(Fact(first, Kind.CONTAINS, second), r.probability)
    relations = []
    for pair, implied in closure.sure.items():
        label = closure.label(pair)
        probability = None if implied is None else said.get((*pair, label), implied)
        relations.append(Relation(ids[pair[0]], ids[pair[1]], label, probability))
    return predicted.annotated(predicted.mentions, relations)
