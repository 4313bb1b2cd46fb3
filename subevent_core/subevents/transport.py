"""The transport problem: align the words off a pair's path to the path's words, or to NIL."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from subevent_core.errors import InputError
from subevent_core.nn.batching import by_length
from subevent_core.nn.hardware import portions
from subevent_core.subevents.pairs import Block
from subevent_core.subevents.settings import Pruning
from subevent_core.subevents.sinkhorn import Solution, sinkhorn

#: Tree steps beyond this add no further cost.
MAX_STEPS = 6
#: With NIL's mass fixed, its constant cost shifts no mass. Near the others, it converges soonest.
NIL_COST = 1.4
#: The learned cost falls by this much for each unit of a word's log-odds, within these bounds.
RELEVANCE_COST, RELEVANCE_BOUNDS = 0.1, (-8, 2)
#: The odds are raised by this for NIL's mass, since a lost cue costs more than a spare word.
GENEROSITY = 2.0
#: Under the learned equations a pair keeps mass for so many words, and at most this share of all.
KEPT_WORDS, KEPT_SHARE = (0.5, 10), 0.9


@dataclass(frozen=True)
class Transport:
    """Solved problems for some pairs of a block. Padding has no mass, and NIL is the last column.

    Attributes:
        pairs: Indices into the block. Shape (pairs,).
        rows: The candidate words. Shape (pairs, rows).
        columns: The anchor words, without NIL. Shape (pairs, columns - 1).
        cost: Shape (pairs, columns, rows).
    """

    pairs: Tensor
    rows: Tensor
    columns: Tensor
    row_mass: Tensor
    column_mass: Tensor
    cost: Tensor
    solution: Solution

    def kept(self) -> Tensor:
        """Mark the rows whose heaviest column is an anchor word, not NIL. Shape (pairs, rows)."""
        shares = self.solution.shares
        return (self.row_mass > 0) & (shares[:, :-1].amax(1) > shares[:, -1])


def anchors(block: Block, settings: Pruning) -> Tensor:
    """Mark the words that others align to. Shape (pairs, words)."""
    return block.path if settings.anchors == "path" else (block.steps == 0).any(0)


def candidates(block: Block, settings: Pruning) -> Tensor:
    """Mark the words to align. Shape (pairs, words)."""
    found = block.near & ~anchors(block, settings)
    return found if settings.equations == "paper" else found & block.wordlike


def solve(block: Block, vectors: Tensor, settings: Pruning) -> Iterator[Transport]:
    """Solve the problem of each pair that has candidates, in batches of like size.

    Args:
        vectors: Of the block's words, as the cost compares them. Shape (words, width).
    """
    is_row, is_column = candidates(block, settings), anchors(block, settings)
    used_rows, used_columns = is_row.any(0), is_column.any(0)
    distances = torch.cdist(
        vectors[used_columns], vectors[used_rows], compute_mode="use_mm_for_euclid_dist"
    )
    if not settings.semantics:
        distances = torch.ones_like(distances)
    if settings.equations == "paper" or settings.regularisation < 0.03:
        distances = distances.double()  # These kernels and masses underflow in single precision.
    row_slot, column_slot = ((u.cumsum(0) - 1).clamp_min(0) for u in (used_rows, used_columns))
    solvable = is_row.any(1).nonzero()[:, 0]
    sizes = (is_column.sum(1)[solvable] + 1) * is_row.sum(1).max()
    for group in by_length(sizes.tolist(), portions(vectors.device).transport_cells):
        pairs = solvable[group]
        (rows, real_rows), (columns, real_columns) = map(_listed, (is_row[pairs], is_column[pairs]))
        own = distances[column_slot[columns]].take_along_dim(row_slot[rows][:, None], dim=2)
        steps = block.steps[:, pairs].to(own.dtype) * settings.syntax
        batch = _Batch(block, vectors, pairs, rows, real_rows, columns, real_columns, own, steps)
        cost, row_mass, column_mass = _EQUATIONS[settings.equations](batch, settings)
        solution = sinkhorn(
            cost, rows=row_mass, columns=column_mass, regularisation=settings.regularisation
        )
        yield Transport(pairs, rows, columns, row_mass, column_mass, cost, solution)


@dataclass(frozen=True)
class _Batch:
    """Some pairs of a block, padded to one size. `real_rows` and `real_columns` mark the rest.

    Attributes:
        distances: Between the word vectors. Shape (pairs, columns, rows).
        steps: Tree distances to each of the two events. Shape (2, pairs, words).
    """

    block: Block
    vectors: Tensor
    pairs: Tensor
    rows: Tensor
    real_rows: Tensor
    columns: Tensor
    real_columns: Tensor
    distances: Tensor
    steps: Tensor


#: The cost with NIL's as its last column, the rows' masses and the columns' masses.
_Problem = tuple[Tensor, Tensor, Tensor]


def _printed(batch: _Batch, settings: Pruning) -> _Problem:
    """Masses are a softmax of the distance to the farther event. NIL is the anchors' mean."""
    syntax, real = batch.steps.amax(0), batch.real_rows
    row_scores = syntax.gather(1, batch.rows)
    nil_score = (row_scores * real).sum(1, True) / real.sum(1, True)
    column_scores = syntax.gather(1, batch.columns).masked_fill(~batch.real_columns, -torch.inf)
    nil_vectors = (
        _uniform(anchors(batch.block, settings)[batch.pairs], batch.vectors) @ batch.vectors
    )
    nil_cost = torch.cdist(nil_vectors, batch.vectors).gather(1, batch.rows).to(batch.distances)
    nil_cost = nil_cost if settings.semantics else torch.ones_like(nil_cost)
    return (
        torch.cat([batch.distances, nil_cost[:, None]], dim=1),
        _softmax(row_scores.masked_fill(~real, -torch.inf)),
        _softmax(torch.cat([column_scores, nil_score], dim=1)),
    )


