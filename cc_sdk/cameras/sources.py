"""Finds out what kind of calibration a name or file is, and hands it to that kind's reader."""

import json
from pathlib import Path
from typing import Any

from cc_sdk.errors import CCError

_PROFILES = Path(__file__).with_name("profiles")


def builtin_names() -> list[str]:
    """The cameras whose profiles ship with the package."""
    return sorted(file.stem for file in _PROFILES.glob("*.json"))


def read_source(source: str) -> dict[str, Any]:
    """A whole profile, or just the `name` and `calibration` to fit one from."""
    from cc_sdk.cameras.raw_file import read_raw_file

    if source.lower() in builtin_names():
        return json.loads((_PROFILES / f"{source.lower()}.json").read_text())
    path = Path(source)
    if not path.is_file():
        raise CCError(f"A camera is a file or one of {', '.join(builtin_names())}. Received: camera={source!r}.")
    if path.suffix == ".json":
        return json.loads(path.read_text())
    name, calibration = read_raw_file(path)
    return {"name": name, "calibration": calibration}
