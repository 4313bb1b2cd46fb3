"""Find the pairs of a labelled corpus that only transport, or only the path, gets right."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from subevent_core.analysis.cases import VERDICTS
from subevent_core.document import COREF, LABELS, NOREL, Document
from subevent_core.errors import InputError
from subevent_core.lens import Lens
from subevent_core.scoring.protocols import origin


@dataclass(frozen=True)
class Disagreement:
    """A pair that one model gets right and the other wrong, with each one's label."""

    verdict: str
    document: str
    source: str
    target: str
    source_text: str
    target_text: str
    gold: str
    full: str
    path_only: str


@dataclass(frozen=True)
class Findings:
    """How many scored pairs have each of `VERDICTS`, and the pairs on which the models part."""

    counts: Counter[str] = field(
        default_factory=lambda: Counter(dict.fromkeys(VERDICTS.values(), 0))
    )
    pairs: list[Disagreement] = field(default_factory=list)


def against_path(
    lens: Lens, documents: Iterable[Document], *, protocol: str = "all-pairs"
) -> Findings:
    """Score every pair with both models, on the gold mentions. An unlisted pair is NOREL."""
    findings, labelled = Findings(), False
    for document in documents:
        labelled |= bool(document.relations)
        if len(document.mentions) < 2:
            continue
        gold = {(r.source, r.target): r.label for r in document.relations}
        full, path = (lens.scores(document, protocol=protocol, path_only=p) for p in (False, True))
        # mSubEvent has no COREF label, and leaves such pairs without a link.
        same = {} if origin(document).has_coreference else {COREF: NOREL}
        for pair, *indices in zip(full.pairs.tolist(), full.labels, path.labels, strict=True):
            source, target = (full.document.mentions[mention] for mention in pair)
            truth, labels = gold.get((source.id, target.id), NOREL), [LABELS[i] for i in indices]
            with_transport, without = (same.get(label, label) == truth for label in labels)
            findings.counts[verdict := VERDICTS[with_transport, without]] += 1
            if with_transport != without:
                where = document.id, source.id, target.id, source.text, target.text
                findings.pairs.append(Disagreement(verdict, *where, truth, labels[0], labels[1]))
    if not labelled:
        raise InputError("These documents have no labelled relations. Choose a labelled corpus.")
    return findings
