"""Does a model's explanation name the words that decide? Two measures, with their baselines."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import comb
from pathlib import Path
from statistics import fmean, median

import numpy as np
from tqdm import tqdm

from subevent_core.document import LABELS, SUBEVENT_LABELS, Document
from subevent_core.errors import InputError
from subevent_core.formats import corpora
from subevent_core.lens import Lens
from subevent_core.subevents.alignment import IN_GRAPH, Alignment
from subevent_core.training.experiments import results
from subevent_core.training.experiments.results import Result, Row
from subevent_core.training.relations.contrasts import cue_words

_TOP = 3
#: The most links from one article, so that a few long ones do not make the sample.
_PER_ARTICLE = 5
_KEPT, _BEST = "Kept by transport", "Best single words"


def cues(lens: Lens, corpus: str = "behaviour:test", *, sample: int = 100) -> Result:
    """How often the evidence and the kept words hold a cue, on a sample of minimal pairs."""
    pairs = corpora.minimal_pairs(corpus)
    if not pairs:
        raise InputError(f"{corpus} holds no minimal pairs. Use behaviour:test or behaviour:dev.")
    pairs = random.Random(0).sample(pairs, min(sample, len(pairs)))
    found: dict[str, list[dict[str, float]]] = {"All kinds": []}
    for pair in tqdm(sorted(pairs, key=lambda pair: pair.kind), unit="pair", disable=None):
        versions = [lens.prepare(version) for version in pair.versions]
        for own, other in (versions, versions[::-1]):
            alignment = lens.explain(own, pair.source, pair.target)
            if cue := cue_words(own, other) - set(alignment.words_with("event")):
                shares = _found(lens.with_evidence(alignment), cue)
                for name in ("All kinds", pair.kind):
                    found.setdefault(name, []).append(shares)
    rows = [
        Row(
            name=f"{name} ({len(own)})",
            values={key: (round(100 * fmean(one[key] for one in own), 1),) for key in own[0]},
        )
        for name, own in found.items()
        if own
    ]
    return Result(
        id=f"explanations-cues-{_name(lens)}",
        title=f"Explanations: does {_name(lens)} point at the words that decide?",
        method=(
            f"{len(pairs)} minimal pairs of {corpus}, which is model-labelled. A version's cue is "
            "the words that the other version lacks, and brackets count the versions that have "
            f"one. Figures are percentages of those: a cue word lies in one of the top {_TOP} "
            "spans of evidence, is kept by transport, or is in the graph for any reason, such as "
            "lying on the path. Chance takes as many of the same spans or candidates at random."
        ),
        command=f"subevent explain {corpus} --measure cues --sample {sample} --model {_name(lens)}",
        hardware=results.hardware(lens.device),
        rows=tuple(rows),
        row_label="Kind of cue",
    )


def hiding(lens: Lens, corpus: str = "real:test", *, sample: int = 300, best: int = 20) -> Result:
    """The probability that predicted links lose when their kept words are hidden from the encoder.

    Args:
        best: On this many of the links, also hide each candidate alone, to find the best words.
    """
    links, shares = _links(lens, corpora.load(corpus), sample)
    if not links:
        raise InputError(f"{corpus}: the model predicts no link that has kept words.")
    singles: dict[tuple[str, int, int], dict[int, float]] = {}
    for id in tqdm(dict.fromkeys(link.document.id for link in links[:best]), disable=None):
        singles |= _singles(lens, [link for link in links[:best] if link.document.id == id])
    chance, losses = random.Random(0), []
    for link in tqdm(links, unit="link", disable=None):
        kept, steps = link.words_with("kept"), link.steps.min(0)
        chosen = {
            _KEPT: kept,
            "Nearest in the tree": sorted(link.rows, key=steps.__getitem__)[: len(kept)],
            "Random candidates": chance.sample(link.rows, len(kept)),
        }
        if alone := singles.get((link.document.id, *_pair(link))):
            chosen[_BEST] = sorted(link.rows, key=alone.__getitem__)[: len(kept)]
        left = lens.hiding(link.document, list(chosen.values()), np.array([_pair(link)]))
        lost = 100 * (link.probability - left[:, 0, LABELS.index(link.label)])
        losses.append(dict(zip(chosen, lost.tolist(), strict=True)))
    values: dict[str, dict[str, tuple[float, ...]]] = defaultdict(dict)
    for some in filter(None, (losses, losses[:best])):
        for name in (name for name in some[0] if name in some[-1]):
            mean = fmean(loss[name] for loss in some)
            values[name][f"Points lost, {len(some)} links"] = (round(mean, 1),)
    return Result(
        id=f"explanations-hiding-{_name(lens)}",
        title=f"Explanations: what {_name(lens)} loses without its kept words",
        method=(
            f"{len(links)} subevent links that the model predicts from the gold mentions of "
            f"{len({link.document.id for link in links})} articles of {corpus}, at a mean "
            f"probability of {fmean(link.probability for link in links):.0%}. Each row hides as "
            "many words from the encoder as transport kept, on average "
            f"{fmean(len(link.words_with('kept')) for link in links):.1f}, and gives the points "
            "of probability that the link loses. The best single words are those that cost most "
            f"when hidden alone. {_margins(losses)} The median pair of these articles keeps "
            f"{median(shares):.0%} of its candidates."
        ),
        command=(
            f"subevent explain {corpus} --measure hiding --sample {sample} --best {best} "
            f"--model {_name(lens)}"
        ),
        hardware=results.hardware(lens.device),
        rows=tuple(Row(name=name, values=own) for name, own in values.items()),
        row_label="Words hidden",
    )


def _found(alignment: Alignment, cue: frozenset[int]) -> dict[str, float]:
    holds = [bool(cue & set(span.words)) for span in alignment.evidence or ()]
    kept, candidates = alignment.words_with("kept"), alignment.rows
    return {
        "In the top three": any(holds[:_TOP]),
        "Top three by chance": _by_chance(sum(holds), len(holds), _TOP),
        "Kept": bool(cue & set(kept)),
        "Kept by chance": _by_chance(len(cue & set(candidates)), len(candidates), len(kept)),
        "In the graph": bool(cue & set(alignment.words_with(*IN_GRAPH))),
    }


def _by_chance(hits: int, total: int, drawn: int) -> float:
    """The probability that `drawn` of `total` things hold at least one of `hits`."""
    drawn = min(drawn, total)
    return 1 - comb(total - hits, drawn) / comb(total, drawn)


def _links(
    lens: Lens, documents: Iterable[Document], sample: int
) -> tuple[list[Alignment], list[float]]:
    """Links that have kept words, and the share of candidates that each scored pair keeps."""
    chance, shuffled = random.Random(0), list(documents)
    chance.shuffle(shuffled)
    links: list[Alignment] = []
    shares: list[float] = []
    for document in shuffled:
        if len(links) == sample:
            break
        scores = lens.scores(document)
        shares += (scores.kept / scores.candidates.clip(1)).tolist()
        rows = np.flatnonzero((scores.labels < len(SUBEVENT_LABELS)) & (scores.kept > 0)).tolist()
        for row in chance.sample(rows, min(len(rows), _PER_ARTICLE, sample - len(links))):
            source, target = (scores.document.mentions[n].id for n in scores.pairs[row])
            links.append(lens.explain(document, source, target))
    return links, shares


def _singles(
    lens: Lens, links: Sequence[Alignment]
) -> dict[tuple[str, int, int], dict[int, float]]:
    """For links of one document, the probability left without each word. One pass serves all."""
    document, words = links[0].document, sorted({word for link in links for word in link.rows})
    left = lens.hiding(document, [[word] for word in words], np.array([*map(_pair, links)]))
    return {
        (document.id, *_pair(link)): dict(
            zip(words, left[:, n, LABELS.index(link.label)].tolist(), strict=True)
        )
        for n, link in enumerate(links)
    }


def _margins(losses: Sequence[dict[str, float]]) -> str:
    """How much more the kept words cost than each baseline, with the error of that difference."""
    parts = []
    for name in ("Nearest in the tree", "Random candidates"):
        more = results.estimate([loss[_KEPT] - loss[name] for loss in losses])
        parts.append(f"{more} points more than the {name.split()[0].lower()} words")
    return f"The kept words cost {' and '.join(parts)}, with 95% intervals over links."


def _pair(link: Alignment) -> tuple[int, int]:
    return link.document.mentions.index(link.source), link.document.mentions.index(link.target)


def _name(lens: Lens) -> str:
    return re.sub(r"[^\w.-]", "-", Path(lens.model).resolve().name)[:60]
