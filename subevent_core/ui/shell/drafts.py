"""What visitors paste or upload, held in the server's memory under keys that go in the URL."""

import hmac
import secrets
import threading
from typing import TypeVar

import msgspec
from cachetools import LRUCache

from subevent_core import limits

T = TypeVar("T")
#: When the drafts take more bytes than this, those that were used longest ago go.
MAX_BYTES = 2**30

_secret = secrets.token_bytes()
_drafts: LRUCache[str, bytes] = LRUCache(MAX_BYTES, getsizeof=len)
_lock = threading.Lock()


def keep(value: object) -> str:
    """Hold anything that msgspec encodes. The same value gets the same unguessable key."""
    content = msgspec.msgpack.encode(value)
    limits.check("The upload", len(content), MAX_BYTES, "bytes")
    key = hmac.digest(_secret, content, "sha256")[:16].hex()
    with _lock:
        _drafts[key] = content
    return key


def kept(key: str, kind: type[T]) -> T | None:
    """The value under this key, or None if there is none of this kind, as after a restart."""
    with _lock:
        content = _drafts.get(key)
    try:
        return None if content is None else msgspec.msgpack.decode(content, type=kind)
    except msgspec.ValidationError:
        return None
