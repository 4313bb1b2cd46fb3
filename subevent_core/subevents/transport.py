"""The transport problem: align the words off a pair's path to the path's words, or to NIL."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from subevent_core.nn.batching import by_length
from subevent_core.subevents.pairs import Block
from subevent_core.subevents.settings import Pruning
from subevent_core.subevents.sinkhorn import Solution, sinkhorn

#: Tree steps beyond this add no further cost.
MAX_STEPS = 6
#: With NIL's mass fixed, its constant cost shifts no mass. Near the others, it converges soonest.
NIL_COST = 1.4
_BATCH_CELLS = 400_000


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
    for group in by_length(sizes.tolist(), _BATCH_CELLS):
        pairs = solvable[group]
        rows, real_rows = _listed(is_row[pairs])
        columns, real_columns = _listed(is_column[pairs])
        cost = distances[column_slot[columns]].take_along_dim(row_slot[rows][:, None], dim=2)
        steps = block.steps[:, pairs].to(cost.dtype) * settings.syntax
        if settings.equations == "paper":
            syntax = steps.amax(0)
            row_scores = syntax.gather(1, rows)
            nil_score = (row_scores * real_rows).sum(1, True) / real_rows.sum(1, True)
            column_scores = syntax.gather(1, columns).masked_fill(~real_columns, -torch.inf)
            row_mass = _softmax(row_scores.masked_fill(~real_rows, -torch.inf))
            column_mass = _softmax(torch.cat([column_scores, nil_score], dim=1))
            nil_vectors = _uniform(is_column[pairs], vectors) @ vectors
            nil_cost = torch.cdist(nil_vectors, vectors).gather(1, rows).to(cost.dtype)
            nil_cost = nil_cost if settings.semantics else torch.ones_like(nil_cost)
        else:
            nearer = steps.amin(0).gather(1, rows).clamp_max(MAX_STEPS)
            cost = cost + settings.step_cost * nearer[:, None]
            row_mass = _uniform(real_rows, cost)
            column_mass = _uniform(real_columns, cost) * (1 - settings.nil_mass)
            column_mass = torch.nn.functional.pad(column_mass, (0, 1), value=settings.nil_mass)
            nil_cost = torch.full_like(row_mass, NIL_COST)
        cost = torch.cat([cost, nil_cost[:, None]], dim=1)
        solution = sinkhorn(
            cost, rows=row_mass, columns=column_mass, regularisation=settings.regularisation
        )
        yield Transport(pairs, rows, columns, row_mass, column_mass, cost, solution)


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
