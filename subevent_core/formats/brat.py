"""brat's standoff format: a text file, and an `.ann` file of the same name beside it."""

import re
from dataclasses import replace
from itertools import combinations
from urllib.parse import quote, unquote

from subevent_core import limits
from subevent_core.document import Document, Mention, Relation
from subevent_core.errors import InputError
from subevent_core.formats.annotation import closure, labels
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
_SPAN = re.compile(r"(T\S*)\t\S+ (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
_EVENT = re.compile(r"(E\S*)\t[^\s:]+:(\S+).*")
_RELATION = re.compile(r"(R\S*)\t(\S+) ([^\s:]+):(\S+) ([^\s:]+):(\S+)\s*")
_SAME = re.compile(r"\*\t(\S+)((?: \S+){2,})\s*")
_NOTE = re.compile(r"#\S*\tAnnotatorNotes (\S+)\t(?:id=(\S*)|probability=(\d(?:\.\d+)?(?:e-\d+)?))")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%\ud800-\udfff]|^\.|^~|[. ]$')


def parse(text: str, annotations: str, id: str) -> Document:
    """The document. If the file has brat events (E lines), only their triggers are mentions."""
    spans: dict[str, Mention] = {}
    triggers: dict[str, str] = {}
    links: list[tuple[str, Relation]] = []
    names: dict[str, str] = {}
    probabilities: dict[str, float] = {}
    for number, line in enumerate(encoding.LINE_END.split(annotations), 1):
        with encoding.located(f"line {number}"):
            if found := _SPAN.fullmatch(line):
                if found[1] in spans:
                    raise InputError(f"{found[1]} is used twice. Give each span its own id.")
                spans[found[1]] = _mention(text, *found.groups())
            elif found := _EVENT.fullmatch(line):
                triggers[found[1]] = found[2]
            elif found := _RELATION.fullmatch(line):
                ends = (found[6], found[4]) if found[3] == "Arg2" else (found[4], found[6])
                links.append((found[1], Relation(*ends, labels.label(found[2]))))
            elif found := _SAME.fullmatch(line):
                label, members = labels.label(found[1].replace("Equiv", "COREF")), found[2].split()
                count = len(links) + len(members) ** 2 // 2
                limits.check("the document", count, closure.MAX_RELATIONS, "relations")
                links += [("", Relation(a, b, label)) for a, b in combinations(members, 2)]
            elif (found := _NOTE.fullmatch(line)) and found[3]:
                probabilities[found[1]] = min(float(found[3]), 1.0)
            elif found:
                names[found[1]] = unquote(found[2])
            elif line.strip() and not re.match(r"[#AMN]\S*\t", line):
                raise InputError("this is not a brat annotation. Correct it or remove it.")

    def name(id: str) -> str:
        return names.get(span := triggers.get(id, id), span)

    if missing := set(triggers.values()) - spans.keys():
        raise InputError(f"an event has the trigger {min(missing)}, which is not listed. Add it.")
    kept = set(triggers.values()) or spans.keys()
    return Document(unquote(id), text).annotated(
        [replace(span, id=name(key)) for key, span in spans.items() if key in kept],
        [
            Relation(name(r.source), name(r.target), r.label, probabilities.get(key))
            for key, r in links
        ],
    )


def write(document: Document) -> dict[str, bytes]:
    """A document's two files by name. Mention ids and probabilities go into brat's notes."""
    stem = _UNSAFE.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", document.id) or "%"
    limits.check(f"the id {stem[:20]}...", len(stem.encode()), 200, "bytes")
    lines, notes, ids = [], [], {}
    for number, mention in enumerate(document.mentions, 1):
        ids[mention.id] = id = f"T{number}"
        # brat has no span across a line end, only one in several parts.
        parts = list(re.finditer(r"[^\r\n]+", mention.text))
        offsets = ";".join(f"{mention.start + p.start()} {mention.start + p.end()}" for p in parts)
        lines.append(f"{id}\tEVENT {offsets}\t{' '.join(part[0] for part in parts)}")
        if mention.id != id:
            notes.append(f"{id}\tid={quote(mention.id)}")
    for number, r in enumerate(document.relations, 1):
        lines.append(f"R{number}\t{r.label} Arg1:{ids[r.source]} Arg2:{ids[r.target]}")
        if r.probability is not None:
            notes.append(f"R{number}\tprobability={abs(r.probability)}")
    lines += [f"#{number}\tAnnotatorNotes {note}" for number, note in enumerate(notes, 1)]
    marked = document.text.startswith("\ufeff")
    return {
        f"{stem}.txt": document.text.encode("utf-8-sig" if marked else "utf-8"),
        f"{stem}.ann": "".join(line + "\n" for line in lines).encode(),
    }


def _mention(text: str, id: str, offsets: str, listed: str) -> Mention:
    """A span in several parts becomes one from its first character to its last."""
    parts = [[int(offset) for offset in part.split()] for part in offsets.split(";")]
    found = " ".join(text[start:end] for start, end in parts)
    if found.split() != listed.split() or max(end for _, end in parts) > len(text):
        hint = " Offsets count a CRLF as two characters." if "\r\n" in text else ""
        raise InputError(
            f"{id} has offsets {offsets[:40]}, where the text has {found[:40]!r}, "
            f"not {listed[:40]!r}. Correct them.{hint}"
        )
    start, end = min(start for start, _ in parts), max(end for _, end in parts)
    return Mention(id, start, end, text[start:end])
