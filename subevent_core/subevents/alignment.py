"""Everything that the model computed for one pair, and what it would compute otherwise."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from subevent_core.document import LABELS, Document, Mention, mirrored
from subevent_core.errors import InputError
from subevent_core.subevents import pruning, transport
from subevent_core.subevents.decoding import OperatingPoint, decode
from subevent_core.subevents.evidence import Evidence
from subevent_core.subevents.pairs import Block
from subevent_core.subevents.scoring import PairScorer
from subevent_core.subevents.settings import Pruning
from subevent_core.subevents.sinkhorn import TOLERANCE, Solution
from subevent_core.syntax.correction import check_word

ROLES = ("event", "path", "kept", "bridge", "nil", "outside")
#: The roles of the words in the pruned graph.
IN_GRAPH = ROLES[:4]
#: Kept words are removed one by one only while their number times the graph's size is below this.
MAX_REMOVAL_NODES = 40_000
SOLVERS = ("builtin", "pot")


@dataclass(frozen=True)
class WhatIf:
    """Changes to what the model would do. Words are indices into the document's words.

    Attributes:
        settings: In place of those that the model was trained with.
        keep: Words forced into the graph.
        drop: Words forced out. A path word stays, and so does one that connects a kept word.
        hide: Words that the encoder sees as its mask token. Trees and mentions stay as they are.
        solver: `pot` finds the plan with the POT library, to confirm that of the `builtin` one.
    """

    settings: Pruning | None = None
    keep: frozenset[int] = field(default_factory=frozenset)
    drop: frozenset[int] = field(default_factory=frozenset)
    hide: frozenset[int] = field(default_factory=frozenset)
    solver: str = SOLVERS[0]


@dataclass(frozen=True, repr=False)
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
        errors: The marginal error at each of the solver's checks. For POT, only at the end.
        what_if: As it took effect: a word on the path is not forced in or out.
        learned_cost: The cost compared a learned projection of the word vectors.
        point: How the probabilities became a label.
        removals: The probabilities without each kept word, for the pair in text order. Empty
            beyond `MAX_REMOVAL_NODES`.
        path_only: The path-only head computed it.
        scored: False for a pair that `predict` passes over, and so counts as unrelated.
        evidence: Strongest first. None until it has been measured.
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
    learned_cost: bool
    point: OperatingPoint
    removals: dict[int, list[float]]
    path_only: bool = False
    scored: bool = True
    evidence: list[Evidence] | None = None

    def __repr__(self) -> str:
        pair = f"{self.source.text!r}, {self.target.text!r}"
        return f"<Alignment {pair}: {self.label} {self.probability:.2f}>"

    @property
    def probability(self) -> float:
        """The probability of `label`."""
        return self.probabilities[self.label]

    @property
    def converged(self) -> bool:
        """Whether the plan meets its marginals, as an empty one does."""
        return not self.errors or self.errors[-1] < TOLERANCE

    @cached_property
    def own_label(self) -> str:
        """The label from this pair's probabilities alone, whatever the other pairs imply."""
        return self.decided(self.probabilities)

    def decided(self, probabilities: dict[str, float]) -> str:
        """The label that these probabilities would give the pair alone."""
        return _decide(np.array([[probabilities[label] for label in LABELS]]), self.point)

    @cached_property
    def shares(self) -> np.ndarray:
        """The plan with each row scaled to sum to 1."""
        return np.asarray(self.plan / self.row_mass[:, None])

    @cached_property
    def winners(self) -> dict[int, int | None]:
        """The path word that each candidate sends most mass to. None for NIL, which wins ties."""
        last = len(self.columns) - 1
        best = last - self.shares[:, ::-1].argmax(1)
        return {row: self.columns[column] for row, column in zip(self.rows, best, strict=True)}

    def influence(self, label: str | None = None) -> dict[int, float]:
        """How removing each kept word moves the probability of `label`, largest move first."""
        label, order = label or self.label, self.document.mentions.index
        column = LABELS.index(label if order(self.source) < order(self.target) else mirrored(label))
        moves = {w: p[column] - self.probabilities[label] for w, p in self.removals.items()}
        return dict(sorted(moves.items(), key=lambda move: -abs(move[1])))

    def words_with(self, *roles: str) -> list[int]:
        """The words that have one of these roles."""
        return [word for word, role in enumerate(self.roles) if role in roles]

    def to_record(self) -> dict[str, Any]:
        """The JSON form that `subevent explain` prints."""
        words = zip(self.document.words, self.heads, self.roles, strict=True)
        spans = [asdict(span) | {"words": [*span.words]} for span in self.evidence or ()]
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
            "solver": self.what_if.solver,
            "converged": self.converged,
            "marginal_error": self.errors[-1] if self.errors else 0.0,
            "influence": [{"word": w, "change": round(c, 6)} for w, c in self.influence().items()],
            "settings": msgspec.to_builtins(self.settings),
            **({} if self.evidence is None else {"evidence": spans}),
        }


def named(document: Document, name: str) -> Mention:
    """The mention with this id, or else the only one with these words, in any case."""
    found = [m for m in document.mentions if m.id == name]
    found = found or [m for m in document.mentions if m.text.casefold() == name.casefold()]
    if len(found) == 1:
        return found[0]
    if found:
        around = (document.text[max(0, m.start - 25) : m.end + 25].split() for m in found)
        choices = [f'{m.id} ("{" ".join(words)}")' for m, words in zip(found, around, strict=True)]
        problem = f'"{name}" names {len(found)} mentions. Give the id of one'
    else:
        choices = [f"{m.id} ({m.text})" for m in document.mentions]
        problem = f'there is no mention "{name}". Its mentions'
    listed = ", ".join(choices[:12]) + ", ..." * (len(choices) > 12)
    raise InputError(f"{document.id}: {problem}: {listed or 'none'}.")


