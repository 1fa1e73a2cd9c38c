"""Calibration files in JSON."""

import json
from typing import Any

from cc_sdk.errors import CCError
from cc_sdk.packages import needing_packages

# The JSON5 parser is pure Python. Tuning files, the reason for it, have about 100 KB.
_MAX_JSON5_CHARACTERS = 500_000


def parse_json(text: str) -> Any:
    """Strict JSON of any size, or a smaller text with comments and trailing commas, as libcamera allows."""
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as strict_error:
            if len(text) > _MAX_JSON5_CHARACTERS:
                raise
            with needing_packages(f"The file is not strict JSON ({strict_error}). Allowing for comments"):
                import json5

            try:
                return json5.loads(text)
            except ValueError:
                raise strict_error from None
    except (ValueError, RecursionError) as error:
        raise CCError(f"The file must be valid JSON. Received: {error}.") from error
