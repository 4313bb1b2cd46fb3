"""A memory of recent work, bounded by the words that it holds."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")
_WORDS = 30_000
#: What an entry costs besides its words, so that many tiny texts fill the memory too.
_OVERHEAD = 200


class Recent:
    """Threads may share it. The oldest results go first, unless it is to `keep_all`."""

    def __init__(self, keep_all: bool = False) -> None:
        self._entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(
            math.inf if keep_all else _WORDS, lambda entry: entry[1]
        )
        self._lock = threading.Lock()

    def get(self, key: Hashable, words: int, compute: Callable[[], T]) -> T:
        """`compute()`, or its earlier result, for a text of this many `words`."""
        return self.many([(key, words)], lambda _: [compute()])[0]

    def many(
        self, asked: Sequence[tuple[Hashable, int]], compute: Callable[[list[int]], Sequence[T]]
    ) -> list[T]:
        """As `get`, for keys with their words. `compute` is given the indices of the new ones."""
        with self._lock:
            entries: list[Any] = [self._entries.get(key) for key, _ in asked]
        if new := [index for index, entry in enumerate(entries) if entry is None]:
            for index, result in zip(new, compute(new), strict=True):
                key, words = asked[index]
                with self._lock:
                    entries[index] = result, min(words + _OVERHEAD, _WORDS)
                    self._entries[key] = entries[index]
        return [result for result, _ in entries]

    def clear(self) -> None:
        """Forget everything."""
        with self._lock:
            self._entries.clear()
