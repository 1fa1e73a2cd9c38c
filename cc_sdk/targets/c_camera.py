"""A camera as C data: a bundle's default camera, or a header of its own."""

import re
from pathlib import Path

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.errors import CCError
from cc_sdk.estimation.controls import MODES, modes_of
from cc_sdk.files import PathLike, bundled_folder, write_whole
from cc_sdk.frames.shading_choice import ROUGH_KELVIN, blue_shares
from cc_sdk.targets.c_text import c_array, c_floats, c_string, include_guard

FORMAT_VERSION = 2
"""Of cc_camera's layout, and so of every header that holds one."""
MODE_NAMES = (*MODES, "custom")
# CC_MOST_MATRICES in cc_sdk.h.
_MOST_MATRICES = 36
_LIBRARY_HEADERS = ("cc_camera.h", "cc_model.h", "cc_sdk.h")


def write_camera_header(camera: Camera, path: PathLike) -> str:
    """Write a header that holds only this camera. Returns its name in C, which is cc_camera_wide for wide.h."""
    name = "cc_camera_" + re.sub(r"[^a-z0-9]", "_", Path(path).stem.lower())
    library = (bundled_folder("export") / "include/cc_sdk.h").read_text()
    if Path(path).name.lower() in _LIBRARY_HEADERS or f" {name}(" in library:
        raise CCError(f"A bundle already uses this name. Received: output={path}. Name it after the camera.")
    if camera.problem:
        raise CCError(camera.problem)
    definitions = "\n\n".join(
        [
            f"#define {name.upper()}_DESCRIPTION {c_string(camera.name)}",
            modes_definition(camera, f"{name}_modes"),
            camera_definition(camera, name, f"{name}_shading_tables"),
        ]
    )
    # Two different cameras of one name must clash. With one guard, the second would silently be the first.
    guard = include_guard(name, definitions)
    text = f"""\
/* One camera, written by `cc-sdk export` in format {FORMAT_VERSION}. Use it as `options.camera = &{name}`. */
#ifndef {guard}
#define {guard}

#include "cc_sdk.h"
#if !defined CC_CAMERA_FORMAT_VERSION || CC_CAMERA_FORMAT_VERSION < {FORMAT_VERSION}
#error "This camera needs a newer bundle."
#endif

{definitions}

#endif
"""
    write_whole(path, text.encode())
    return name


def modes_definition(camera: Camera | None, name: str) -> str:
    ranges = modes_of(camera)
    return "\n".join(
        [
            "/* For cc_controls, in the order of libcamera's AwbMode. Only a tuning file can give `custom` a range. */",
            f"static const cc_range {name}[] = {{",
            *(f"    {c_floats(ranges.get(mode, (0, 0)))}," for mode in MODE_NAMES),
            "};",
        ]
    )


def camera_definition(camera: Camera | None, name: str, tables_name: str) -> str:
    """A cc_camera and its cc_shading_tables. The fields go by position, since C++ includes these headers too."""
    start = f"{_shading_definition(camera, tables_name)}\n\nstatic const cc_camera {name} ="
    if camera is None:
        return f"{start} {{NULL, 0, 0, {{0}}, {{{{0}}}}, {{0}}, {{0}}, {{0}}, NULL}};"
    matrices = camera.color_matrices
    if len(matrices.kelvin) > _MOST_MATRICES:
        raise CCError(f"A camera in C has at most {_MOST_MATRICES} lights. Received: {len(matrices.kelvin)}.")
    rows = "".join(f"        {c_floats(matrix)},\n" for matrix in matrices.xyz_to_camera)
    return f"""\
{start} {{
    NULL, 0, {len(matrices.kelvin)},
    /* kelvin */ {c_floats(matrices.kelvin)},
    /* xyz_to_camera */ {{
{rows}    }},
    /* camera_to_reference */ {c_floats(camera.camera_to_reference)},
    /* daylight_white */ {c_floats(camera.daylight_white)},
    /* unit_ratios */ {{1, 1, 1}},
    &{tables_name},
}};"""


def shading_values(camera: Camera | None) -> int:
    """The floats in a map that is made from the camera's shading tables."""
    return camera.shading.gains(camera.shading.kelvin[0]).size if camera and camera.shading else 1


def _shading_definition(camera: Camera | None, name: str) -> str:
    start = f"static const cc_shading_tables {name} ="
    if camera is None or (tables := camera.shading) is None:
        return f"{start} {{0, 0, 0, NULL, NULL, NULL, 0, NULL}};"
    whites = np.column_stack([blue_shares(camera), ROUGH_KELVIN])
    arrays = {"kelvin": tables.kelvin, "colors": tables.colors, "luminance": tables.luminance, "whites": whites}
    prefix, (count, rows, columns, _) = name.lower(), tables.colors.shape
    fields = f"{rows}, {columns}, {count}, {prefix}_kelvin, {prefix}_colors, {prefix}_luminance"
    lines = [c_array(f"{prefix}_{part}", values) for part, values in arrays.items()]
    return "\n".join([*lines, f"{start} {{\n    {fields},\n    {len(whites)}, {prefix}_whites,\n}};"])
