"""Finds out what kind of calibration a name or file is, and hands it to that kind's reader."""

import codecs
import json
import re
from pathlib import Path
from typing import Any

from cc_sdk.cameras.sources.android import Cameras, cameras_in_dumpsys, cameras_in_json
from cc_sdk.cameras.sources.json_file import parse_json
from cc_sdk.cameras.sources.measurements import rawtoaces_calibration, table_calibration
from cc_sdk.cameras.sources.raw_calibration import read_raw_file
from cc_sdk.cameras.sources.stated_matrices import has_matrices, stated_calibration
from cc_sdk.cameras.sources.tuning import tuning_blocks, tuning_calibration
from cc_sdk.cameras.sources.yaml_tuning import YAML_TUNING, yaml_tuning_calibration
from cc_sdk.cameras.values import Calibration, well_formed
from cc_sdk.csv_files import read_table
from cc_sdk.errors import CCError
from cc_sdk.text_files import read_text

_PROFILES = Path(__file__).parents[1] / "profiles"
# A phone with many cameras dumps about 2 MB.
_MAX_TEXT_BYTES = 16 << 20
# Not just any bracket: instruments head their tables with titles such as [Data].
_JSON_START = re.compile(r"\s*(\{|\[(?![A-Za-z])|//|/\*)")


def builtin_names() -> list[str]:
    """The cameras whose profiles ship with the package."""
    return sorted(file.stem for file in _PROFILES.glob("*.json"))


def read_source(source: str, camera_id: str | None, light: float | str | None) -> dict[str, Any]:
    """A whole profile, or just the `name` and `calibration` to fit one from."""
    if source.lower() in builtin_names():
        return json.loads((_PROFILES / f"{source.lower()}.json").read_text())
    path = Path(source)
    if _is_binary(path):
        return _named(*read_raw_file(path))
    text = read_text(path, _MAX_TEXT_BYTES)
    if _JSON_START.match(text):
        with well_formed("The JSON file"):
            return _read_json(parse_json(text), path.stem, camera_id)
    if cameras := cameras_in_dumpsys(text):
        return _choose(cameras, path.stem, camera_id)
    if YAML_TUNING.search(text) or path.suffix.lower() in (".yaml", ".yml"):
        return _named(path.stem, yaml_tuning_calibration(text))
    return _named(path.stem, table_calibration(read_table(path), light))


def _is_binary(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(4096)
    except (OSError, ValueError) as error:
        raise CCError(
            f"A camera is a file that can be read, or one of {', '.join(builtin_names())}. Received: camera={path}."
        ) from error
    # PowerShell redirects in UTF-16, which `read_text` has the words for.
    return b"\0" in start and not start.startswith(codecs.BOM_UTF16_LE)


def _read_json(document: Any, name: str, camera_id: str | None) -> dict[str, Any]:
    if isinstance(document, dict):
        if "format_version" in document or "camera_to_reference" in document:
            return {"format_version": None, **document}
        if "spectral_data" in document:
            header = document.get("header", {})
            model = " ".join(str(header[key]) for key in ("manufacturer", "model") if header.get(key))
            return _named(model or name, rawtoaces_calibration(document))
        if tuning_blocks(document):
            return _named(name, tuning_calibration(document))
    if cameras := cameras_in_json(document):
        return _choose(cameras, name, camera_id)
    raise CCError(
        "A JSON calibration is a cc-sdk profile, a Raspberry Pi tuning file, rawtoaces spectral data, Android camera "
        f"characteristics or DNG tags such as ColorMatrix1. Received: {document!r:.80}. "
        "If the device states no matrices, use a colour chart or give no camera."
    )


def _choose(cameras: Cameras, name: str, camera_id: str | None) -> dict[str, Any]:
    """Never guesses between cameras: the front camera's profile would quietly spoil the back camera's pictures."""
    calibrated = [key for key, fields in cameras.items() if has_matrices(fields)] or list(cameras)[:1]
    if len(cameras) == 1 and (camera_id is None or "" in cameras):
        return _named(name, stated_calibration(*cameras.values()))
    chosen = calibrated if camera_id is None else [key for key in cameras if key.lower() == str(camera_id).lower()]
    if len(chosen) != 1:
        raise CCError(
            f"The file holds the cameras {', '.join(calibrated):.600}. Received: camera_id={camera_id!r}. Choose one "
            "with `cc-sdk camera create FILE --camera-id ID`, or Camera.load(file, camera_id=ID)."
        )
    return _named(f"{name} {chosen[0]}", stated_calibration(cameras[chosen[0]]))


def _named(name: str, calibration: Calibration) -> dict[str, Any]:
    return {"name": name, "calibration": calibration}
