import io
import shutil
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from subevent_core import formats
from subevent_core.analysis.editing import Editor, begun, collecting
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.cli import main
from subevent_core.document import PARENT_CHILD, Document
from subevent_core.errors import InputError
from subevent_core.formats import corpora
from subevent_core.formats.store import collections
from subevent_core.formats.store.collections import Collection
from subevent_core.training.fingerprint import Contents
from tests.analysis.made_up import document
from tests.analysis.test_editing import MODEL, WAR, edited
from tests.test_release import STORED


@pytest.fixture
def stored():
    return collecting.save(Collection("my news"), begun(WAR), edited("link war truce"))


def change(stored, step):
    editor = edited(step, work=stored.work)
    stored.collection.change(stored, editor.work, editor.to_store())
    return stored.collection.get("war")


def test_undo_goes_back_step_by_step_to_before_the_first_correction(stored):
    first, stored = stored, change(stored, "link war vote")
    for expected in (first.work, begun(WAR)):
        stored.collection.undo(stored, Editor.of(stored.earlier, MODEL).to_store())
        stored = Collection.holding(WAR)
        assert stored.work == expected
    assert (stored.earlier, stored.result) == (None, WAR)


def test_only_the_last_steps_are_kept(stored, monkeypatch):
    monkeypatch.setattr(collections, "UNDO_STEPS", 1)
    stored = change(change(stored, "link war vote"), "link war march")
    stored.collection.undo(stored, WAR)
    assert stored.collection.get("war").earlier is None


def test_a_stale_tab_cannot_overwrite_a_correction(stored):
    newer = change(stored, "link war vote")
    with pytest.raises(InputError, match="not saved"):
        change(stored, "link war march")
    assert stored.collection.get("war") == newer


def test_a_collection_is_a_corpus(stored):
    collecting.add(
        stored.collection, [WAR, Document("war", "Another text."), Document("b", "More.")]
    )
    assert [d.id for d in corpora.load("collection:my news:all")] == ["war", "war (2)", "b"]
    assert "collection:my news" in corpora.available()
    assert Gold.load("collection:my news").documents[0].labelled_by == "model"
    with pytest.raises(InputError, match="no reviewed documents"):
        Gold.load("collection:my news:reviewed")
    change(stored, "review")
    [gold] = corpora.load("collection:my news:reviewed")
    assert (gold.labelled_by, {r.probability for r in gold.relations}) == (None, {None})
    with pytest.raises(InputError, match="Collections: my news"):
        Gold.load("collection:typo")


def test_exports_read_back(stored, tmp_path):
    def run(*arguments):
        done = CliRunner().invoke(main, ["collection", *map(str, arguments)])
        assert done.exit_code == 0, done.output
        return done

    gold = change(stored, "review").result
    run("export", "my news", "--output", tmp_path / "out.jsonl")
    assert "added: 1" in run("add", "copy", tmp_path / "out.jsonl").output
    assert Collection("copy").documents("reviewed") == [gold]
    assert run("list").output.split()[-4:] == ["news", "1", "0", "0"]
    archive = zipfile.ZipFile(io.BytesIO(run("export", "copy", "--format", "brat").stdout_bytes))
    [read] = formats.read_uploads({name: archive.read(name) for name in ("war.txt", "war.ann")})
    assert (read.mentions, read.relations) == (gold.mentions, gold.relations)


def test_renaming_keeps_the_documents_and_deleting_does_not(stored):
    Collection("taken").create()
    for name, reason in (("taken", "already"), ("a:b", "colons"), (" ", "a name")):
        with pytest.raises(InputError, match=reason):
            stored.collection.rename(name)
    renamed = stored.collection.rename("new name")
    assert renamed.get("war").work == stored.work
    renamed.delete()
    assert Collection.holding(WAR) is None


def test_the_least_sure_document_that_is_not_reviewed_comes_next(stored):
    def scores(document):
        chances = np.array([[sure := float(document.text), 1 - sure]])
        return SimpleNamespace(probabilities=chances, document=WAR)

    collection = change(stored, "review").collection
    collecting.add(collection, [Document(text, text) for text in ("0.9", "0.55", "0.7")])
    collecting.rate(collection, SimpleNamespace(model="m", scores=scores))
    assert collecting.least_sure(collection, "m") == "0.55"
    assert collecting.least_sure(collection, "m", but="0.55") == "0.7"
    assert collecting.least_sure(collection, "another model") is None


def test_the_store_of_the_first_release_gains_collections_and_keeps_every_row(home):
    def content():
        with closing(sqlite3.connect(home / "analysis" / "sessions.sqlite3")) as database:
            return set(database.iterdump()), database.execute("PRAGMA user_version").fetchone()

    shutil.copytree(STORED / "home", home)
    before, version = content()
    collecting.add(Collection("new"), [replace(WAR, id="kept")])
    after, migrated = content()
    assert (version, migrated) == ((1,), (2,))
    assert before < after
    assert [row.id for row in Collection("new").rows()] == ["kept"]


def test_a_changed_collection_is_other_data_to_a_training_run():
    keys = []
    for words in (["war", "battle"], ["trip", "walk"]):
        collecting.add(Collection("news"), [document(words[0], words, [(0, 1, PARENT_CHILD)])])
        keys += [Contents().note({"train": "collection:news:reviewed"}) for _ in range(2)]
    assert keys[0] == keys[1] != keys[2] == keys[3]


def test_the_command_exports_plain_csv_to_a_pipe_and_never_over_the_store():
    collecting.add(Collection("news"), [document("a", ["war", "battle"], [(0, 1, PARENT_CHILD)])])
    export = partial(CliRunner().invoke, main)
    command, store = ["collection", "export", "news"], str(Collection("news").database.path)
    assert "your saved work" in export([*command, "-o", store, "--overwrite"]).stderr
    assert export([*command, "--format", "csv"]).stdout_bytes.startswith(b"document,")
