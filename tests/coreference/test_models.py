import json

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from subevent_core.analysis.store import Store
from subevent_core.cli import main
from subevent_core.coreference import dutch
from subevent_core.coreference.models.outcome import Outcome, best_temperature, calibration_error
from subevent_core.coreference.resolver import Resolver
from subevent_core.encoder.tuning import Backbone
from subevent_core.errors import InputError, ModelError
from subevent_core.formats import pairs as pair_tables
from subevent_core.nn import models
from subevent_core.training import recipe
from subevent_core.training.coreference.train import CoreferenceRecipe
from subevent_core.training.experiments import results
from subevent_core.training.tasks import train

QUICK = ["precision=float32", "schedule.encoder_rate=0.01", "schedule.learning_rate=0.01"]


def run(*arguments, **options):
    return CliRunner().invoke(main, ["corefer", *map(str, arguments)], **options)


@pytest.mark.parametrize("path", sorted(recipe.RECIPES.glob("coreference*.toml")), ids=str)
def test_every_recipe_is_valid(path):
    assert recipe.check(recipe.read(path.stem), CoreferenceRecipe).task == "coreference"


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("svm", ["model.setup=pipeline"]),
        ("bertje", []),
        ("robbert", ["model.setup=pipeline", "model.top_layers=2", "model.context=true"]),
        ("xlmr", ["model.setup=type", "model.top_layers=2", "model.rank=4"]),
        ("pairs", ["strangers=0"]),
    ],
)
def test_a_model_learns_from_a_table_and_loads_again(name, settings, table, tiny):
    encoders = [f"model.encoder={tiny}", f'model.encoders={{"{tiny}"=[2]}}']
    longer = ["schedule.epochs=20", "schedule.patience=20", "batch_size=8", f"train={table}"]
    trained = train(f"coreference-{name}", [*QUICK, *encoders, *longer, *settings])
    assert trained.score == 100
    model = Resolver(trained.output)
    rows = [
        r
        for r in pair_tables.read(table)
        if r.label != "NONE" or "model.setup=type" not in settings
    ]
    right = [old.label == new.label for old, new in zip(rows, model.label(rows), strict=True)]
    assert np.mean(right) > 0.7
    if any(setting.startswith("model.top_layers") for setting in settings):
        assert not any("embeddings" in key for key in model.model.state_dict())


@pytest.mark.parametrize("kind", ["vote", "weighted"])
def test_an_ensemble_holds_its_members(kind, table, tiny, tmp_path):
    given = [*QUICK, f"train={table}", f"model.encoder={tiny}", "model.top_layers=1"]
    members = [
        train(f"coreference-{name}", [*given, f"output={tmp_path / str(n)}"]).output
        for n, name in enumerate(["svm", "svm", "xlmr"])
    ]
    names = f"members={','.join(map(str, members))}"
    trained = train("coreference-ensemble", [*given, names, f"model.kind={kind}"])
    for member in members:
        (member / "coreference.safetensors").unlink()
    assert Resolver(trained.output).compare("de race", "deel van de race").whole == "a"


def test_the_experiments_write_their_results(table, tiny):
    given = [*QUICK, f"train={table}", f'encoders={{a="{tiny}"}}', "schedule.epochs=1"]
    train("coreference-table", [*given, f'model.encoders={{"{tiny}"=[2]}}'])
    train("coreference-sweeps", given)
    found = {path.stem: results.load(path) for path in results.files()}
    rows = {row.name: row for row in found["coreference-models"].rows}
    assert rows["SVM"].values["Joint"] == rows["Weighted 3"].values["Joint"] == (100,)
    assert rows["BERTje"].values == {}
    assert [row.x for row in found["coreference-warmup"].rows if row.name == "a"] == [*range(1, 7)]


def test_remembering_the_frozen_layers_changes_nothing(tiny):
    backbone = Backbone(str(tiny), top_layers=1).eval()
    texts = ["de storm", "deel van de brand", "race"], ["iets anders", "de top", "de reis"]
    plain, backbone.memory = backbone(*texts), {}
    assert torch.allclose(backbone(*texts), plain, atol=1e-5)
    assert len(backbone.memory) == 3


def test_a_table_without_none_suggests_the_type_set_up(table):
    table.write_text("".join(line for line in table.open() if "NONE" not in line))
    with pytest.raises(InputError, match=r"no NONE pairs.*model\.setup=type"):
        train("coreference-svm", [f"train={table}"])


def test_a_temperature_calibrates_probabilities_and_keeps_the_labels():
    generator = np.random.default_rng(0)
    true = Outcome.likeliest(generator.dirichlet([0.5] * 4, 4000))
    gold = np.array([generator.choice(4, p=row) for row in true.probabilities])
    too_sure = true.tempered(0.5)
    assert too_sure.probabilities.sum(1) == pytest.approx(1)
    assert (too_sure.three_way.argmax(1) == true.labels).all()
    assert best_temperature(too_sure, gold) == pytest.approx(2, abs=0.15)
    assert calibration_error(true, gold) < 3 < 10 < calibration_error(too_sure, gold)


def test_a_damaged_model_is_refused(tmp_path):
    (tmp_path / "coreference.safetensors").write_bytes(
        models.head_file("dutch", "coreference").read_bytes()[:5000]
    )
    with pytest.raises(ModelError, match="cannot be read"):
        Resolver(tmp_path)


def test_the_shipped_model_mirrors_a_swapped_pair(resolver):
    topic = dutch.stories("dev")[0].topic
    there, back = (
        resolver.model.predict(topic.spans, p) for p in (topic.pairs, topic.pairs[:, ::-1])
    )
    assert there.probabilities == pytest.approx(back.probabilities[:, [0, 2, 1, 3]], abs=1e-4)


def test_the_shipped_model_gets_plain_cases(resolver):
    assert resolver.compare("de aardbeving in Chili", "de aardbeving in Chili").label == "IDENTITY"
    assert resolver.compare("de lawine in Davos", "de grote lawine in Davos").label == "IDENTITY"
    assert resolver.compare("de bruiloft", "De rente is verlaagd").label == "NONE"
    assert resolver.compare("De spits scoorde een doelpunt", "de voetbalwedstrijd").whole == "b"


def test_the_command_labels_a_table_in_order_and_saves_a_run(table):
    result = run(table, "--format", "json", "--save", "mine")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["mention_b"] for line in lines] == [
        row.mention_b for row in pair_tables.read(table)
    ]
    assert all((line["whole"] is None) == (line["label"] != "PART-WHOLE") for line in lines)
    saved = Store().load("mine")
    assert [saved.scheme.labels[n] for n in saved["predicted"]] == [x["label"] for x in lines]


def test_bad_input_is_one_line_and_status_2(resolver):
    result = run("-", input="mention_a,mention_b,label\na,b,partof\n")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "row 2" in result.stderr
    with pytest.raises(InputError, match="over the limit"):
        resolver.compare("a" * (pair_tables.MAX_MENTION_CHARACTERS + 1), "b")
