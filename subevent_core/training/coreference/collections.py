"""Collections of articles on many stories. An article's `topic` is its story."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from subevent_core import paths
from subevent_core.coreference import dutch
from subevent_core.document import LANGUAGES, Document
from subevent_core.formats import corpora
from subevent_core.formats.corpora import ecbplus
from subevent_core.formats.corpora.minimal import FOLDER
from subevent_core.syntax.words import with_words


def ecb_plus(split: str, *, whole: bool = False) -> list[Document]:
    """Each topic has two stories of one kind, such as two earthquakes."""
    corpora.check("ecbplus")
    return list(ecbplus.load(paths.corpora() / "ecbplus", split, whole=whole))


def invented(split: str) -> list[Document]:
    """The bundled Dutch corpus: three short articles on each story."""
    return [article for story in dutch.stories(split) for article in story.articles]


def news(split: str, languages: Iterable[str] = LANGUAGES) -> list[Document]:
    """One weekend's news and its translations. An id is the original's, a space and a language."""
    lines = (FOLDER / "stories.txt").read_text("utf-8").splitlines()
    story = {id: line.split()[0] for line in lines if line[0] != "%" for id in line.split()}
    return [
        with_words(replace(found, id=f"{found.id} {language}", topic=story.get(found.id, found.id)))
        for language in languages
        for found in corpora.load(f"texts:ntrex-{language}:{split}")
    ]


def wikipedia(split: str) -> list[Document]:
    """Dutch articles that are all on different events, many of them other years of one series."""
    found = corpora.load(f"texts:wikipedia-nl:{split}")
    return [with_words(replace(article, topic=article.id)) for article in found]


def for_stories(split: str) -> list[list[Document]]:
    """What the weights for stories are fitted on, or with `dev` what their threshold is chosen on.

    ECB+ comes whole, and with every other article cut to its checked sentences.
    """
    whole = ecb_plus(split, whole=True)
    mixed = [
        both[number % 2] for number, both in enumerate(zip(ecb_plus(split), whole, strict=True))
    ]
    return [mixed, whole, _thinned(news(split)), invented(split)[:120], wikipedia(split)[:120]]


def for_events(split: str) -> list[list[Document]]:
    """The same for events. The pair model knows the bundled training topics too well for this."""
    human = [ecb_plus(split), list(corpora.load(f"meantime:nl:{split}"))]
    return human if split == "train" else [*human, invented(split)]


def few_of_each(articles: Sequence[Document]) -> list[Document]:
    """The first three articles of each story, which are harder to tell apart than many."""
    stories = story_numbers(articles)
    return [own for n, own in enumerate(articles) if (stories[:n] == stories[n]).sum() < 3]


def story_numbers(articles: Sequence[Document]) -> np.ndarray:
    """The true story of each article."""
    return np.unique([str(article.topic) for article in articles], return_inverse=True)[1]


def event_numbers(articles: Sequence[Document]) -> dict[tuple[str, str], int]:
    """The true event of each mention, by its article's id and its own."""
    numbers: dict[object, int] = {}
    return {
        (article.id, m.id): numbers.setdefault(m.cluster or (article.id, m.id), len(numbers))
        for article in articles
        for m in article.mentions
    }


def _thinned(articles: Sequence[Document]) -> list[Document]:
    """Every article of a story with several, and the others in two languages each."""
    stories = story_numbers(articles)
    several = np.bincount(stories) > len(LANGUAGES)
    return [
        article
        for article, story in zip(articles, stories, strict=True)
        if several[story] or (story + [*LANGUAGES].index(str(article.language))) % 3 == 0
    ]
