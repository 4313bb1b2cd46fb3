import io
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subevent_core import formats
from subevent_core.analysis import exchange, metrics
from subevent_core.analysis.exchange import Analysis
from subevent_core.analysis.run import corrected, published
from subevent_core.analysis.sessions import Annotations, Note, Session
from subevent_core.analysis.slices import Slice
from subevent_core.analysis.store import Store
from subevent_core.document import COREF, LABELS, NOREL, PARENT_CHILD
from subevent_core.errors import InputError
from subevent_core.figures.errors.report import report
from subevent_core.formats import pairs
from subevent_core.formats.io import tables
from subevent_core.scoring import scores
from tests.analysis.made_up import corpus, document, scored, table_run
from tests.analysis.test_metrics import TYPES

AWKWARD = "=1+1'); DROP TABLE notes; -- <img src=x onerror=alert(1)> ../طوفان"
#: Writes notes and acknowledges each, then stops within a write that has reached the file.
WRITER = """
import sys
from subevent_core.analysis.sessions import Session
from subevent_core.analysis.store import Store
(session,) = Session.all(Store())
for number in range(int(sys.argv[1])):
    session.add_note(0, f"{sys.argv[1]}-{number}")
    print(f"{sys.argv[1]}-{number}", flush=True)
with session.store.transaction() as database:
    database.execute("PRAGMA cache_size = 1")
    database.execute("UPDATE notes SET text = hex(zeroblob(50000))")
    print("writing", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def session():
    store = Store()
    saved = store.save(scored(*corpus(0, protocol="hieve")), "run")
    return Session.create(store, saved.id, Annotations("mine"))


def fill(session):
    session.tag(1, AWKWARD)
    session.add_note(1, AWKWARD)
    session.add_note(None, "on the whole")
    session.correct(2, COREF)
    session.save_slice(AWKWARD, Slice({"language": ("Dutch",)}, AWKWARD))
    session.remember({"tab": "Notes"})


def rewritten(content, name, change):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(output := io.BytesIO(), "w") as new,
    ):
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return output.getvalue()


def test_changes_are_stored_and_can_be_taken_back(session):
    fill(session)
    held = Session.all(Store())[0].read()
    assert (held.tags, held.corrections, held.pairs()) == ({1: [AWKWARD]}, {2: COREF}, [1, 2])
    session.untag(1, AWKWARD)
    session.correct(2, None)
    session.delete_slice(AWKWARD)
    for note in held.notes:
        session.delete_note(note.id)
    assert session.read() == Annotations("mine", {"tab": "Notes"})


@pytest.mark.parametrize(("written", "killed_after"), [(5, "writing"), (5000, "5000-20")])
def test_no_acknowledged_note_is_lost_when_the_writer_is_killed(session, written, killed_after):
    command, acknowledged = [sys.executable, "-c", WRITER, str(written)], []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as writer:
        for line in writer.stdout:
            acknowledged.append(line.strip())
            if acknowledged[-1] == killed_after:
                writer.kill()
    assert killed_after in acknowledged
    stored = {note.text for note in Session.all(Store())[0].read().notes}
    assert set(acknowledged) - {"writing"} <= stored


def test_two_tabs_lose_nothing(session):
    def work(name):
        (own,) = Session.all(Store())
        for number in range(15):
            own.add_note(0, f"{name}{number}")
            own.tag(0, f"{name}{number}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "ab"))
    held = session.read()
    assert len({note.text for note in held.notes}) == len(held.tags[0]) == 30


@pytest.mark.parametrize("harm", ["newer", "foreign", "garbage", "cut", "scribbled"])
def test_a_damaged_or_newer_database_is_refused_and_left_alone(session, harm):
    path, content = session.store.path, session.store.path.read_bytes()
    pragmas = {"newer": "user_version = 99", "foreign": "application_id = 7"}
    if harm in pragmas:
        with closing(sqlite3.connect(path)) as database:
            database.execute(f"PRAGMA {pragmas[harm]}")
    else:
        scribbled = content[:4096] + b"\xff" * 4096 + content[8192:]
        path.write_bytes({"garbage": b"notes" * 99, "cut": content[:6000]}.get(harm, scribbled))
    before = path.read_bytes()
    with pytest.raises(InputError, match="Upgrade" if harm == "newer" else "is damaged"):
        Store()
    assert path.read_bytes() == before


def test_a_damaged_run_is_refused_and_left_alone(session):
    file = session.store.file(session.run)
    file.write_bytes(cut := file.read_bytes()[:-200])
    with pytest.raises(InputError, match="is damaged"):
        session.store.load("run")
    assert file.read_bytes() == cut


def test_an_export_is_imported_whole(session, tmp_path):
    fill(session)
    content, elsewhere = Analysis.find(session.store, "mine").exported(), Store(tmp_path / "other")
    first, second = (Analysis.read(content, "s.zip").add_to(elsewhere) for _ in range(2))
    assert first.read() == session.read()
    assert (first.run, second.name) == (session.run, "mine (2)")
    assert elsewhere.load("run").pairs.equals(session.store.load("run").pairs)


@pytest.mark.parametrize(
    ("entry", "change", "message"),
    [
        ("version.json", lambda _: b'{"format": 2}', "Upgrade"),
        ("session.json", lambda text: text.replace(b'"2":"COREF"', b'"9999":"COREF"'), "damaged"),
        ("session.json", lambda text: text.replace(b"COREF", b"OTHER"), "damaged"),
        ("about.json", lambda text: text.replace(b',"d4"', b""), "damaged"),
        ("pairs.parquet", lambda content: content[:100], "damaged"),
    ],
)
def test_a_bad_export_is_refused(session, entry, change, message):
    fill(session)
    with pytest.raises(InputError, match=message):
        Analysis.read(
            rewritten(Analysis.find(session.store, "mine").exported(), entry, change), "s"
        )


def test_a_flipped_byte_is_refused_or_harmless(session):
    fill(session)
    analysis = Analysis.find(session.store, "mine")
    content = analysis.exported()
    for place in [*range(0, len(content), 211), *range(len(content) - 400, len(content), 7)]:
        with suppress(InputError):
            read = Analysis.read(
                content[:place] + bytes([content[place] ^ 255]) + content[place + 1 :], "s"
            )
            assert read.session == analysis.session
            assert read.run.pairs.equals(analysis.run.pairs)


def test_saving_a_name_again_keeps_the_old_run_for_its_session(session):
    store = session.store
    assert store.save(table_run(0), "run").id == store.find("run").id != session.run
    assert store.load(session.run).documents
    with pytest.raises(InputError, match='session "mine" uses'):
        store.delete(session.run)
    session.delete()
    store.delete(session.run)
    assert len(store.runs()) == 1
    with pytest.raises(InputError, match="was deleted"):
        session.add_note(0, "late")


@given(st.integers(0, 999), st.dictionaries(st.integers(0, 4), st.sampled_from(LABELS)))
def test_the_corrected_corpus_scores_as_the_corrected_run(seed, corrections):
    gold, predicted = corpus(seed, protocol="hieve", own_mentions=True)
    run = scored(gold, predicted)
    content = exchange.corrected_corpus(run, Annotations(corrections=corrections))
    read = formats.read_bytes(content, "corrected.jsonl")
    expected = scores.relation_score(zip(read, predicted, strict=True), "hieve").f1
    assert metrics.micro(published(corrected(run, corrections)))["f1"] == pytest.approx(expected)
    assert corrections or read == gold
    assert run.pairs.equals(scored(gold, predicted).pairs)


def test_the_corrected_table_is_a_table_of_pairs():
    run = table_run(0, 3, TYPES, gold="NONE")
    content = exchange.corrected_corpus(run, Annotations(corrections={1: "IDENTITY"}))
    assert [p.label for p in pairs.read_bytes(content, "c.csv")] == ["NONE", "IDENTITY", "NONE"]


def test_the_users_text_stays_text_in_csv_and_the_report():
    gold = replace(document("d", [AWKWARD, "b"], [(0, 1, PARENT_CHILD)]), id=AWKWARD, topic=AWKWARD)
    run = scored([gold], [gold.annotated(gold.mentions)])
    notes = Annotations(
        AWKWARD,
        {},
        {0: [AWKWARD]},
        [Note(1, 0, AWKWARD, "")],
        {0: NOREL},
        {AWKWARD: Slice(search=AWKWARD)},
    )
    html = report(run, AWKWARD, notes)
    assert "<img" not in html
    assert html.count("&lt;img") >= 7
    content = exchange.pairs_csv(run, np.array([0]), notes)
    assert b",=1" not in content
    (row,) = tables.read_bytes(content, "pairs.csv", ["notes"])
    assert (row["notes"], row["outcome"], row["corrected"]) == (AWKWARD, "False negative", NOREL)
