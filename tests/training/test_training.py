"""Training end to end, on a made-up corpus and a tiny encoder built on the spot."""

import errno
import io
import itertools
import json
import random
import re
import shutil
import subprocess
import sys
from contextlib import redirect_stderr
from types import SimpleNamespace

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers.models import WordLevel
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

import subevent_core
from subevent_core import InputError, formats
from subevent_core.cli import main
from subevent_core.formats.corpora import load
from subevent_core.nn import models
from subevent_core.scoring.scores import relation_score
from subevent_core.training import fingerprint, loop, output, recipe, tasks
from subevent_core.training.checkpoints import Run
from subevent_core.training.experiments import results
from subevent_core.training.relations.recipe import RelationRecipe
from subevent_core.training.relations.task import RelationTask

WHOLES, PARTS, OTHERS = ["war", "storm", "match"], ["fell", "burned", "scored"], ["spoke", "wrote"]
#: An average precision well above chance, which is 17: of a document's 12 ordered pairs, 2 link.
LEARNED = 60


def tsvx(rng):
    events = [rng.choice(WHOLES), *rng.sample(PARTS, 2), rng.choice(OTHERS)]
    rng.shuffle(events)
    text = " ".join(f"Then it {event} ." for event in events)
    lines = [f"Text\t{text}"]
    lines += [f"Event\t{n}\t{e}\tOccurrence\t{text.index(e)}" for n, e in enumerate(events)]
    for a, whole in enumerate(events):
        for b, part in enumerate(events):
            if whole in WHOLES and part in PARTS:
                lines.append(f"Relation\t{a}\t{b}\tSuperSub\ttrue\t{whole}\t{part}")
    return "\n".join(lines)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A folder with train/, dev/ and encoder/, and a parser that reads that encoder."""
    root, rng = tmp_path_factory.mktemp("world"), random.Random(0)
    for split, size in (("train", 16), ("dev", 6)):
        (root / split).mkdir()
        for number in range(size):
            (root / split / f"{split}{number}.tsvx").write_text(tsvx(rng))
    words = ["[UNK]", "[CLS]", "[SEP]", "Then", "it", ".", *WHOLES, *PARTS, *OTHERS]
    tokenizer = Tokenizer(WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    special = {"unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(root / "encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=2, **sizes)
    BertModel(config).save_pretrained(root / "encoder")
    rows = "1\tThen\t_\t_\t_\t_\t3\tadvmod\t_\t_\n2\tit\t_\t_\t_\t_\t3\tnsubj\t_\t_\n"
    rows += "3\t{}\t_\t_\t_\t_\t0\troot\t_\t_\n4\t.\t_\t_\t_\t_\t3\tpunct\t_\t_\n\n"
    (root / "trees.conllu").write_text("".join(map(rows.format, (WHOLES + PARTS + OTHERS) * 3)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBEVENT_HOME", str(root / "home"))
        small = [f"output={root / 'base'}", encoders(root), "model.hidden=16", "batch_words=16"]
        small += ["schedule.epochs=8", "schedule.learning_rate=0.01", "model.dropout=0.1"]
        trees = [f"{split}={root / 'trees.conllu'}" for split in ("train", "dev")]
        assert tasks.train("parser", [*small, *trees]).score == 100
        assert tasks.train("triggers", [*small, *splits(root)]).score == 100
    return root


def encoders(root):
    return f"model.encoders={{'{root / 'encoder'}'=[2]}}"


def splits(root):
    return [f"train={root / 'train'}", f"dev={root / 'dev'}"]


def small(root, *more):
    settings = [*splits(root), encoders(root), f"base={root / 'base'}", "precision=float32"]
    settings += ["model.hidden=8", "model.pair_hidden=16", "model.members=1", "batch_words=1"]
    settings += ["model.dropout=0", "model.input_dropout=0", "norel_share=1"]
    return [*settings, "repeat={}", "schedule.epochs=5", "schedule.learning_rate=0.01", *more]


def weights(folder):
    return torch.cat([t.flatten() for t in load_file(folder / "relations.safetensors").values()])


@pytest.mark.parametrize(
    "setting", ["tuning=frozen", "tuning=adapters", "tuning=full", "model.learned_cost=true"]
)
@pytest.mark.parametrize("attention", ["model.attention=false", "model.attention=true"])
def test_a_trained_model_can_be_moved_and_predicts_what_it_learned(
    world, tmp_path, setting, attention
):
    shutil.copytree(world / "base", tmp_path / "model")
    tasks.train("subevents", small(world, setting, attention, f"output={tmp_path / 'model'}"))
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    lens = subevent_core.load(moved, precision="float32")
    paired = [(gold, lens.predict(gold.text)) for gold in formats.read(world / "dev")]
    assert relation_score(paired).f1 > 90
    before, after = (
        load_file(folder / "model.safetensors")["encoder.layer.0.output.dense.weight"]
        for folder in (world / "encoder", moved / "relations-encoder-0")
    )
    assert torch.equal(before, after) == (setting not in ("tuning=adapters", "tuning=full"))


def test_a_head_with_attention_follows_edits_and_explains_what_it_predicts(world, tmp_path):
    shutil.copytree(world / "base", tmp_path / "model")
    tasks.train("subevents", small(world, "schedule.epochs=1", f"output={tmp_path / 'model'}"))
    used, fresh = (subevent_core.load(tmp_path / "model", precision="float32") for _ in range(2))
    assert used.head.config.attention
    whole = used.predict("Then it war . Then it fell . Then it spoke . Then it burned .")
    edited = whole.without_mention(whole.mentions[0].id)
    relations = used.predict(edited, include_norel=True).relations
    assert len(relations) == 3
    assert relations == fresh.predict(edited, include_norel=True).relations
    for relation in relations:
        found = used.explain(edited, relation.source, relation.target)
        assert found.probability == pytest.approx(relation.probability, abs=1e-4)


def test_full_tuning_moves_the_encoder_at_a_rate_of_its_own(world, tmp_path):
    tasks.train("subevents", small(world, "tuning=full", "schedule.epochs=1", f"output={tmp_path}"))
    before, after = (
        load_file(folder / "model.safetensors")["encoder.layer.0.output.dense.weight"]
        for folder in (world / "encoder", tmp_path / "relations-encoder-0")
    )
    assert 0 < (after - before).abs().max() < 16 * 1e-4


def test_ic_is_split_by_file_name_and_closed(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBEVENT_DATA", str(tmp_path))
    (tmp_path / "ic").mkdir()
    lines = ["Text\ta b c d", *(f"Event\t{e}\t{e}\tX\t{2 * n}" for n, e in enumerate("abcd"))]
    lines += [f"Relation\t{r}" for r in ("a\tb\tSuperSub", "b\tc\tSuperSub", "a\td\tCoref")]
    for number in range(10):
        (tmp_path / "ic" / f"{number}.tsvx").write_text(
            "\n".join([*lines, "Relation\ta\tc\tNoRel"])
        )
    ids = ["".join(d.id for d in load(f"ic:{split}")) for split in ("train", "dev", "test")]
    assert ids == ["012345", "67", "89"]
    assert {r.source + r.target: r.label for r in next(load("ic:dev")).relations} == {
        **dict.fromkeys(["ab", "ac", "bc"], "PARENT-CHILD"),
        **dict.fromkeys(["bd", "cd"], "CHILD-PARENT"),
        "ad": "COREF",
    }


def test_the_papers_recipe_learns_from_files_like_ic(world, tmp_path, monkeypatch):
    shutil.copytree(world / "train", tmp_path / "ic")
    monkeypatch.setenv("SUBEVENT_DATA", str(tmp_path))
    settings = [encoders(world), f"base={world / 'base'}", "schedule.epochs=8"]
    settings += ["schedule.learning_rate=0.003", "schedule.patience=8", "model.hidden=32"]
    result = CliRunner().invoke(main, ["train", "paper-ic", *settings, "model.pair_hidden=32"])
    assert result.exit_code == 0, result.output
    assert float(re.search(r"average precision ([\d.]+)", result.output)[1]) > LEARNED
    assert "paper-ic" in models.available()


def test_training_again_keeps_the_earlier_model(world, home, monkeypatch):
    outputs = [tasks.train("subevents", small(world, "schedule.epochs=1")).output for _ in range(2)]
    assert [output.name for output in outputs] == ["subevents", "subevents-2"]
    monkeypatch.chdir(home)
    outputs[0].rename("fast")
    assert models.folder("./fast").resolve() == (home / "fast").resolve()
    assert models.folder("fast") == models.SHIPPED / "fast"


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(world, tmp_path, monkeypatch, capsys):
    settings = small(world, "schedule.checkpoint_seconds=0", "schedule.ensemble_warmup=4")
    settings.append("schedule.distil_steps=2")
    tasks.train("subevents", [*settings, f"output={tmp_path / 'whole'}"])
    learn = loop._Run.learn

    def dying(run, batches, done):
        if done > 0.5:
            raise KeyboardInterrupt
        learn(run, batches, done)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop._Run, "learn", dying)
        tasks.train("subevents", [*settings, f"output={tmp_path / 'broken'}"])
    tasks.train("subevents", [*settings, f"output={tmp_path / 'broken'}"])
    assert "Resuming in epoch 3" in capsys.readouterr().err
    assert torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "broken"))
    assert not list((tmp_path / "broken").glob("checkpoint*"))


def killed(settings, monkeypatch, **options):
    """Train until the second epoch."""
    learn = loop._Run.learn

    def dying(run, batches, done):
        if run.epoch:
            raise KeyboardInterrupt
        learn(run, batches, done)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop._Run, "learn", dying)
        tasks.train("subevents", settings, **options)


def reverse_links(folder):
    """Change every label, and neither a file's name nor its size."""
    for file in folder.iterdir():
        file.write_text(file.read_text().replace("SuperSub", "SubSuper"))


