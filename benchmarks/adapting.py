"""What ten documents teach `fast`:  python -m benchmarks.adapting

For each of two domains and three seeds, it adapts `fast` to ten documents, and scores it on thirty
others and on HiEve dev. It needs the corpora hieve, msubevent and texts.
"""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import subevent_core
from subevent_core.analysis.evaluation import evaluate
from subevent_core.analysis.evaluation.gold import Gold
from subevent_core.analysis.evaluation.summary import summary
from subevent_core.document import NOREL, SUBEVENT_LABELS, Document
from subevent_core.formats import corpora, jsonl
from subevent_core.training.tasks import train


def as_own(documents: Iterable[Document]) -> list[Document]:
    """Those with links, as a user's files: no corpus's rules, and no listed unrelated pairs."""
    linked = [d for d in documents if any(r.label in SUBEVENT_LABELS for r in d.relations)]
    own = [
        replace(d, protocol=None, relations=tuple(r for r in d.relations if r.label != NOREL))
        for d in linked
    ]
    return Random(0).sample(own, len(own))


def f1(model: str, *golds: Gold) -> list[float]:
    lens = subevent_core.load(model)
    return [round(summary(evaluate(gold, lens))["f1"], 1) for gold in golds]


def main() -> None:
    unseen = (d for split in ("dev", "test") for d in corpora.load(f"real:{split}"))
    domains = {
        "mSubEvent, English": as_own(corpora.load("msubevent:en:test")),
        "Wikipedia": as_own(d for d in unseen if d.topic == "wikipedia"),
    }
    for name, documents in domains.items():
        golds = Gold.of(documents[:30]), Gold.load("hieve:dev")
        print(f"{name}: F1 there and on HiEve dev. Shipped: {f1('fast', *golds)}", flush=True)
        for seed in (1, 2, 3):
            with TemporaryDirectory() as folder:
                file, model = Path(folder, "own.jsonl"), f"{folder}/model"
                file.write_text(jsonl.write(Random(seed).sample(documents[30:], 10)), "utf-8")
                start = time.perf_counter()
                train("subevents", [f"train={file}", "start=fast", f"output={model}"])
                took = time.perf_counter() - start
                print(f"Seed {seed}: {f1(model, *golds)}, trained in {took:.0f} s", flush=True)


if __name__ == "__main__":
    main()
