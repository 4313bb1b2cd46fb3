"""A fixed sample of descriptions to judge by reading:  python -m benchmarks.descriptions

It needs the corpus texts.
"""

from random import Random

import subevent_core
from subevent_core.formats import corpora
from subevent_core.mentions.descriptions import describe

SIZE, REACH = 100, 60


def main() -> None:
    """For detected mentions in English and Dutch news: the description, then the words around."""
    lens = subevent_core.load()
    for language in ("en", "nl"):
        articles = map(lens.prepare, corpora.load(f"texts:ntrex-{language}:test"))
        found = [
            (own, *both)
            for own in articles
            for both in zip(own.mentions, describe(own), strict=True)
        ]
        for number, (article, own, description) in enumerate(Random(0).sample(found, SIZE), 1):
            before = article.text[max(own.start - REACH, 0) : own.start]
            around = f"{before}[{own.text}]{article.text[own.end : own.end + REACH]}"
            print(language, number, description, " ".join(around.split()), sep="\t")


if __name__ == "__main__":
    main()
