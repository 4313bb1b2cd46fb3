"""What release 0.1 stored still opens, and what its manual names still imports.

That release wrote the files in `data/release-0.1`. Never write them again with later code.
"""

import shutil
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from subevent_core import Document, Mention, Word, formats
from subevent_core.analysis import metrics
from subevent_core.analysis.cases import own
from subevent_core.analysis.exchange import Analysis
from subevent_core.analysis.store import Store
from subevent_core.cli import main
from subevent_core.coreference.resolver import Resolver
from subevent_core.mentions.detector import TriggerDetector
from subevent_core.subevents.model import RelationHead
from subevent_core.subevents.scoring import PairScorer
from subevent_core.training.experiments import results
from tests.analysis.made_up import scored

STORED = Path(__file__).with_name("data") / "release-0.1"
MANUAL = {
    "": "load Document Mention Relation Word InputError ModelError",
    ".analysis.agreement": "pairwise",
    ".analysis.audit": "audit",
    ".analysis.comparison": "compare",
    ".analysis.corpus": "statistics",
    ".analysis.cosine": "cosines breakdown",
    ".analysis.curves": "precision_recall calibration",
    ".analysis.evaluation": "evaluate Gold.load",
    ".analysis.exchange": "Analysis",
    ".analysis.finder": "worst_slices",
    ".analysis.metrics": "score_table confusion",
    ".analysis.pair_table": "run_from_table",
    ".analysis.run": "Scheme",
    ".analysis.sessions": "Session",
    ".analysis.slices": "Slice.rows breakdown",
    ".analysis.store": "Store.save",
    ".analysis.what_if": "Changes ask",
    ".coreference.resolver": "Resolver.compare Resolver.label Resolver.graph Resolver.embedder",
    ".figures.alignment_charts": "influence_chart convergence_chart",
    ".figures.alignment_view": "AlignmentView",
    ".figures.dependency_graph": "dependency_graph",
    ".figures.transport_heatmap": "transport_heatmap",
    ".formats": "read read_bytes read_uploads",
    ".formats.corpora": "load",
    ".formats.predictions": "read",
    ".formats.writers": "write",
    ".subevents.hierarchy": "Hierarchy.of Hierarchy.outline",
    ".training.tasks": "train",
}


def documents():
    return [list(formats.read(STORED / f"{name}.jsonl")) for name in ("gold", "predictions")]


@pytest.fixture
def old_home(home):
    return shutil.copytree(STORED / "home", home)


@pytest.mark.parametrize("module", MANUAL)
def test_what_the_manual_named_is_still_there(module):
    for name in MANUAL[module].split():
        assert resolve_name(f"subevent_core{module}:{name}")


def test_the_commands_are_still_there():
    for (
        name
    ) in "app compare corefer data evaluate explain parse predict report train trankit".split():
        assert main.get_command(None, name)


def test_documents_open():
    gold, predicted = documents()
    assert {document.protocol for document in gold} == {"hieve"}
    assert [len(document.relations) for document in predicted] == [7, 1, 4, 2]
    assert all(r.probability for document in predicted for r in document.relations)


@pytest.mark.parametrize("name", ["review", str(STORED / "session.zip")], ids=["store", "export"])
def test_a_session_opens_whole_with_its_run(old_home, name):
    found = Analysis.find(Store(), name)
    assert (found.run_name, len(found.run)) == ("first run", 22)
    assert metrics.confusion(found.run).equals(metrics.confusion(scored(*documents())))
    session = found.session
    assert (session.tags, session.corrections) == ({0: ["odd"]}, {2: "COREF"})
    assert [(note.pair, note.text) for note in session.notes] == [(1, "Looks wrong.")]
    assert session.view == {"tab": "Pairs"}
    assert 0 < len(session.slices["Dutch"].rows(found.run)) < len(found.run)


def test_a_case_and_a_result_open(old_home):
    [case], problems = own.stored()
    assert (case.title, case.expected, case.note) == ("A case", "PARENT-CHILD", "Mine.")
    assert (case.text[slice(*case.source)], problems) == ("rescue", [])
    [row] = results.load(old_home / "results" / "mine.json").rows
    assert (row.values, row.paper) == ({"F1": (50, 52)}, {"F1": 60})


@pytest.mark.parametrize("version", "12")
def test_a_relation_head_gives_the_scores_that_it_gave(version, tmp_path):
    with safe_open(STORED / "relations-2.safetensors", "pt") as file:
        save_file(file.get_tensors(), tmp_path / "head", file.metadata() | {"format": version})
    text = "Storms flooded towns today"
    words = tuple(
        Word(word, text.index(word), text.index(word) + len(word), 0, None if n == 1 else 1, "dep")
        for n, word in enumerate(text.split())
    )
    mentions = [Mention("a", 0, 6, "Storms"), Mention("b", 7, 14, "flooded")]
    document = Document("d", text, "en", words).annotated(mentions)
    vectors = torch.arange(32.0).sin().view(4, 8)
    scorer = PairScorer(RelationHead.load(tmp_path / "head"), document, vectors, "main")
    [scores], _ = scorer.score(np.array([[0, 1]]))
    assert scores == pytest.approx([-0.00038, 0.12154, -0.08283, 0.33478], abs=1e-4)


def test_a_trigger_head_and_a_coreference_model_open(tmp_path):
    assert TriggerDetector.load(STORED / "triggers-2.safetensors").config.hidden == 8
    shutil.copy(STORED / "coreference-2.safetensors", tmp_path / "coreference.safetensors")
    assert Resolver(tmp_path).compare("de brand", "het vuur").probability > 0
