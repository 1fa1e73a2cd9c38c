"""Auto white balance for any camera."""

from cc_sdk.errors import CCError

__all__ = ["CCError"]
