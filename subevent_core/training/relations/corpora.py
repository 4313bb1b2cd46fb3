"""The train and dev documents that a recipe names, ready to learn from."""

from collections.abc import Iterable
from random import Random

from subevent_core.document import SUBEVENT_LABELS, Document
from subevent_core.errors import InputError
from subevent_core.training.recipe import documents, names
from subevent_core.training.relations.examples import Encoded
from subevent_core.training.relations.recipe import RelationRecipe

_DEV_SHARE = 0.2


def read_corpora(recipe: RelationRecipe) -> tuple[RelationRecipe, list[Encoded], list[Encoded]]:
    """The recipe with its encoders named, and its train and dev documents as those read them."""
    for name, sources in (("train", recipe.train), ("dev", recipe.dev)):
        gold = (document for source in names(sources) for document in documents(source))
        if (sources or name == "train") and not _have_links(gold):
            raise InputError(f"{name}: has no subevent links. Name files with gold relations.")
    parsed = {name: recipe.parsed(name) for name in (*names(recipe.train), *names(recipe.dev))}
    recipe = recipe.reading([d for name in names(recipe.train) for d in parsed[name]])
    train, dev = (
        [own for name in names(sources) for own in recipe.corpus(name, parsed[name], recipe.model)]
        for sources in (recipe.train, recipe.dev)
    )
    return recipe, *((train, dev) if dev else split(train, recipe.seed))


def split(corpus: list[Encoded], seed: int) -> tuple[list[Encoded], list[Encoded]]:
    """Hold out a fifth of the documents that have links, as dev."""
    linked = [index for index, source in enumerate(corpus) if _have_links([source.document])]
    if len(linked) < 2:
        raise InputError(
            "train: only one document has subevent links, so none can be held out. Add another, "
            "or give dev=..."
        )
    held = set(Random(seed).sample(linked, max(round(_DEV_SHARE * len(linked)), 1)))
    return [s for n, s in enumerate(corpus) if n not in held], [corpus[n] for n in sorted(held)]


def _have_links(gold: Iterable[Document]) -> bool:
    return any(r.label in SUBEVENT_LABELS for document in gold for r in document.relations)
