"""How long Trankit takes to start and to parse."""

import time
from contextlib import closing

from subevent_core.document import Document
from subevent_core.nn.hardware import choose_device
from subevent_core.syntax.trankit import files
from subevent_core.syntax.trankit.parser import Trankit
from subevent_core.syntax.words import with_words

SENTENCE = "During the storm, waves flooded the harbour. "
CASES = {"start and one sentence": 1, "one sentence": 1, "900 words": 100}


def measure() -> dict[str, float]:
    """Seconds for each case, or no cases where Trankit is not set up for English."""
    if not (files.packages().is_dir() and "en" in files.languages()):
        return {}
    seconds = {}
    with closing(Trankit(choose_device())) as parser:
        for case, sentences in CASES.items():
            document = with_words(Document("benchmark", SENTENCE * sentences, "en"))
            start = time.perf_counter()
            parser.parse(document)
            seconds[f"Trankit: {case}"] = time.perf_counter() - start
    return seconds
