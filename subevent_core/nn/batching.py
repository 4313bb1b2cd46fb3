"""Batches that waste little on padding."""

from collections.abc import Iterator, Sequence


def by_length(lengths: Sequence[float], budget: int, *, padded: bool = True) -> Iterator[list[int]]:
    """Group indices of similar length, so that each group pads to at most `budget` in all.

    Unless `padded`, those of a group are equally long.
    """
    group: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        full = (len(group) + 1) * lengths[index] > budget
        if group and (full or not (padded or lengths[index] == lengths[group[0]])):
            yield group
            group = []
        group.append(index)
    if group:
        yield group
