"""How long the Alignment page's work takes when the pair or a setting changes."""

from statistics import median
from time import perf_counter

import msgspec

import subevent_core
from subevent_core.analysis import cases
from subevent_core.analysis.what_if import Changes, ask
from subevent_core.figures.alignment_view import AlignmentView
from subevent_core.formats import corpora


def measure() -> dict[str, float]:
    """Seconds from a change to the data that the browser draws: the median of five pairs."""
    lens, times = subevent_core.load(), {}
    words = " ".join(document.text for document in corpora.load("demo:en")).split()
    for size in (400, 4000):
        text = " ".join((words * (size // len(words) + 1))[:size])
        document = lens.scores(text).document
        first, *others = (mention.id for mention in document.mentions[:26:5])
        leaf = next(i for i, word in enumerate(document.words) if word.head is not None)
        changes = {
            "another pair": Changes(),
            "NIL mass": Changes(settings={"nil_mass": 0.6}),
            "a corrected head": Changes(heads=((leaf, None),)),
        }
        if size == 400:
            changes |= {"the paper preset": Changes("paper"), "the whole tree": Changes("tree")}
        for name, change in changes.items():
            seconds = []
            for other in others:
                start = perf_counter()
                msgspec.json.encode(
                    AlignmentView(*ask(lens, document, first, other, change)).data()
                )
                seconds.append(perf_counter() - start)
            times[f"Alignment, {size:,} words: {name}"] = median(seconds)
        seconds = []
        for other in others:
            start = perf_counter()
            lens.explain(document, first, other, evidence=True)
            seconds.append(perf_counter() - start)
        times[f"Alignment, {size:,} words: the evidence"] = median(seconds)
    start = perf_counter()
    for case in cases.shipped():
        cases.run(lens, case)
    times["Case studies: every case, first visit"] = perf_counter() - start
    return times
