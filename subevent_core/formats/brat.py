"""brat's standoff format: a text file, and an `.ann` file of the same name beside it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from urllib.parse import quote, unquote

from subevent_core import limits
from subevent_core.document import (
    CHILD_PARENT,
    COREF,
    PARENT_CHILD,
    SUBEVENT_LABELS,
    Document,
    Mention,
    Relation,
)
from subevent_core.errors import InputError
from subevent_core.formats.annotation import closure, labels, notes, offsets
from subevent_core.formats.io import encoding

#: Lets brat show and edit what `write` gives.
CONFIGURATION = (
    "[entities]\nEVENT\n\n[relations]\n"
    + "".join(
        f"{label}\tArg1:EVENT, Arg2:EVENT\n"
        for label in ("PARENT-CHILD", "CHILD-PARENT", "COREF", "NOREL")
    )
    + "\n[events]\n\n[attributes]\n"
)
_SPAN = re.compile(r"(T\S*)\s+\S+\s+(\d{1,9} \d{1,9}(?:; ?\d{1,9} \d{1,9})*)\s(.*)")
_EVENT = re.compile(r"(E\S*)\s+[^\s:]+:(\S+)(.*)")
_ARGUMENT = re.compile(r"\s([^\s:]+):(\S+)")
_RELATION = re.compile(r"(R\S*)\s+(\S+)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)\s*(?:\t.*)?")
_SAME = re.compile(r"\*\s+(\S+)((?: \S+)+)\s*(?:\t.*)?")
_NOTE = re.compile(r"#\S*\tAnnotatorNotes (\S+)\t(id|probability|language|note)=(.*)")
_PROBABILITY = re.compile(r"\d(?:\.\d+)?(?:e-\d+)?")
#: Roles that say what their filler is, and roles that only say which argument comes first.
_PARENT = re.compile(r"(?:parent|super|whole|main|container)(?:event)?\d*")
_CHILD = re.compile(r"(?:child|sub|part)(?:event)?s?\d*")
_FIRST = re.compile(r"\D*1|source|src|from|head|governor")
_SECOND = re.compile(r"\D*2|target|tgt|to|tail|dependent")
_READABLE = " ,:;()'\""
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%\ud800-\udfff]|^\.|^~|[. ]$')


@dataclass(frozen=True)
class _Link:
    """A link of any type between two spans or events. `label` is None unless it is one of ours."""

    id: str
    type: str
    source: str
    target: str
    label: str | None


@dataclass
class _Annotations:
    """The lines of an `.ann` file by kind. Spans have their line, offsets and listed text."""

    spans: dict[str, tuple[int, str, str]] = field(default_factory=dict)
    triggers: dict[str, str] = field(default_factory=dict)
    links: list[_Link] = field(default_factory=list)
    own: list[tuple[str, str, str]] = field(default_factory=list)

    def add(self, number: int, line: str) -> None:
        if found := _SPAN.fullmatch(line):
            if found[1] in self.spans:
                raise InputError(f"{found[1]} is used twice. Give each span its own id.")
            self.spans[found[1]] = number, found[2], found[3]
        elif found := _EVENT.fullmatch(line):
            self.triggers[found[1]] = found[2]
            for role, filler in _ARGUMENT.findall(found[3]):
                self.links.append(_Link("", role, found[1], filler, _role_label(role)))
        elif found := _RELATION.fullmatch(line):
            self.links.append(_relation(*found.groups()))
        elif found := _SAME.fullmatch(line):
            label, members = labels.known(found[1].replace("Equiv", COREF)), found[2].split()
            count = len(self.links) + len(members) ** 2 // 2
            limits.check("the document", count, closure.MAX_RELATIONS, "relations")
            self.links += [_Link("", found[1], a, b, label) for a, b in combinations(members, 2)]
        elif found := _NOTE.fullmatch(line):
            self.own.append((found[2], found[1], unquote(found[3])))
        elif line and not re.match(r"#|[AMN]\S*\t", line):
            raise InputError("this is not a brat annotation. Correct it or remove it.")

    def values(self, key: str) -> dict[str, str]:
        """What `write` noted under `key`, by the id of the span or relation."""
        return {id: value for kind, id, value in self.own if kind == key}


def parse(text: str, annotations: str, id: str, *, marked: bool = False) -> Document:
    """The document. If the file has brat events (E lines), only their triggers are mentions.

    Args:
        marked: The text's file starts with a byte-order mark, which brat counts.
    """
    found = _Annotations()
    for number, line in enumerate(encoding.LINE_END.split(annotations), 1):
        with encoding.located(f"line {number}"):
            found.add(number, line.lstrip())
    if missing := set(found.triggers.values()) - found.spans.keys():
        raise InputError(f"an event has the trigger {min(missing)}, which is not listed. Add it.")
    kept = {id: found.spans[id] for id in found.triggers.values()} or found.spans
    mentions, remark = _mentions(text, kept, marked)
    names = found.values("id")
    mentions = {key: replace(m, id=names.get(key, key)) for key, m in mentions.items()}
    relations, others = _relations(found, mentions)
    document = Document(
        unquote(id),
        text,
        next(iter(found.values("language").values()), None),
        notes=tuple(value for kind, _, value in found.own if kind == "note"),
    )
    return notes.added(document.annotated(mentions.values(), relations), remark, others)


def write(document: Document) -> dict[str, bytes]:
    """A document's two files by name. What brat has no place for goes into its notes."""
    stem = _UNSAFE.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", document.id) or "%"
    limits.check(f"the id {stem[:20]}...", len(stem.encode()), 200, "bytes")
    lines, own, ids = [], [], {}
    for number, mention in enumerate(document.mentions, 1):
        ids[mention.id] = id = f"T{number}"
        # brat has no span across a line end, only one in several parts.
        parts = list(re.finditer(r"[^\r\n]+", mention.text))
        places = ";".join(f"{mention.start + p.start()} {mention.start + p.end()}" for p in parts)
        lines.append(f"{id}\tEVENT {places}\t{' '.join(part[0] for part in parts)}")
        if mention.id != id:
            own.append(f"{id}\tid={quote(mention.id)}")
    for number, r in enumerate(document.relations, 1):
        lines.append(f"R{number}\t{r.label} Arg1:{ids[r.source]} Arg2:{ids[r.target]}")
        if r.probability is not None:
            own.append(f"R{number}\tprobability={abs(r.probability)}")
    if document.mentions:  # A note needs a span to hang from.
        about = [("language", document.language), *(("note", note) for note in document.notes)]
        own += [f"T1\t{key}={quote(value, _READABLE)}" for key, value in about if value is not None]
    lines += [f"#{number}\tAnnotatorNotes {note}" for number, note in enumerate(own, 1)]
    marked = document.text.startswith("\ufeff")
    return {
        f"{stem}.txt": document.text.encode("utf-8-sig" if marked else "utf-8"),
        f"{stem}.ann": "".join(line + "\n" for line in lines).encode(),
    }


