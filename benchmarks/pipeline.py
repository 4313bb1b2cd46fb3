"""Text to relations, against one plain pass of the encoder and two ways of working pair by pair."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median

import torch
from transformers import AutoModel, AutoTokenizer

import subevent_core
from benchmarks.reference import Reference
from subevent_core.encoder.hub import fetch
from subevent_core.encoder.pool import select
from subevent_core.formats import corpora
from subevent_core.lens import Lens
from subevent_core.subevents.decoding import decode
from subevent_core.subevents.pairs import all_pairs
from subevent_core.subevents.scoring import PairScorer
from subevent_core.syntax.words import with_words

ENCODER = "FacebookAI/xlm-roberta-base"
#: B is timed on this many pairs of each text, and scaled to all of its pairs.
SAMPLE_B = 40


def report(words: int, skip: int = 0) -> str:
    """English articles end to end, cut after `words` words."""
    texts = [document.text for document in corpora.load("articles:en")][skip:]
    tokens = cycle("\n\n".join(texts).split(" "))
    return " ".join(next(tokens) for _ in range(words))


def inputs() -> dict[str, list[str]]:
    """The texts of each size."""
    found = {
        "30 words": [report(30, skip) for skip in range(10)],
        "400 words": [report(400, skip) for skip in range(10, 25, 3)],
        "2,000 words": [report(2000, 30)],
        "20,000 words": [report(20_000, 40)],
    }
    if corpora.installed("hieve"):
        found["HiEve test articles"] = [document.text for document in corpora.load("hieve:test")]
    return found


class Clock:
    """Seconds by name."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, name: str, scale: float = 1) -> Iterator[None]:
        start = time.perf_counter()
        yield
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        self.seconds[name] += (time.perf_counter() - start) * scale


def plain_pass(device: torch.device) -> Callable[[str], None]:
    """A: all twelve layers in float32, over windows of 512 pieces."""
    tokenizer = AutoTokenizer.from_pretrained(fetch(ENCODER))
    model = AutoModel.from_pretrained(fetch(ENCODER), dtype=torch.float32).to(device).eval()

    def run(text: str) -> None:
        ids = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        for start in range(0, len(ids), 510):
            window = [tokenizer.cls_token_id, *ids[start : start + 510], tokenizer.sep_token_id]
            model(torch.tensor([window], device=device))

    return run


def stages(lens: Lens, text: str, clock: Clock) -> PairScorer:
    """The steps of `Lens.predict`, one at a time."""
    point = lens.head.config.points["all-pairs"]
    with clock("words"):
        document = with_words(subevent_core.Document("text", text))
    with clock("encoder"):
        vectors = lens.encoders.encode(document.words, lens.layers)
    with clock("parser"):
        document = lens.parser.parse(document, select(vectors, lens.parser.config.encoders))
    with clock("triggers"):
        document = lens.detector.detect(document, select(vectors, lens.detector.config.encoders))
    with clock("pairs"):
        own = select(vectors, lens.head.config.encoders)
        scorer = PairScorer(lens.head, document, own, point.output)
        first_pass = partial(select, vectors, lens.shortlist.config.encoders)
        scores, _ = scorer.score(pairs := lens.shortlist.pairs(document, first_pass))
    with clock("decoding"):
        decode(pairs, point.probabilities(scores), point)
    return scorer


def pair_by_pair(scorer: PairScorer, encode: Callable[[], None], clock: Clock) -> None:
    """The pair stage of B, and C's further passes of the encoder."""
    pairs = all_pairs(len(scorer.document.mentions)).tolist()
    reference = Reference(scorer)
    sample = Random(0).sample(pairs, min(SAMPLE_B, len(pairs)))
    with clock("B pairs", len(pairs) / max(len(sample), 1)):
        for pair in sample:
            reference.scores(*pair)
    with clock("C passes", len(pairs)):
        encode()


@torch.no_grad()
def tables() -> list[list[dict[str, str]]]:
    """The ratios, then the stages, as rows of cells."""
    lens = subevent_core.load()
    plain = plain_pass(lens.device)
    plain(report(400, 200))
    lens.predict(report(400, 200))
    ratios, steps = [], []
    for name, texts in inputs().items():
        clock = Clock()
        for text in texts:
            with clock("A"):
                plain(text)
            with clock("D"):
                lens.predict(text)
            scorer = stages(lens, text, clock)
            # For a long text, C would encode only the window around each pair.
            pair_by_pair(scorer, partial(plain, " ".join(text.split(" ")[:400])), clock)
        s = {key: value / len(texts) for key, value in clock.seconds.items()}
        b = s["A"] + s["words"] + s["parser"] + s["triggers"] + s["B pairs"]
        c = b + s["C passes"]
        ratios.append(
            {"Text": name, "A, s": f"{s['A']:.3f}", "D, s": f"{s['D']:.3f}"}
            | {"D / A": f"{s['D'] / s['A']:.2f}"}
            | {"B / D": f"{b / s['D']:.1f}", "C / D": f"{c / s['D']:.0f}"}
        )
        order = ("words", "encoder", "parser", "triggers", "pairs", "decoding")
        steps.append({"Text": name} | {f"{key}, ms": f"{1000 * s[key]:.0f}" for key in order})
    return [ratios, steps, [cold_start()]]


def timed(*arguments: str) -> float:
    """The seconds that a new Python process takes with these arguments."""
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
    return time.perf_counter() - start


def cold_start() -> dict[str, str]:
    """`subevent predict` on one sentence beside `import torch`: the medians of five turns each."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.txt")).write_text("During the storm, waves flooded the harbour.")
        commands = ("-c", "import torch"), ("-m", "subevent_core", "predict", str(path))
        turns = [[timed(*command) for command in commands] for _ in range(5)]
    bare, ours = map(median, zip(*turns, strict=True))
    return {
        "import torch, s": f"{bare:.2f}",
        "One sentence, s": f"{ours:.2f}",
        "Ratio": f"{ours / bare:.2f}",
    }