def f1_on(model, folder):
    lens = subevent_core.load(model, precision="float32")
    return relation_score([(gold, lens.predict(gold)) for gold in formats.read(folder)]).f1


@pytest.fixture(scope="module")
def learned(world):
    """A model of the made-up corpus, and beside it that corpus with every link reversed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUBEVENT_HOME", str(world / "home"))
        shutil.copytree(world / "base", world / "learned")
        tasks.train("subevents", small(world, f"output={world / 'learned'}"))
    for split in ("train", "dev"):
        reverse_links(shutil.copytree(world / split, world / f"reversed-{split}"))
    return world / "learned"


def test_a_student_follows_its_teacher_against_the_labels(world, learned, tmp_path):
    shutil.copytree(world / "base", tmp_path / "model")
    taught = [f"train={world / 'reversed-train'}", f"teacher={learned}", "teacher_weight=0.9"]
    tasks.train("subevents", small(world, *taught, f"output={tmp_path / 'model'}"))
    assert f1_on(tmp_path / "model", world / "dev") > 90


def test_a_model_adapts_to_new_labels_and_holds_out_its_own_dev(world, learned, capsys):
    settings = [f"train={world / 'reversed-train'}", f"start={learned}", "precision=float32"]
    settings += ["schedule.learning_rate=0.1", "batch_words=1"]
    adapted = tasks.train("subevents", settings).output
    shown = capsys.readouterr().out
    before, after = map(float, re.search(r"links +([\d.]+) +([\d.]+)", shown).groups())
    assert "3 dev documents" in shown
    assert before < 10 < 80 < after
    assert f1_on(adapted, world / "reversed-dev") > 80
    assert {"parser", "triggers"} < {file.stem for file in adapted.glob("*.safetensors")}


def test_training_closes_links_that_were_only_drawn_directly(world, tmp_path):
    mentions = [{"id": n, "start": 2 * n, "end": 2 * n + 1} for n in range(3)]
    relations = [{"source": n, "target": n + 1, "label": "PARENT-CHILD"} for n in range(2)]
    record = {"text": "a b c", "mentions": mentions, "relations": relations}
    (tmp_path / "drawn.jsonl").write_text(json.dumps(record))
    [document] = tasks.checked("subevents", small(world)).parsed(str(tmp_path / "drawn.jsonl"))
    assert [r.label for r in document.relations] == ["PARENT-CHILD"] * 3


def test_cross_validation_scores_each_fold(world, capsys):
    assert (
        tasks.train("cross-validation", small(world, "folds=2", "schedule.epochs=8")).score
        > LEARNED
    )
    assert capsys.readouterr().out.count("all-pairs F1") == 2


def test_minimal_pairs_teach_the_cost_and_the_label(world, learned, tmp_path, monkeypatch):
    lines = [
        f"before ## {{Then||wrote}} it [{whole}:1] . Then it [{part}:2] . ## 1>2 ## -"
        for whole, part in itertools.product(WHOLES, PARTS)
    ]
    (tmp_path / "minimal").mkdir()
    (tmp_path / "real.jsonl").touch()
    for split, times in (("train", 30), ("dev", 1)):
        (tmp_path / "minimal" / f"{split}-en.txt").write_text("\n".join(lines * times))
    for module in ("minimal", "real"):
        monkeypatch.setattr(f"subevent_core.formats.corpora.{module}.FOLDER", tmp_path)
    settings = ["model.pruning.equations=learned", "model.oriented=true", "batch_words=100"]
    with pytest.raises(InputError, match="learns from minimal pairs"):
        tasks.train("subevents", small(world, *settings))
    shutil.copytree(world / "base", tmp_path / "model")
    settings += [f"train=minimal:train,{world / 'train'}", "dev=minimal:dev"]
    settings += [f"base={learned}", "hidden_words=100", f"output={tmp_path / 'model'}"]
    tasks.train("subevents", small(world, *settings))
    lens = subevent_core.load(tmp_path / "model", precision="float32")
    linked, apart = (lens.explain(d, "e1", "e2") for d in list(load("minimal:dev"))[:2])
    assert (linked.label, apart.label) == ("PARENT-CHILD", "NOREL")
    assert apart.roles[0] == "kept"
    assert lens.head.config.support


def test_a_killed_run_starts_afresh_on_corrected_data(world, tmp_path, monkeypatch, capsys):
    data = shutil.copytree(world / "train", tmp_path / "data")
    settings = small(world, f"train={data}", "schedule.epochs=2", "schedule.checkpoint_seconds=0")
    killed([*settings, f"output={tmp_path / 'broken'}"], monkeypatch)
    reverse_links(data)
    for name in "broken", "whole":
        tasks.train("subevents", [*settings, f"output={tmp_path / name}"])
    assert capsys.readouterr().err.count("Starting afresh") == 1
    assert torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "broken"))


def test_a_key_follows_the_base_model_the_encoder_and_the_code(world, tmp_path, monkeypatch):
    base, encoder = (shutil.copytree(world / n, tmp_path / n) for n in ("base", "encoder"))
    checked = tasks.checked("subevents", small(world, f"base={base}", encoders(tmp_path)))
    keys = [fingerprint.Contents().key(checked)]
    (base / "checkpoint-a-b.safetensors").write_text("under way")
    assert fingerprint.Contents().key(checked) == keys[0]
    for file in base / "parser.safetensors", encoder / "model.safetensors":
        file.write_bytes(file.read_bytes()[:-1] + b"x")
        keys.append(fingerprint.Contents().key(checked))
    monkeypatch.setattr(fingerprint, "_code", lambda: "another release")
    assert len({*keys, fingerprint.Contents().key(checked)}) == 4


def test_a_head_is_replaced_only_when_asked_and_never_if_it_is_read(world, tmp_path, monkeypatch):
    settings = small(world, "schedule.epochs=2", "schedule.checkpoint_seconds=0")
    settings.append(f"output={tmp_path}")
    tasks.train("subevents", settings)
    before = weights(tmp_path).clone()
    settings.append("seed=2")
    with pytest.raises(InputError, match="--overwrite"):
        tasks.train("subevents", settings)
    with pytest.raises(InputError, match="the input `teacher`"):
        tasks.train("subevents", [*settings, f"teacher={tmp_path}"], overwrite=True)
    killed(settings, monkeypatch, overwrite=True)
    assert torch.equal(weights(tmp_path), before)
    tasks.train("subevents", settings)  # It resumes, which needs no flag.
    assert not torch.equal(weights(tmp_path), before)


def test_runs_at_once_get_a_folder_each_and_resume_in_their_own(home):
    def claim(seed, *more):
        checked = tasks.checked("subevents", ["train=a", "dev=b", *more])
        return output.claimed(checked, "subevents", Run(seed), overwrite=True)

    with claim("one") as first, claim("two") as second:
        assert (first.name, second.name) == ("subevents", "subevents-2")
        with pytest.raises(InputError, match="another run"):
            claim("three", f"output={first}").__enter__()
        (second / "checkpoint-two-a.safetensors").touch()
    with claim("two") as again:
        assert again == second


def test_a_full_disk_does_not_cost_the_finished_model(world, tmp_path, monkeypatch):
    def full(*arguments, **options):
        raise shutil.Error([("from", "to", str(OSError(errno.ENOSPC, "No space left on device")))])

    settings = small(world, "schedule.epochs=1", f"output={tmp_path}")
    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"No space.*it resumes"):
        patch.setattr(shutil, "copytree", full)
        tasks.train("subevents", settings)
    monkeypatch.setattr(loop._Run, "learn", None)
    tasks.train("subevents", settings)
    assert [file.name for file in tmp_path.glob("*.safetensors")] == ["relations.safetensors"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_run_does_without_checkpoints_where_only_the_model_fits(world):
    import resource

    def train(room):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        settings = ["schedule.epochs=1", "schedule.checkpoint_seconds=0", "model.pair_hidden=64"]
        try:
            with redirect_stderr(io.StringIO()) as said:
                folder = tasks.train("subevents", small(world, *settings)).output
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
        return said.getvalue(), folder

    with pytest.raises(InputError, match=r"subevents: .*Free some space"):
        train(500)
    _, roomy = train(2**30)
    said, cramped = train(max(file.stat().st_size for file in roomy.rglob("*.*")) + 1000)
    assert said.count("Training goes on") == 1
    assert torch.equal(weights(cramped), weights(roomy))


def test_a_log_file_is_told_the_time_left(world, monkeypatch, capsys):
    clock = itertools.count(step=10)
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    tasks.train("subevents", small(world, "schedule.epochs=1", "schedule.checkpoint_seconds=1e9"))
    shown = re.findall(r"Training: (\d+)%, (\d+):(\d+) left", capsys.readouterr().err)
    assert len(shown) > 2
    for percent, minutes, seconds in (map(int, line) for line in shown):
        # Each of the 16 steps reads the clock twice.
        assert 60 * minutes + seconds == pytest.approx(16 * 20 * (1 - percent / 100), abs=3)


def test_two_processes_train_the_model_of_one(world, tmp_path):
    settings = small(world, "schedule.batches_per_step=2", "schedule.epochs=2")
    tasks.train("subevents", [*settings, f"output={tmp_path / 'one'}"])
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = ["-m", "subevent_core", "train", "subevents", *settings, f"output={tmp_path / 'two'}"]
    subprocess.run([*launch, *command], check=True, timeout=600)
    assert torch.allclose(weights(tmp_path / "one"), weights(tmp_path / "two"), atol=5e-3)


def test_running_out_of_memory_halves_the_batch(world, monkeypatch):
    forward = RelationTask.forward

    def cramped(task, model, batch):
        if len(batch) > 1:
            raise torch.OutOfMemoryError
        return forward(task, model, batch)

    monkeypatch.setattr(RelationTask, "forward", cramped)
    assert tasks.train("subevents", small(world)).score > 90


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("tuning", ["frozen", "adapters"])
def test_training_on_cuda_learns_as_on_the_cpu(world, tuning):
    settings = small(world, "device=cuda", "precision=auto", f"tuning={tuning}")
    assert tasks.train("subevents", settings).score > 90


def test_an_experiment_writes_a_result_with_a_value_for_each_seed(world, tmp_path, home):
    (tmp_path / "trial.toml").write_text(f"""
        task = "experiment"
        id = "trial"
        title = "Trial"
        method = "Made up."
        recipe = "subevents"
        seeds = [1, 2]
        settings = {json.dumps(small(world))}
        rows = [
            {{ name = "Full", shifts = true }},
            {{ name = "Path", settings = ["model.pruning.keep=path"] }},
        ]
        [[splits]]
        train = '{world / "train"}'
        dev = '{world / "dev"}'
        tests = {{ Toy = '{world / "dev"}' }}
    """)
    tasks.train(str(tmp_path / "trial.toml"))
    result = results.load(home / "results" / "trial.json")
    assert [row.name for row in result.rows] == ["Full", "Path"]
    assert all(len(row.values["Toy, all pairs"]) == 2 for row in result.rows)
    assert all(0 < shift <= 100 for shift in result.rows[0].values["Toy, shift by kept words"])
    assert min(result.rows[0].values["Toy, published"]) > 80


def test_an_experiment_chooses_encoders_and_keeps_its_scores_until_its_data_changes(
    world, tmp_path, home, capsys, monkeypatch
):
    for name in "ENGLISH_ENCODERS", "MULTILINGUAL_ENCODERS":
        monkeypatch.setattr(f"{RelationRecipe.__module__}.{name}", {str(world / "encoder"): (2,)})
    own = json.dumps(small(world, "model.encoders={}"))
    test = shutil.copytree(world / "dev", tmp_path / "test")
    split = f"{{train='{world / 'train'}', dev='{world / 'dev'}', tests={{Toy='{test}'}}}}"
    settings = ["recipe=subevents", f"settings={own}", f"splits=[{split}]"]

    def score():
        tasks.train("table5", [*settings, "seeds=[1]", "rows=[{name='Full'}]"])
        [row] = results.load(home / "results" / "table5.json").rows
        return row.values["Toy, all pairs"][0], "Kept from" in capsys.readouterr().err

    first, _ = score()
    assert score() == (first, True)
    reverse_links(test)
    assert score()[0] < 20 < first


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("schedule.epoch=3", "Did you mean `epochs`"),
        ("ouput=x", "Did you mean `output`"),
        ("schedule.epochs=0", "schedule.epochs"),
        ("seed", "key=value"),
        ("tuning=lora", "tuning"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(setting, message, home):
    with pytest.raises(InputError, match=message):
        tasks.train("subevents", ["train=missing", "dev=missing", setting])
    assert not home.exists()


@pytest.mark.parametrize("name", sorted(path.stem for path in recipe.RECIPES.glob("*.toml")))
def test_every_shipped_recipe_is_valid(name):
    own = recipe.read(name)
    checked = tasks.checked(name, [] if {"train", "splits"} & own.keys() else ["train=a", "dev=b"])
    assert checked.task == own["task"]
