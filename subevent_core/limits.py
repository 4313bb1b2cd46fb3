"""The stated limits on input. Anything beyond them is refused before work starts."""

from subevent_core.errors import InputError

MAX_FILE_BYTES = 200 * 2**20
MAX_CHARACTERS = 1_000_000
MAX_WORDS = 100_000
MAX_MENTIONS = 15_000
#: A text with more words is no error, but is processed in ways that save memory.
LONG_WORDS = 20_000


def check(name: str, count: int, limit: int, unit: str) -> None:
    """Refuse `name` if it holds more than `limit` of `unit`."""
    if count > limit:
        raise InputError(f"{name}: {count:,} {unit}, over the limit of {limit:,}. Split it up.")
