"""The speed of the Dutch coreference model, once loaded, on texts that it has not seen."""

import time
from collections.abc import Callable

import subevent_core
from subevent_core.coreference import dutch
from subevent_core.coreference.resolver import Resolver


def measure() -> dict[str, float]:
    """Seconds for each case."""
    resolver, lens = Resolver(), subevent_core.load()
    resolver.graph(["De storm trok over het land."], lambda: lens)
    stories = dutch.stories("train")
    # Four short articles make one of newspaper length.
    short = [article.text for story in stories for article in story.articles]
    dozen = [" ".join(short[start : start + 4]) for start in range(0, 48, 4)]
    marked = [article for story in stories[16:] for article in story.articles]
    cases: dict[str, Callable[[], object]] = {
        "corefer: one pair": lambda: resolver.compare("de kermis", "Een attractie viel stil"),
        "corefer: 12 articles, over 200 mentions": lambda: resolver.graph(dozen, lambda: lens),
        f"corefer: {len(marked)} articles with mentions": lambda: resolver.graph(marked),
    }
    seconds = {}
    for name, case in cases.items():
        start = time.perf_counter()
        case()
        seconds[name] = time.perf_counter() - start
    return seconds