def align(
    scorer: PairScorer, pair: tuple[int, int], point: OperatingPoint, what_if: WhatIf
) -> Alignment:
    """Run the model on one pair of mention indices, in text order, and keep every step."""
    document, trained = scorer.document, scorer.head.config.pruning
    settings, pairs = what_if.settings or trained, np.array([pair])
    block, solved, kept, weights = _prune(scorer, pairs, what_if)
    start, words = block.span.start, slice(block.span.start, block.span.stop)
    index = torch.arange(start, block.span.stop, device=kept.device)
    path = frozenset(index[block.path[0]].tolist())
    graphs = pruning.connect(block, kept, weights)
    probabilities = point.probabilities(scorer.classify(pairs, graphs))
    removable = (kept & ~block.path)[0].nonzero()[:, 0]
    removals = {}
    if 0 < len(removable) * len(graphs.words) <= MAX_REMOVAL_NODES:
        without = _without_each(block, kept, weights, removable)
        moved = point.probabilities(scorer.classify(pairs.repeat(len(removable), 0), without))
        removals = dict(zip((removable + start).tolist(), moved.round(6).tolist(), strict=True))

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
        label=_decide(probabilities, point),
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
        errors=tuple(error for error in errors if not np.isnan(error)),
        settings=settings,
        trained_settings=trained,
        what_if=replace(what_if, keep=what_if.keep - path, drop=what_if.drop - path),
        learned_cost=scorer.head.config.learned_cost and settings.equations != "paper",
        point=point,
        removals=removals,
    )


def probabilities_of(
    scorer: PairScorer, pair: tuple[int, int], point: OperatingPoint, what_if: WhatIf
) -> np.ndarray:
    """The probabilities that `align` gives, without the rest. Shape (labels,)."""
    pairs = np.array([pair])
    block, _, kept, weights = _prune(scorer, pairs, what_if)
    scores = scorer.classify(pairs, pruning.connect(block, kept, weights))
    return np.asarray(point.probabilities(scores)[0])


def _prune(
    scorer: PairScorer, pairs: np.ndarray, what_if: WhatIf
) -> tuple[Block, list[transport.Transport], Tensor, Tensor]:
    """The pair's block, its transport problem if it has one, and its kept words and weights."""
    if what_if.solver not in SOLVERS:
        raise InputError(f'solver "{what_if.solver}" is unknown. Use {" or ".join(SOLVERS)}.')
    settings = what_if.settings or scorer.head.config.pruning
    block, compared = _block(scorer, pairs, settings, what_if)
    solved = list(transport.solve(block, compared, settings))
    if what_if.solver == "pot":
        solved = [replace(problem, solution=_by_pot(problem, settings)) for problem in solved]
    kept, weights = pruning.choose(block, solved, settings)
    index = torch.arange(block.span.start, block.span.stop, device=kept.device)
    keep, drop = (torch.isin(index, index.new_tensor([*s])) for s in (what_if.keep, what_if.drop))
    return block, solved, (kept | keep) & ~drop, weights


def _by_pot(problem: transport.Transport, settings: Pruning) -> Solution:
    """One pair's problem, solved by POT's Sinkhorn in the log domain."""
    import ot  # Takes seconds.

    columns, rows, cost = (
        tensor[0].double().cpu().numpy()
        for tensor in (problem.column_mass, problem.row_mass, problem.cost)
    )
    plan = ot.sinkhorn(
        columns,
        rows,
        cost,
        settings.regularisation,
        method="sinkhorn_log",
        numItermax=10_000,
        stopThr=1e-7,
        warn=False,
    )
    shares = plan / plan.sum(0)
    error = np.abs(shares @ rows - columns).sum()
    return Solution(problem.cost.new_tensor(shares[None]), problem.cost.new_tensor([[error]]))


def _decide(probabilities: np.ndarray, point: OperatingPoint) -> str:
    return str(LABELS[decode(np.array([[0, 1]]), probabilities, point)[0]])


def _block(
    scorer: PairScorer, pairs: np.ndarray, settings: Pruning, what_if: WhatIf
) -> tuple[Block, Tensor]:
    """The pair's block, wide enough for the words forced in, with no further candidates."""
    document, sentences = scorer.document, scorer.layout.tree.sentences
    for word in what_if.keep | what_if.drop:
        check_word(document, word)
    if both := what_if.keep & what_if.drop:
        raise InputError(f"{document.id}: word {min(both)} is forced both in and out. Choose one.")
    apart = abs(sentences - sentences[scorer.layout.events[pairs[0]], None]).min(0)
    reach = int(apart[list(what_if.keep)].max(initial=settings.context))
    [(block, compared)] = scorer.blocks(pairs, msgspec.structs.replace(settings, context=reach))
    near = apart[None, block.span.start : block.span.stop] <= settings.context
    return replace(block, near=torch.as_tensor(near, device=compared.device)), compared


def _without_each(block: Block, kept: Tensor, weights: Tensor, words: Tensor) -> pruning.Graphs:
    """One graph for each of `words`: the pair's own, less that word."""
    same = torch.zeros_like(words)
    copies = replace(block, events=block.events[same], back=block.back[same], path=block.path[same])
    return pruning.connect(copies, kept[same].scatter(1, words[:, None], False), weights[same])
