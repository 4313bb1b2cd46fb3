"""Sinkhorn's algorithm for many small problems of unequal size at once."""

from dataclasses import dataclass

import torch
from torch import Tensor

from subevent_core.nn.hardware import portions

#: A plan has converged when its marginals are off by less than this in total. The mass is 1.
TOLERANCE = 1e-3
MAX_ITERATIONS = 1000
CHECK_EVERY = 5
# Steps longer than Sinkhorn's own reach the same plan in far fewer iterations. They are only
# known to converge near the solution, so problems that are still open later take plain steps.
_OVERRELAXATION, _OVERRELAXED_ITERATIONS = 1.5, 200


@dataclass(frozen=True)
class Solution:
    """Solved problems.

    Attributes:
        shares: The plan with each row scaled to sum to 1. Shape (problems, columns, rows).
        errors: The column marginals' L1 error at each check, and NaN once a problem has
            converged. The row marginals are exact. Shape (checks, problems).
    """

    shares: Tensor
    errors: Tensor


def sinkhorn(cost: Tensor, *, rows: Tensor, columns: Tensor, regularisation: float) -> Solution:
    """Solve  min <P, C> - regularisation * H(P)  over plans P with the given marginals.

    Each problem stops when it has converged, so its plan does not depend on the others.
    Gradients reach `cost` through the final step, with the column potentials held fixed.

    Args:
        cost: Rows come last, being the longer side. Shape (problems, columns, rows).
        rows: Masses that sum to 1, with 0 on padding. Shape (problems, rows).
        columns: The same. Shape (problems, columns).
    """
    logits = (cost / -regularisation).masked_fill(columns[..., None] == 0, -torch.inf)
    logits = logits - logits.detach().amax(1, keepdim=True)
    # The floor keeps denormal numbers, which are slow on a CPU, out of the products.
    floor = -60.0 if cost.dtype == torch.float32 else -600.0
    kernel = logits.clamp_min(floor).exp()
    scales, errors = _column_scales(kernel.detach(), rows[:, None], columns[:, None])
    weighted = kernel * scales.mT
    return Solution(weighted / weighted.sum(1, keepdim=True), errors)


def _column_scales(kernel: Tensor, rows: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
    """A converged problem keeps its result, and leaves the batch when the host next looks."""
    wait_every = CHECK_EVERY * portions(kernel.device).checks_per_wait
    tiny = torch.finfo(kernel.dtype).tiny
    result = torch.empty_like(columns)
    errors = []
    active = torch.arange(len(kernel), device=kernel.device)
    going = torch.ones_like(active, dtype=torch.bool)
    v = columns / (rows @ kernel.mT).clamp_min(tiny)
    v /= v.amax(-1, keepdim=True)
    for iteration in range(1, MAX_ITERATIONS + 1):
        received = ((rows / (v @ kernel)) @ kernel.mT).mul_(v)
        step = columns / received.clamp_min(tiny)
        if iteration % CHECK_EVERY == 0:
            error = (received - columns).abs().sum((1, 2)).where(going, torch.nan)
            errors.append(error.new_full((len(result),), torch.nan).index_put_((active,), error))
            result[active] = v.where(going[:, None, None], result[active])
            going = error >= TOLERANCE
            if iteration % wait_every == 0:
                if not len(still := going.nonzero()[:, 0]):
                    break
                if len(still) < len(active):
                    active, going, kernel, rows, columns, v, step = (
                        tensor.index_select(0, still)
                        for tensor in (active, going, kernel, rows, columns, v, step)
                    )
            v /= v.amax(-1, keepdim=True)
        if iteration <= _OVERRELAXED_ITERATIONS:
            step *= step.clamp(0.25, 4).pow_(_OVERRELAXATION - 1)
        v *= step
    return result, torch.stack(errors)