def _fixed(batch: _Batch, settings: Pruning) -> _Problem:
    """Words near an event are cheaper, and every pair keeps the same share of its mass."""
    nearer = batch.steps.amin(0).gather(1, batch.rows).clamp_max(MAX_STEPS)
    cost = batch.distances + settings.step_cost * nearer[:, None]
    return _with_nil(batch, cost, cost.new_full((len(cost), 1), 1 - settings.nil_mass))


def _learned(batch: _Batch, settings: Pruning) -> _Problem:
    """Words that may decide the pair are cheaper, and mass is kept for their expected number."""
    if batch.block.relevance is None:
        raise InputError("This model has no learned cost. Use equations=default or paper.")
    odds = batch.block.relevance[batch.pairs].gather(1, batch.rows).to(batch.distances)
    cost = (batch.distances + 1) / 2 - RELEVANCE_COST * odds.clamp(*RELEVANCE_BOUNDS)[:, None]
    words = ((odds + GENEROSITY).sigmoid() * batch.real_rows).sum(1, True).clamp(*KEPT_WORDS)
    words = words * (1 - settings.nil_mass) / (1 - Pruning().nil_mass)
    return _with_nil(batch, cost, (words / batch.real_rows.sum(1, True)).clamp_max(KEPT_SHARE))


def _with_nil(batch: _Batch, cost: Tensor, kept: Tensor) -> _Problem:
    """Equal rows, anchors that share the mass `kept` of shape (pairs, 1), and NIL with the rest."""
    column_mass = torch.cat([_uniform(batch.real_columns, cost) * kept, 1 - kept], dim=1)
    cost = torch.nn.functional.pad(cost, (0, 0, 0, 1), value=NIL_COST)
    return cost, _uniform(batch.real_rows, cost), column_mass


_EQUATIONS = {"paper": _printed, "default": _fixed, "learned": _learned}


def _listed(mask: Tensor) -> tuple[Tensor, Tensor]:
    """The marked indices of each row, padded with zeros, and a mask that is false on padding."""
    counts = mask.sum(1, keepdim=True)
    real = torch.arange(int(counts.max()), device=mask.device) < counts
    return torch.zeros_like(real, dtype=torch.long).masked_scatter_(
        real, mask.nonzero()[:, 1]
    ), real


def _uniform(mask: Tensor, like: Tensor) -> Tensor:
    return mask.to(like.dtype) / mask.sum(1, keepdim=True)


def _softmax(scores: Tensor) -> Tensor:
    """Softmax that leaves a trace of mass on every real entry, however long the document."""
    shifted = scores - scores.amax(1, keepdim=True)
    return shifted.where(shifted.isinf(), shifted.clamp_min(-80)).softmax(1)
