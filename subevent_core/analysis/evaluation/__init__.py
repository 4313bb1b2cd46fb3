"""Score a model, or another system's predictions, against gold documents."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from subevent_core import limits
from subevent_core.analysis.evaluation.document_pairs import DocumentPairs, joined
from subevent_core.analysis.evaluation.gold import Gold, articles
from subevent_core.analysis.evaluation.predictions import Predictions
from subevent_core.analysis.run import MAX_PAIRS, SUBEVENTS, About, Run
from subevent_core.document import Document
from subevent_core.errors import InputError
from subevent_core.formats.annotation.notes import of_reading
from subevent_core.scoring.protocols import completed
from subevent_core.scoring.scores import mention_score
from subevent_core.syntax.words import with_words

if TYPE_CHECKING:
    from subevent_core.lens import Lens

#: Gold documents with their predictions, for each language.
ByLanguage = dict[str, list[tuple[Document, Document]]]


@dataclass(frozen=True)
class Evaluation:
    """A run over the documents with gold mentions, and the parses of those with only trees."""

    run: Run | None
    trees: ByLanguage

    def pairs(self) -> Run:
        """The run, for callers that have no use for trees."""
        if self.run is None or not len(self.run):
            raise InputError("The gold has no pairs of mentions to analyse. Give event relations.")
        return self.run


def evaluate(
    gold: Gold,
    system: "Lens | Predictions",
    *,
    protocol: str | None = None,
    detect: bool = False,
    exact: bool = False,
    path_only: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """Run a model over the gold, or lay predictions beside it.

    Args:
        protocol: A model's operating point for every figure. By default `all-pairs` for all
            pairs, and the corpus's own for its published protocol.
        detect: Hide the gold mentions from a model, and score the mentions too.
        exact: A detected mention must have a gold one's offsets, not only its head word.
        path_only: Use the model's path-only head.
        progress: Called with the documents done and the documents in all.
    """
    parts: list[DocumentPairs] = []
    corpora, notes, size = [], Counter[str](), 0
    trees: ByLanguage = defaultdict(list)
    mentions: ByLanguage = defaultdict(list)
    published = _published(gold)
    for index, article in enumerate(articles(gold.documents)):
        document = gold.documents[index]
        if not document.mentions and (document.parsed or not document.marked):
            parse = _parse(document, system, index)
            trees[parse.language or ""].append((document, parse))
        else:
            if isinstance(system, Predictions):
                guess = system.documents[index] or Document(document.id, document.text)
                found = replace(with_words(document), mentions=guess.mentions)
                part = DocumentPairs(document, found, article=article)
                notes.update(sorted({*of_reading(document), *of_reading(guess)}))
                part.add_relations((completed(guess) if gold.implied else guess).relations)
            else:
                bare = replace(document, mentions=(), relations=(), marked=False)
                scored = partial(system.scores, bare if detect else document, path_only=path_only)
                scores = scored(protocol=protocol or "all-pairs")
                found = scores.document
                if detect and not exact:
                    from subevent_core.analysis.evaluation.heads import matched  # Needs PyTorch.

                    found = matched(document, found)
                part = DocumentPairs(document, found, article=article)
                part.add_scores(scores)
                if published and not protocol:
                    part.add_scores(scored(protocol=published), "published_")
                notes.update(found.notes)
            limits.check(gold.name, size := size + len(part), MAX_PAIRS, "pairs")
            mentions[found.language or ""].append((document, found))
            parts.append(part)
            corpora.append(gold.corpora[index])
        if progress:
            progress(index + 1, len(gold.documents))
    if not parts:
        return Evaluation(None, dict(trees))
    given = (
        system
        if isinstance(system, Predictions)
        else Predictions(system.model + ", path only" * path_only, (), ())
    )
    remarks = [*given.notes(), *(f"In {n:,} documents: {note}" for note, n in notes.items())]
    if gold.implied:
        remarks.append(
            f"The gold leaves out {gold.implied:,} relations that follow from its own. They were "
            f"added{', and the predictions were completed alike' * (given is system)}."
        )
    if not any(r.label in SUBEVENTS.scored for d in gold.documents for r in d.relations):
        remarks.append("The gold has no subevent links, so precision, recall and F1 are 0.")
    about = About(
        scheme=SUBEVENTS,
        gold=gold.name,
        system=given.name,
        groups=tuple(part.gold.id for part in parts),
        corpora=tuple(corpora),
        point=None if given is system else protocol or "all-pairs",
        published=published,
        model_labelled=any(document.labelled_by == "model" for document in gold.documents),
        triggers={code: mention_score(both) for code, both in mentions.items() if detect},
        unmatched=(*given.unmatched, *(entry for part in parts for entry in part.unmatched())),
        notes=tuple(remarks),
    )
    return Evaluation(Run(about, *joined(parts), tuple(p.gold for p in parts)), dict(trees))


def _published(gold: Gold) -> str | None:
    """The protocol that all the documents with mentions share."""
    named = {document.protocol for document in gold.documents if document.mentions}
    return named.pop() if len(named) == 1 else None


def _parse(gold: Document, system: "Lens | Predictions", index: int) -> Document:
    if not gold.parsed:
        raise InputError(f"{gold.id}: there are no gold mentions or trees. Leave this one out.")
    if not isinstance(system, Predictions):
        parse = system.parse(gold)
    elif (given := system.documents[index]) and len(given.words) == len(gold.words):
        parse = replace(given, language=with_words(gold).language)
    else:
        raise InputError(
            f"{system.name}: there is no parse of the {len(gold.words):,} words of {gold.id}. "
            "Give CoNLL-U with the gold's words."
        )
    words = tuple(replace(word, label=word.label.partition(":")[0]) for word in parse.words)
    return replace(parse, words=words)
