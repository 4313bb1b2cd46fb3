"""Files to documents and back."""

from subevent_core.formats.files import read, read_bytes, read_uploads

__all__ = ["read", "read_bytes", "read_uploads"]
