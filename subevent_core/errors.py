"""The errors that a user can fix. Every interface shows them as one line, without a traceback."""


class LensError(Exception):
    """Something the user can put right. The message says what, where and what to do."""


class InputError(LensError, ValueError):
    """A text, file or setting that cannot be used."""


class ModelError(LensError):
    """A model that cannot be found, downloaded or read."""
