"""Batches that waste little on padding."""

from collections.abc import Iterator, Sequence


def by_length(lengths: Sequence[float], budget: int) -> Iterator[list[int]]:
    """Group indices of similar length, so that each group pads to at most `budget` in all."""
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[index] > budget:
            yield group
            group = []
        group.append(index)
    if group:
        yield group
