"""Events, each with its mentions, and which are part of which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import networkx as nx

from subevent_core.document import Mention, Relation

M = TypeVar("M", bound=Mention, covariant=True)


@dataclass(frozen=True)
class Link:
    """Two events by number, of which one contains the other.

    Attributes:
        probability: None in gold annotation.
        relation: The likeliest relation between their mentions, if they are in one document.
    """

    whole: int
    part: int
    probability: float | None
    relation: Relation | None = None


#: A line of an outline: its depth, its event, and the link that leads to it.
Entry = tuple[int, int, Link | None]


@dataclass(frozen=True)
class EventGraph(Generic[M]):
    """Events are numbered from 0 in order of first mention."""

    events: tuple[tuple[M, ...], ...]
    links: tuple[Link, ...]

    def name(self, event: int) -> str:
        """The different words for an event."""
        return " / ".join({m.text.casefold(): m.text for m in self.events[event]}.values())

    def direct(self) -> Self:
        """Without the links that others imply. Gold may hold cycles, and then all are kept."""
        graph: nx.DiGraph[int] = nx.DiGraph((link.whole, link.part) for link in self.links)
        if nx.is_directed_acyclic_graph(graph):
            graph = nx.transitive_reduction(graph)
        return replace(self, links=tuple(k for k in self.links if graph.has_edge(k.whole, k.part)))

    def thinned(self, *, every_whole: bool, limit: int = 0) -> Self:
        """The likeliest links, up to any `limit`. Without `every_whole`, one for each part.

        A link that is given, and so has no probability, does not give way to another.
        """
        links = sorted(self.links, key=lambda link: link.probability or 1.0)
        if not every_whole:
            likeliest = {link.part: link for link in links}
            links = [
                link for link in links if likeliest[link.part] is link or link.probability is None
            ]
        kept = set(links[-limit:])
        return replace(self, links=tuple(link for link in self.links if link in kept))

    def outline(self) -> Iterable[Entry]:
        """Every event that has a link, depth first."""
        parts, wholes = {link.part for link in self.links}, {link.whole for link in self.links}
        return self.walk(sorted(wholes, key=lambda event: (event in parts, event)))

    def walk(self, roots: Iterable[int]) -> Iterator[Entry]:
        """An event with several wholes stands under each, with its parts under the first only."""
        below = defaultdict(list)
        for link in sorted(self.links, key=lambda link: -link.part):
            below[link.whole].append(link)
        opened = set()
        for root in roots:
            stack: list[Entry] = [] if root in opened else [(0, root, None)]
            while stack:
                depth, event, _ = entry = stack.pop()
                yield entry
                if event not in opened:
                    opened.add(event)
                    stack += [(depth + 1, link.part, link) for link in below[event]]

    def connected(self) -> list[Entry]:
        """The outline of the events that have a link or several mentions."""
        linked = {end for link in self.links for end in (link.whole, link.part)}
        merged = [event for event, mentions in enumerate(self.events) if len(mentions) > 1]
        wanted = linked.union(merged)
        entries = [entry for entry in self.outline() if entry[1] in wanted]
        shown = {event for _, event, _ in entries}
        return entries + [(0, event, None) for event in merged if event not in shown]
