"""Two unrelated articles as one text, which teaches that no link crosses a change of subject."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from subevent_core.document import Document
from subevent_core.scoring.protocols import OTHER, origin
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.recipe import RelationRecipe

#: Shorter texts have too few words to show a change of subject.
_LEAST_WORDS = 100
_GAP = "\n\n"


def examples(corpus: Sequence[Encoded], recipe: RelationRecipe) -> list[Encoded]:
    """Articles drawn at random and joined in twos, less the pairs within the first of each."""
    articles = [
        source.document
        for source in corpus
        if not source.contrast
        and origin(source.document) == OTHER
        and len(source.document.words) >= _LEAST_WORDS
    ]
    twos = list(_twos(Random(0).sample(articles, len(articles)), recipe.joined_words))
    found = recipe.encoded([joined(*two) for two in twos], recipe.model)
    return [
        replace(own, pairs=own.pairs[own.pairs[:, 1] >= len(first.mentions)])
        for own, (first, _) in zip(found, twos, strict=True)
    ]


def _twos(articles: Iterable[Document], words: int) -> Iterator[tuple[Document, Document]]:
    """Each article with the next one in its language, until they have so many `words`."""
    waiting: dict[str | None, Document] = {}
    for article in articles:
        if words <= 0:
            return
        if first := waiting.pop(article.language, None):
            words -= len(first.words) + len(article.words)
            yield first, article
        else:
            waiting[article.language] = article


def joined(first: Document, second: Document) -> Document:
    """One parsed document after the other, each with its own trees, mentions and relations."""
    letters, words, sentences = len(first.text + _GAP), len(first.words), len(first.sentences())
    later = (
        replace(
            word,
            start=word.start + letters,
            end=word.end + letters,
            sentence=word.sentence + sentences,
            head=None if word.head is None else word.head + words,
        )
        for word in second.words
    )
    mentions = (
        replace(m, id=f"+{m.id}", start=m.start + letters, end=m.end + letters)
        for m in second.mentions
    )
    relations = (replace(r, source=f"+{r.source}", target=f"+{r.target}") for r in second.relations)
    return replace(
        first,
        id=f"{first.id}+{second.id}",
        text=first.text + _GAP + second.text,
        words=(*first.words, *later),
        mentions=(*first.mentions, *mentions),
        relations=(*first.relations, *relations),
    )
