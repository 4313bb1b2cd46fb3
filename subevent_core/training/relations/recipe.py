"""The settings for training a relation head, and the corpora that they name."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Annotated, Literal

from msgspec import Meta, field, structs

from subevent_core.document import Document
from subevent_core.formats import corpora
from subevent_core.scoring.protocols import completed, origin
from subevent_core.subevents.model import RelationConfig
from subevent_core.training.loop import Amount, Count
from subevent_core.training.recipe import Recipe, Sources, documents
from subevent_core.training.relations import examples as data
from subevent_core.training.relations.contrasts import contrasts
from subevent_core.training.relations.examples import Encoded

#: What a recipe with an empty `model.encoders` reads, by the language of its training documents.
ENGLISH_ENCODERS = {"FacebookAI/roberta-base": (8, 11), "facebook/bart-large-mnli": (9, 12)}
MULTILINGUAL_ENCODERS = {"FacebookAI/xlm-roberta-base": (8, 10)}
_REPEATABLE = ("hieve", "msubevent", "articles", "real", "minimal")


class RelationRecipe(Recipe, frozen=True, kw_only=True):
    """Settings for the relation head.

    Attributes:
        dev: By default, a fifth of the documents of `train`.
        start: A model to go on training, in place of a new head with the settings in `model`.
        name: The head's file in the model folder. `path_only` is the head to compare with.
        base: The model whose built-in parser gives the trees, and whose first pass the pairs.
        tuning: Whether the encoder stays `frozen`, gains low-rank `adapters`, or learns in `full`.
        rank: Of the adapters.
        batch_words: A batch takes documents until it has this many words.
        batch_pairs: If given, a batch is instead at most this many pairs of one document.
        norel_share: The share of unrelated pairs that an epoch samples. mSubEvent lists a
            sample of its own, which is used whole.
        contrast_weights: How much a pair counts whose label differs within a minimal pair: where
            it is linked, and where it is not. Real text puts the threshold well below 0.5, so the
            second should be the larger.
        repeat: How often an epoch shows a document, by its corpus. Others: once.
        teacher: A model whose probabilities are mixed into the targets, by `teacher_weight`.
        hidden_words: So many words of the training articles are hidden from `base`, to teach a
            learned cost which words a link rests on. Each costs as much as encoding nine words.
        joined_words: So many words of the training articles are also shown joined in twos.
    """

    model: RelationConfig
    dev: Sources = ()
    start: str = ""
    name: Literal["relations", "path_only"] = "relations"
    base: str = "fast"
    parser: Literal["builtin", "trankit"] = "builtin"
    tuning: Literal["frozen", "adapters", "full"] = "frozen"
    rank: Count = 8
    batch_words: Count = 700
    batch_pairs: Count | None = None
    norel_share: Annotated[float, Meta(gt=0, le=1)] = 0.3
    contrast_weights: tuple[Amount, Amount] = (1.0, 1.0)
    repeat: dict[str, float] = field(default_factory=dict)
    teacher: str = ""
    teacher_weight: Annotated[float, Meta(ge=0, le=1)] = 0.5
    hidden_words: Annotated[int, Meta(ge=0)] = 0
    joined_words: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        if unknown := self.repeat.keys() - _REPEATABLE:
            raise ValueError(f"repeat.{min(unknown)} is unknown. Use {', '.join(_REPEATABLE)}")

    def reading(self, train: Sequence[Document]) -> "RelationRecipe":
        """This recipe, with encoders for the language of `train` if it names none."""
        if self.model.encoders:
            return self
        english = fmean(document.language == "en" for document in train) > 0.9
        layers = ENGLISH_ENCODERS if english else MULTILINGUAL_ENCODERS
        return structs.replace(self, model=structs.replace(self.model, encoders=layers))

    def parsed(self, sources: Sources) -> list[Document]:
        """The documents of `sources`, with the links that theirs imply and with trees."""
        gold = [*map(completed, documents(sources))]
        return data.parsed(gold, parser=self.parser, base=self.base, pool=self.pool())

    def encoded(self, parsed: list[Document], model: RelationConfig) -> list[Encoded]:
        """The documents with their pairs, and what `model` reads of them."""
        return data.encoded(parsed, model, self.pool(), base=self.base)

    def corpus(self, source: str, parsed: list[Document], model: RelationConfig) -> list[Encoded]:
        """As `encoded`, with what follows from the name of their `source`."""
        name, paired = source.partition(":")[0] * corpora.is_named(source), contrasts(source)
        return [
            replace(
                own,
                corpus=origin(own.document).corpus or name,
                contrast=paired.get(own.document.id),
            )
            for own in self.encoded(parsed, model)
        ]
