"""The events of a collection of articles, and which are part of which."""

from collections import Counter
from dataclasses import astuple, dataclass, replace
from typing import Any

from subevent_core import limits
from subevent_core.coreference.data import Excerpt, spans_of
from subevent_core.document import Document, Mention
from subevent_core.events.graph import Entry, EventGraph
from subevent_core.formats.io import tables
from subevent_core.formats.listing import printable
from subevent_core.mentions.descriptions import Description, best, describe
from subevent_core.subevents.hierarchy import Hierarchy

FORMAT = 1
COLUMNS = (
    *("event", "part_of", "article", "mention", "start", "end", "text", "sentence"),
    *("description", "status", "story"),
)
#: The most that one collection may hold. Each article is also within the limits of one text.
LIMITS = {"articles": 3_000, "characters": 5_000_000, "mentions": 100_000}


def check_size(name: str, **counts: int) -> None:
    """Refuse a collection that is over one of `LIMITS`."""
    for unit, count in counts.items():
        limits.check(name, count, LIMITS[unit], unit)


@dataclass(frozen=True, slots=True, kw_only=True)
class Found(Mention):
    """A mention with its article's id, its description, and its sentence in `span.context`."""

    article: str
    span: Excerpt
    description: Description


@dataclass(frozen=True)
class ArticleGraph(EventGraph[Found]):
    """The event graph of several articles. Output names its events E1, ... and stories S1, ...

    Attributes:
        events: The mentions of each event, from any of the articles of one story.
        links: The likeliest first. They make no cycle.
        stories: The story of each of `articles`, numbered from 0 in order of first article.
        notes: What a reader should know, such as which articles have no events.
    """

    articles: tuple[str, ...]
    stories: tuple[int, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: Document) -> "ArticleGraph":
        """The graph of one parsed article with its relations, as Predict shows it."""
        hierarchy = Hierarchy.of(result)
        found = {
            mention: Found(*astuple(mention), article=result.id, span=span, description=description)
            for mention, span, description in zip(
                result.mentions, spans_of(result), describe(result), strict=True
            )
        }
        events = tuple(tuple(found[mention] for mention in event) for event in hierarchy.events)
        return cls(
            events,
            tuple(sorted(hierarchy.links + hierarchy.implied, key=lambda link: -link.strength)),
            (result.id,),
            (0,),
            result.notes,
            descriptions=tuple(best(m.description for m in event) for event in events),
        )

    def by_story(self) -> list[list[str]]:
        """The articles of each story."""
        found: list[list[str]] = [[] for _ in set(self.stories)]
        for article, story in zip(self.articles, self.stories, strict=True):
            found[story].append(article)
        return found

    def event_stories(self) -> list[int]:
        """The story of each event."""
        story = dict(zip(self.articles, self.stories, strict=True))
        return [story[mentions[0].article] for mentions in self.events]

    def outlines(self) -> list[list[Entry]]:
        """The part of the outline that each story has."""
        found: list[list[Entry]] = [[] for _ in set(self.stories)]
        stories = self.event_stories()
        for entry in self.outline():
            found[stories[entry[1]]].append(entry)
        return found

    def outline(self) -> list[Entry]:
        """Each event once, under its likeliest whole, story by story.

        In a story, the events that most articles mention come first, then those with most parts.
        """
        tree = replace(self, links=self.links[::-1]).direct().thinned(every_whole=False)
        parts, sizes = {k.part for k in tree.links}, Counter(k.whole for k in tree.links)
        stories = self.event_stories()

        def place(event: int) -> tuple[int, ...]:
            articles = {found.article for found in self.events[event]}
            return stories[event], -len(articles), -sizes[event], -len(self.events[event])

        roots = [event for event in range(len(self.events)) if event not in parts]
        return list(tree.walk(sorted(roots, key=place)))

    def record(self) -> dict[str, Any]:
        """The graph for JSON."""
        events = [
            {"id": _id(event), "story": _story_id(story)}
            | _described(self.descriptions[event])
            | {"mentions": [_mention(found) for found in self.events[event]]}
            for event, story in enumerate(self.event_stories())
        ]
        links = [
            {"whole": _id(k.whole), "part": _id(k.part), "probability": k.probability}
            for k in self.links
        ]
        stories = [{"id": _story_id(n), "articles": own} for n, own in enumerate(self.by_story())]
        known = {"articles": list(self.articles), "stories": stories, "events": events}
        return {"format": FORMAT} | known | {"links": links, "notes": list(self.notes)}

    def rows(self) -> list[dict[str, Any]]:
        """A row with `COLUMNS` for each mention."""
        wholes: list[list[str]] = [[] for _ in self.events]
        for link in self.links:
            wholes[link.part].append(_id(link.whole))
        return [
            {"event": _id(event), "part_of": " ".join(wholes[event])}
            | _mention(found)
            | {"story": _story_id(story)}
            for event, story in enumerate(self.event_stories())
            for found in self.events[event]
        ]

    def csv(self) -> bytes:
        """`rows` as a file to download."""
        return tables.to_bytes(self.rows(), COLUMNS)

    def lines(self) -> list[str]:
        """The outline as text, with an event's further mentions under it."""
        lines = []
        for story, (names, entries) in enumerate(
            zip(self.by_story(), self.outlines(), strict=True)
        ):
            lines += [""] * bool(story) + [f"{_story_id(story)}: {printable(', '.join(names))}"]
            for depth, event, link in entries:
                for number, found in enumerate(self.events[event]):
                    lead = "  =" if number else _id(event)
                    chance = f"  part {link.strength:.2f}" if link and not number else ""
                    said = f"{printable(str(found.description))}  ({printable(found.article)})"
                    lines.append(f"{'    ' * depth}{lead} {said}{chance}")
        return lines


def _id(event: int) -> str:
    return f"E{event + 1}"


def _story_id(story: int) -> str:
    return f"S{story + 1}"


def _described(description: Description) -> dict[str, Any]:
    return {"description": description.text, "status": description.status}


def _mention(found: Found) -> dict[str, Any]:
    place = {"article": found.article, "mention": found.id, "start": found.start, "end": found.end}
    words = {"text": found.text, "sentence": found.span.context}
    return place | words | _described(found.description)
