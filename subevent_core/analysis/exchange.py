"""What leaves and enters the store: a whole session, pairs as CSV, the corrected corpus."""

import os
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from subevent_core.analysis.run import MEASURES, Run, corrected
from subevent_core.analysis.sessions import Annotations, Session
from subevent_core.analysis.slices.pair_rows import pair_rows
from subevent_core.analysis.store import Store, archive, checked_name
from subevent_core.document import Document, Mention, Relation
from subevent_core.formats import jsonl
from subevent_core.formats.io import encoding, kinds, tables

_ENTRY = "session.json"
_ENDS = ("source", "target", "mention_a", "mention_b", "context_a", "context_b")
_COLUMNS = (
    *("pair", "document", "language", "topic", *_ENDS, "gold", "predicted", "outcome"),
    *("confidence", *MEASURES, "corrected", "tags", "notes"),
)


class _Exported(msgspec.Struct):
    run_name: str
    session: Annotations


@dataclass(frozen=True)
class Analysis:
    """A run with the content of a session on it."""

    run: Run
    run_name: str
    session: Annotations

    @classmethod
    def find(cls, store: Store, name: str) -> "Analysis":
        """The session with this name, else the saved run, else the exported file.

        A session on an older run gives way to a run that has since been saved under its name.
        """
        runs = [saved.id for saved in store.runs() if name in (saved.name, saved.id)]
        for session in Session.all(store):
            if session.name == name and session.run not in runs[1:]:
                return cls(store.load(session.run), store.find(session.run).name, session.read())
        if not runs and Path(name).is_file():
            return cls.read(encoding.content(name), name)
        saved = store.find(name)
        return cls(store.load(saved.id), saved.name, Annotations(saved.name))

    @staticmethod
    def is_other_file(store: Store, name: str) -> bool:
        """Whether `name` is a file or folder, and nothing that `find` is for."""
        stored = {*(r.name for r in store.runs()), *(s.name for s in Session.all(store))}
        if name in stored or not os.path.exists(name):  # noqa: PTH110 - It may be too long a name.
            return False
        suffix = Path(name).suffix.lower()
        return suffix in kinds.WORKBOOKS or not (suffix == ".zip" or zipfile.is_zipfile(name))

    @classmethod
    def read(cls, content: bytes, name: str) -> "Analysis":
        """What `exported` wrote."""
        encoding.check_size(name, len(content))
        with archive.opened(content, name) as opened:
            run = archive.unpack(opened)
            exported = msgspec.json.decode(opened.read(_ENTRY), type=_Exported)
            session = exported.session
            inside = all(0 <= pair < len(run) for pair in session.pairs())
            if not inside or not set(session.corrections.values()) <= set(run.scheme.labels):
                raise ValueError("The session does not fit its run.")
        return cls(run, exported.run_name, session)

    def exported(self) -> bytes:
        """One file that holds it all, the gold texts included."""
        entry = msgspec.json.encode(_Exported(self.run_name, self.session))
        return archive.extended(archive.pack(self.run), {_ENTRY: entry})

    def add_to(self, store: Store) -> Session:
        """Import it as a new session. No stored session changes."""
        checked_name(self.session.name, "session")
        return Session.create(store, store.save(self.run, self.run_name).id, self.session)


def pairs_csv(run: Run, rows: np.ndarray, annotations: Annotations) -> bytes:
    """These pairs with their measures, tags and notes, safe to open in a spreadsheet."""
    notes = defaultdict(list)
    for note in annotations.notes:
        notes[note.pair].append(note.text)

    records = (
        {name: getattr(p, name, None) for name in _COLUMNS}
        | p.measures
        | dict(
            zip(_ENDS, (p.a.id, p.b.id, p.a.text, p.b.text, p.a.context, p.b.context), strict=True)
        )
        | {"pair": p.row, "corrected": annotations.corrections.get(p.row)}
        | {
            "tags": "; ".join(annotations.tags.get(p.row, ())),
            "notes": "\n".join(notes.get(p.row, ())),
        }
        for p in pair_rows(run, rows)
    )
    return tables.to_bytes(records, _COLUMNS)


def corrected_corpus(run: Run, annotations: Annotations) -> bytes:
    """The gold with the corrections: JSON Lines for documents, and CSV for a table of pairs."""
    run = corrected(run, annotations.corrections)
    if run.documents:
        return jsonl.write(gold_documents(run), words=True).encode()
    columns = (*_ENDS[2:], "label", "topic")
    cells = (
        (p.a.text, p.b.text, p.a.context, p.b.context, p.gold, p.topic)
        for p in pair_rows(run, np.arange(len(run)))
    )
    return tables.to_bytes((dict(zip(columns, row, strict=True)) for row in cells), columns)


def gold_documents(run: Run) -> list[Document]:
    """The run's gold. A detected mention that a correction lists is added to its document."""
    mentions = [list(document.mentions) for document in run.documents]
    relations: list[list[Relation]] = [[] for _ in run.documents]
    listed = np.flatnonzero(run["rows"] > 0)
    for pair, count in zip(pair_rows(run, listed), run["rows"][listed].tolist(), strict=True):
        if not (pair.a.in_gold and pair.b.in_gold) and pair.gold == run.scheme.none:
            continue
        ids = []
        for end in (pair.a, pair.b):
            ids.append(end.id if end.in_gold else f"added-{end.start}-{end.id}")
            mention = Mention(ids[-1], end.start, end.start + len(end.text), end.text)
            if not end.in_gold and mention not in mentions[pair.group]:
                mentions[pair.group].append(mention)
        relations[pair.group].append(Relation(ids[0], ids[1], pair.gold, rows=count))
    parts = zip(run.documents, mentions, relations, strict=True)
    return [document.annotated(named, links) for document, named, links in parts]
