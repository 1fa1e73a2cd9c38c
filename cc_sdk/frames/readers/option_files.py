"""Files that hold a lens-shading map, or a companding curve."""

from pathlib import Path

import numpy as np

from cc_sdk.cameras.sources.dng_tags import TIFF_SIGNATURES, first_directory
from cc_sdk.cameras.sources.json_file import parse_json
from cc_sdk.csv_files import read_table
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.frames.readers.dng.reader import read_dng
from cc_sdk.frames.readers.reading import naming_errors
from cc_sdk.frames.shading.maps import checked_shading
from cc_sdk.limits import refuse_too_large
from cc_sdk.text_files import read_text

_NPY_SIGNATURE = b"\x93NUM"


def read_shading(path: PathLike) -> np.ndarray:
    """The map in a .npy file, a DNG or an Android capture result in JSON, as `shading=` takes it.

    A DNG's map covers its default crop.

    Examples:
        >>> import numpy as np
        >>> import cc_sdk
        >>> np.save("lens.npy", np.full((13, 17, 4), 1.5))
        >>> cc_sdk.read_shading("lens.npy").shape
        (13, 17, 4)
    """
    path = Path(path)
    with naming_errors(path):
        start = _start(path)
        if start == _NPY_SIGNATURE:
            return np.asarray(checked_shading(_array(path)))
        if start not in TIFF_SIGNATURES:
            return np.asarray(checked_shading(_capture_result(path)))
        with path.open("rb") as file, first_directory(file) as tags:
            shading = read_dng(tags, None, {"check_pixels": False}).shading if tags and tags.page.is_dng else None
    if shading is None or shading is False:
        raise CCError(f"{path}: The file has no GainMap that can be taken to other frames.")
    return np.asarray(shading)


def read_curve(path: PathLike) -> np.ndarray:
    """A .npy file or a table, as `curve=` takes it: columns headed code and linear, or unheaded in that order."""
    path = Path(path)
    with naming_errors(path):
        if _start(path) == _NPY_SIGNATURE:
            return _array(path)
        table = read_table(path)
        if any(cell[:1].isdigit() for cell in table.header):
            raise CCError(f"A curve's rows hold only numbers. Received: {', '.join(table.header)}.")
        is_headed = table.find("code") is not None and (table.width == 1 or table.find("linear") is not None)
        points = table.numbers([table.column("code"), table.column("linear")] if is_headed else range(table.width))
        return points[:, 0] if points.shape[1] == 1 else points


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _array(path: Path) -> np.ndarray:
    mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    refuse_too_large(mapped.size // 4, 1)
    return np.array(mapped)


def _capture_result(path: Path) -> dict:
    try:
        document = parse_json(read_text(path))
    except CCError as error:
        raise CCError(f"A shading map is a .npy file, a DNG or an Android capture result in JSON. {error}") from error
    # The camera ITS tools write a list with one result for each request.
    if isinstance(document, list) and len(document) == 1 and isinstance(document[0], dict):
        return document[0]
    return document
