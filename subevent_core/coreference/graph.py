"""The events of a collection of articles, and which are part of which."""

from dataclasses import asdict, dataclass
from typing import Any

import networkx as nx

from subevent_core.coreference.data import Excerpt
from subevent_core.document import Mention
from subevent_core.events.clustering import WholePart

FORMAT = 1
COLUMNS = ("event", "part_of", "article", "mention", "start", "end", "text", "sentence")


@dataclass(frozen=True)
class Found:
    """A mention with its offsets in its article, and its sentence in `span.context`."""

    article: str
    mention: Mention
    span: Excerpt


@dataclass(frozen=True)
class EventGraph:
    """Events are numbered from 0 in order of first mention. Output names them E1, E2, ...

    Attributes:
        events: The mentions of each event, from any of the articles.
        links: The likeliest first. They make no cycle.
        notes: What a reader should know, such as how many pairs were scored.
    """

    articles: tuple[str, ...]
    events: tuple[tuple[Found, ...], ...]
    links: tuple[WholePart, ...]
    notes: tuple[str, ...] = ()

    def name(self, event: int) -> str:
        """The words of the event's shortest mention."""
        return " ".join(min((f.mention.text for f in self.events[event]), key=len).split())

    def outline(self) -> list[tuple[int, int, WholePart | None]]:
        """Depth, event and link, with each event once: under its likeliest direct whole.

        Events that have neither a link nor a second mention come last.
        """
        direct = nx.transitive_reduction(nx.DiGraph((k.whole, k.part) for k in self.links))
        above = {k.part: k for k in reversed(self.links) if direct.has_edge(k.whole, k.part)}
        tree = nx.DiGraph((link.whole, part) for part, link in sorted(above.items()))
        tree.add_nodes_from(range(len(self.events)))
        roots = [event for event in range(len(self.events)) if event not in above]
        rows, depths = [], dict.fromkeys(roots, 0)
        for root in sorted(roots, key=lambda e: (-tree.out_degree(e), -len(self.events[e]))):
            for event in nx.dfs_preorder_nodes(tree, root):
                if link := above.get(event):
                    depths[event] = depths[link.whole] + 1
                rows.append((depths[event], event, link))
        return rows

    def record(self) -> dict[str, Any]:
        """The graph for JSON."""
        events = [
            {"id": _id(event), "mentions": [_mention(found) for found in own]}
            for event, own in enumerate(self.events)
        ]
        links = [asdict(k) | {"whole": _id(k.whole), "part": _id(k.part)} for k in self.links]
        known = {"articles": list(self.articles), "events": events, "links": links}
        return {"format": FORMAT} | known | {"notes": list(self.notes)}

    def rows(self) -> list[dict[str, Any]]:
        """A row with `COLUMNS` for each mention."""
        wholes: list[list[str]] = [[] for _ in self.events]
        for link in self.links:
            wholes[link.part].append(_id(link.whole))
        return [
            {"event": _id(event), "part_of": " ".join(wholes[event])} | _mention(found)
            for event, own in enumerate(self.events)
            for found in own
        ]

    def lines(self) -> list[str]:
        """The outline as text, with an event's further mentions under it."""
        lines = []
        for depth, event, link in self.outline():
            for number, found in enumerate(self.events[event]):
                lead = "  =" if number else _id(event)
                chance = f"  part {link.probability:.2f}" if link and not number else ""
                words = " ".join(found.mention.text.split())
                lines.append(f"{'    ' * depth}{lead} {words}  ({found.article}){chance}")
        return lines


def _id(event: int) -> str:
    return f"E{event + 1}"


def _mention(found: Found) -> dict[str, Any]:
    mention = found.mention
    place = {"article": found.article, "mention": mention.id, "start": mention.start}
    return place | {"end": mention.end, "text": mention.text, "sentence": found.span.context}
