"""The events of a collection of articles, and which are part of which."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from subevent_core.coreference.data import Excerpt
from subevent_core.document import Mention
from subevent_core.events.graph import Entry, EventGraph

FORMAT = 1
COLUMNS = ("event", "part_of", "article", "mention", "start", "end", "text", "sentence")


@dataclass(frozen=True, slots=True, kw_only=True)
class Found(Mention):
    """A mention with its article's id, and its sentence in `span.context`."""

    article: str
    span: Excerpt


@dataclass(frozen=True)
class ArticleGraph(EventGraph[Found]):
    """The event graph of several articles. Output names its events E1, E2, ...

    Attributes:
        events: The mentions of each event, from any of the articles.
        links: The likeliest first. They make no cycle.
        notes: What a reader should know, such as how many pairs were scored.
    """

    articles: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def name(self, event: int) -> str:
        """The words of the event's shortest mention."""
        return " ".join(min((f.text for f in self.events[event]), key=len).split())

    def outline(self) -> list[Entry]:
        """Each event once, under its likeliest direct whole.

        Events that have neither a link nor a second mention come last.
        """
        tree = replace(self, links=self.links[::-1]).direct().thinned(every_whole=False)
        parts, sizes = {k.part for k in tree.links}, Counter(k.whole for k in tree.links)
        roots = [event for event in range(len(self.events)) if event not in parts]
        return list(tree.walk(sorted(roots, key=lambda e: (-sizes[e], -len(self.events[e])))))

    def record(self) -> dict[str, Any]:
        """The graph for JSON."""
        events = [
            {"id": _id(event), "mentions": [_mention(found) for found in own]}
            for event, own in enumerate(self.events)
        ]
        links = [
            {"whole": _id(k.whole), "part": _id(k.part), "probability": k.probability}
            for k in self.links
        ]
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
                words = " ".join(found.text.split())
                lines.append(f"{'    ' * depth}{lead} {words}  ({found.article}){chance}")
        return lines


def _id(event: int) -> str:
    return f"E{event + 1}"


def _mention(found: Found) -> dict[str, Any]:
    place = {"article": found.article, "mention": found.id, "start": found.start}
    return place | {"end": found.end, "text": found.text, "sentence": found.span.context}
