"""Everything that the model computed for one pair, and what it would compute otherwise."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from subevent_core.document import LABELS, Document, Mention
from subevent_core.subevents import pruning, transport
from subevent_core.subevents.decoding import OperatingPoint, decode
from subevent_core.subevents.scoring import PairScorer
from subevent_core.subevents.settings import Pruning
from subevent_core.subevents.sinkhorn import TOLERANCE

ROLES = ("event", "path", "kept", "bridge", "nil", "outside")


@dataclass(frozen=True)
class WhatIf:
    """Changes to what the model would do. Words are indices into the document's words.

    Attributes:
        settings: In place of those that the model was trained with.
        keep: Words forced into the graph.
        drop: Words forced out. One that connects another kept word stays, as a bridge.
    """

    settings: Pruning | None = None
    keep: frozenset[int] = field(default_factory=frozenset)
    drop: frozenset[int] = field(default_factory=frozenset)


@dataclass(frozen=True)
class Alignment:
    """One pair's transport problem, graph and prediction. Word indices are the document's.

    Attributes:
        label: As `predict` decodes it, or under a what-if as the pair alone would be decided.
        probabilities: Of each label, for the pair read from `source` to `target`.
        heads: Each word's head in the document's tree. None for its root.
        roles: Each word's role, one of `ROLES`.
        steps: Tree distances to source and target. -1 beyond reach. Shape (2, words).
        rows: The candidate words.
        columns: The anchor words, then None for NIL.
        plan: Shape (rows, columns), as is `cost`.
        errors: The marginal error at each of the solver's checks.
    """

    document: Document
    source: Mention
    target: Mention
    label: str
    probabilities: dict[str, float]
    heads: tuple[int | None, ...]
    roles: tuple[str, ...]
    steps: np.ndarray
    rows: tuple[int, ...]
    columns: tuple[int | None, ...]
    row_mass: np.ndarray
    column_mass: np.ndarray
    plan: np.ndarray
    cost: np.ndarray
    errors: tuple[float, ...]
    settings: Pruning
    trained_settings: Pruning
    what_if: WhatIf

    @property
    def probability(self) -> float:
        """The probability of `label`."""
        return self.probabilities[self.label]

    @property
    def converged(self) -> bool:
        """Whether the plan meets its marginals, as an empty one does."""
        return not self.errors or self.errors[-1] < TOLERANCE

    def to_record(self) -> dict[str, Any]:
        """The JSON form that `subevent explain` prints."""
        words = zip(self.document.words, self.heads, self.roles, strict=True)
        return {
            "source": self.source.id,
            "target": self.target.id,
            "label": self.label,
            "probability": self.probability,
            "probabilities": self.probabilities,
            "words": [
                {
                    "text": word.text,
                    "start": word.start,
                    "end": word.end,
                    "head": head,
                    "role": role,
                }
                for word, head, role in words
            ],
            "rows": list(self.rows),
            "columns": list(self.columns),
            "row_mass": self.row_mass.tolist(),
            "column_mass": self.column_mass.tolist(),
            "plan": self.plan.tolist(),
            "cost": self.cost.tolist(),
            "converged": self.converged,
            "marginal_error": self.errors[-1] if self.errors else 0.0,
        }


def align(
    scorer: PairScorer, pair: tuple[int, int], point: OperatingPoint, what_if: WhatIf
) -> Alignment:
    """Run the model on one pair of mention indices, in text order, and keep every step."""
    document, trained = scorer.document, scorer.head.config.pruning
    settings, pairs = what_if.settings or trained, np.array([pair])
    [(block, compared)] = scorer.blocks(pairs, settings)
    solved = list(transport.solve(block, compared, settings))
    kept, weights = pruning.choose(block, solved, settings)
    start, words = block.span.start, slice(block.span.start, block.span.stop)
    index = torch.arange(start, block.span.stop, device=kept.device)
    keep, drop = (torch.isin(index, index.new_tensor([*s])) for s in (what_if.keep, what_if.drop))
    graphs = pruning.connect(block, (kept | keep) & ~drop, weights)
    probabilities = point.probabilities(scorer.classify(pairs, graphs))

    roles = np.full(len(document.words), ROLES.index("outside"))
    roles[words][transport.candidates(block, settings)[0].cpu().numpy()] = ROLES.index("nil")
    roles[graphs.words.cpu().numpy()] = (graphs.roles - 1).clamp_min(0).cpu().numpy()
    steps = np.full((2, len(document.words)), -1)
    steps[:, words] = block.steps[:, 0].cpu().numpy()
    columns = index[transport.anchors(block, settings)[0]].tolist()
    rows, errors = [], []
    row_mass, column_mass = np.zeros(0), np.zeros(len(columns) + 1)
    cost = shares = np.zeros((0, len(columns) + 1))
    for problem in solved:
        rows, errors = (problem.rows[0] + start).tolist(), problem.solution.errors[:, 0].tolist()
        row_mass, column_mass, cost, shares = (
            tensor[0].double().cpu().numpy().T
            for tensor in (
                problem.row_mass,
                problem.column_mass,
                problem.cost,
                problem.solution.shares,
            )
        )
    return Alignment(
        document=document,
        source=document.mentions[pair[0]],
        target=document.mentions[pair[1]],
        label=LABELS[decode(np.array([[0, 1]]), probabilities, point)[0]],
        probabilities=dict(zip(LABELS, probabilities[0].round(6).tolist(), strict=True)),
        heads=tuple(None if head < 0 else head for head in scorer.layout.tree.heads.tolist()),
        roles=tuple(ROLES[role] for role in roles),
        steps=steps,
        rows=tuple(rows),
        columns=(*columns, None),
        row_mass=row_mass,
        column_mass=column_mass,
        plan=shares * row_mass[:, None],
        cost=cost,
        errors=tuple(errors),
        settings=settings,
        trained_settings=trained,
        what_if=what_if,
    )