def _role_label(role: str) -> str | None:
    """The label from an event to its argument in this role."""
    name = labels.letters(role)
    by_filler = PARENT_CHILD if _CHILD.fullmatch(name) else _PARENT.fullmatch(name) and CHILD_PARENT
    return labels.known(name.rstrip("0123456789")) or by_filler


def _relation(id: str, type: str, role: str, source: str, other_role: str, target: str) -> _Link:
    label = labels.known(type)
    subevent = label in SUBEVENT_LABELS or "subevent" in labels.letters(type)
    roles = labels.letters(role), labels.letters(other_role)
    for (a, b), ends in ((roles, (source, target)), (roles[::-1], (target, source))):
        if subevent and _PARENT.fullmatch(a) and _CHILD.fullmatch(b):
            return _Link(id, type, *ends, PARENT_CHILD)
        if label and _FIRST.fullmatch(a) and _SECOND.fullmatch(b):
            return _Link(id, type, *ends, label)
    if subevent:
        raise InputError(
            f"{type[:40]} with the roles {role[:40]} and {other_role[:40]} does not say which "
            "event is the parent. Name the roles Parent and Child, or use the type PARENT-CHILD "
            "with Arg1 and Arg2."
        )
    return _Link(id, type, source, target, label)


def _relations(found: _Annotations, mentions: dict[str, Mention]) -> tuple[list[Relation], str]:
    """Our links between two mentions, and a remark that counts the others."""
    relations, others = [], Counter[str]()
    noted = found.values("probability")
    for link in found.links:
        a, b = ends = [found.triggers.get(id, id) for id in (link.source, link.target)]
        if link.label and (unknown := set(ends) - found.spans.keys()):
            raise InputError(
                f"a {link.type} link names {min(unknown)}, which is not listed. Add it."
            )
        if link.label and a != b and a in mentions and b in mentions:
            value = noted.get(link.id, "")
            probability = min(float(value), 1.0) if _PROBABILITY.fullmatch(value) else None
            relations.append(Relation(mentions[a].id, mentions[b].id, link.label, probability))
        else:
            others[link.type.rstrip("0123456789")] += 1
    counts = ", ".join(f"{count:,} {type[:40]}" for type, count in others.most_common())
    remark = f"links that are no subevent or coreference of two events were passed over: {counts}."
    return labels.one_way(relations), remark if others else ""


def _mentions(
    text: str, spans: dict[str, tuple[int, str, str]], marked: bool
) -> tuple[dict[str, Mention], str]:
    """A span in several parts becomes one from its first character to its last."""
    parts = {id: list(_parts(given, listed)) for id, (_, given, listed) in spans.items()}
    placed, remark = offsets.placed(text, [p for own in parts.values() for p in own], marked=marked)
    mentions, rest = {}, iter(placed)
    for id, (number, given, listed) in spans.items():
        own = list(islice(rest, len(parts[id])))
        start, end = min(start for start, _ in own), max(end for _, end in own)
        found = " ".join(text[start:end] for start, end in own)
        if found.split() != listed.split() or end > len(text):
            raise InputError(
                f"line {number}: {id} has offsets {given[:40]}, where the text has "
                f"{found[:40]!r}, not {listed[:40]!r}. Correct them."
            )
        mentions[id] = Mention(id, start, end, text[start:end])
    return mentions, remark


def _parts(given: str, listed: str) -> Iterator[offsets.Listed]:
    """Each part of a span with its share of the listed text, in which a space stands between."""
    parts = [[int(offset) for offset in part.split()] for part in given.split(";")]
    for start, end in parts[:-1]:
        yield start, end, listed[: end - start]
        listed = listed[end - start + 1 :]
    yield parts[-1][0], parts[-1][1], listed
