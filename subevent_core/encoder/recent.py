"""A memory of recent work, bounded by the words that it holds."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")
_WORDS = 30_000
#: What an entry costs besides its words, so that many tiny texts fill the memory too.
_OVERHEAD = 200


class Recent:
    """Threads may share it. The oldest results go first."""

    def __init__(self) -> None:
        self._entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(_WORDS, lambda e: e[1])
        self._lock = threading.Lock()

    def get(self, key: Hashable, words: int, compute: Callable[[], T]) -> T:
        """`compute()`, or its earlier result, for a text of this many `words`."""
        with self._lock:
            entry: tuple[T, int] | None = self._entries.get(key)
        if entry is None:
            entry = compute(), min(words + _OVERHEAD, _WORDS)
            with self._lock:
                self._entries[key] = entry
        return entry[0]

    def clear(self) -> None:
        """Forget everything."""
        with self._lock:
            self._entries.clear()
