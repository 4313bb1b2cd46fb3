"""A result's hierarchy as an outline for the terminal."""

from subevent_core.document import Document, Mention
from subevent_core.events.graph import Entry
from subevent_core.formats.listing import printable
from subevent_core.normalise import whole
from subevent_core.subevents.hierarchy import Hierarchy


def outline(document: Document) -> str:
    """Each event under the wholes that hold it, then the other events and the notes.

    A number is the probability that an event is part of the one above it.
    """
    hierarchy = Hierarchy.of(document)
    entries = hierarchy.connected()
    lines, seen = [_heading(document, hierarchy)], set[int]()
    for (_, event, link), branch in zip(entries, _branches(entries), strict=True):
        mentions = hierarchy.events[event]
        line = (
            f"{_name(mentions[0])}, as above" if event in seen else " = ".join(map(_name, mentions))
        )
        if hierarchy.descriptions and event not in seen:
            line += f": {printable(str(hierarchy.descriptions[event]))}"
        if link and link.probability is not None:
            line += f"  {link.probability:.2f}"
        lines.append(branch + line)
        seen.add(event)
    if any(depth > 1 for depth, _, _ in entries):
        lines.append("Implied: an event is also part of those further up its branch.")
    alone = (event[0] for number, event in enumerate(hierarchy.events) if number not in seen)
    if names := list(map(_name, alone)):
        lines.append(f"In no relation: {', '.join(names)}")
    lines += [printable(f"Note: {note}") for note in document.notes]
    return "\n  ".join(lines) + "\n\n"


def _heading(document: Document, hierarchy: Hierarchy) -> str:
    language = f" ({document.language})" if document.language else ""
    counts = {"event": len(hierarchy.events), "direct link": len(hierarchy.links)}
    said = (f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items())
    return printable(f"{document.id}{language}: {', '.join(said)}")


def _name(mention: Mention) -> str:
    return printable(f"{whole(mention.text)} ({mention.id})")


def _branches(entries: list[Entry]) -> list[str]:
    """What stands before each entry. From the end, it is known at which depths more will follow."""
    found, follows = [], set[int]()
    for depth, _, _ in reversed(entries):
        trunks = "".join("│  " if level in follows else "   " for level in range(1, depth))
        found.append(trunks + ("├─ " if depth in follows else "└─ ") if depth else "")
        follows = {level for level in follows if level < depth} | {depth}
    return found[::-1]
