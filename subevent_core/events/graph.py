"""Events, each with its mentions, and which are part of which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Generic, Self, TypeVar

import networkx as nx

from subevent_core.document import Mention, Relation
from subevent_core.mentions.descriptions import Description
from subevent_core.normalise import whole

M = TypeVar("M", bound=Mention, covariant=True)
#: A part is drawn under a larger whole, and not its nearest, if that link is this much likelier.
MARGIN = 0.1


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

    @property
    def strength(self) -> float:
        """The probability, or 1 for a link that is given."""
        return 1.0 if self.probability is None else self.probability


#: A line of an outline: its depth, its event, and the link that leads to it.
Entry = tuple[int, int, Link | None]


@dataclass(frozen=True)
class EventGraph(Generic[M]):
    """Events are numbered from 0 in order of first mention.

    Attributes:
        descriptions: One for each event, or none if the text has no trees.
        implied: The links that `direct` took out.
    """

    events: tuple[tuple[M, ...], ...]
    links: tuple[Link, ...]
    _: KW_ONLY
    descriptions: Sequence[Description] = field(default=(), compare=False)
    implied: tuple[Link, ...] = ()

    def name(self, event: int) -> str:
        """An event's description, or else the different words for it."""
        if self.descriptions:
            return self.descriptions[event].text
        words = (whole(mention.text) for mention in self.events[event])
        return " / ".join({word.casefold(): word for word in words}.values())

    def status(self, event: int) -> str | None:
        """`denied`, `planned` or `possible` if the text does not say that the event happened."""
        return self.descriptions[event].status if self.descriptions else None

    def direct(self) -> Self:
        """Without the links that others imply. Gold may hold cycles, and then all are kept."""
        graph: nx.DiGraph[int] = nx.DiGraph((link.whole, link.part) for link in self.links)
        if nx.is_directed_acyclic_graph(graph):
            graph = nx.transitive_reduction(graph)
        links = tuple(k for k in self.links if graph.has_edge(k.whole, k.part))
        implied = tuple(k for k in self.links if not graph.has_edge(k.whole, k.part))
        return replace(self, links=links, implied=self.implied + implied)

    def thinned(self, *, every_whole: bool, limit: int = 0) -> Self:
        """The likeliest links, up to any `limit`. Without `every_whole`, one for each part.

        That one is an implied link if it is likelier than the direct ones by more than `MARGIN`.
        A link that is given, and so has no probability, does not give way to another.
        """
        links = self.links
        if not every_whole:
            ranked = [(link.strength, link) for link in links]
            ranked += [(k.probability - MARGIN, k) for k in self.implied if k.probability]
            likeliest = {link.part: link for _, link in sorted(ranked, key=lambda own: own[0])}
            links += tuple(k for k in self.implied if likeliest.get(k.part) is k)
            links = tuple(k for k in links if likeliest[k.part] is k or k.probability is None)
        kept = set(sorted(links, key=lambda link: link.strength)[-limit:])
        return replace(self, links=tuple(link for link in links if link in kept), implied=())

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
