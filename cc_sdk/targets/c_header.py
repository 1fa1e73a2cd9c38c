"""cc_camera.h: one model's and camera's constants for the C library."""

import re
from importlib.metadata import version

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras import Camera
from cc_sdk.cameras.colorimetry import planck_tangents, table
from cc_sdk.estimation.controls import MODES, modes_of
from cc_sdk.frames.shading_choice import ROUGH_KELVIN, blue_shares
from cc_sdk.modelfile.loaded_model import LoadedModel
from cc_sdk.targets.c_model import CModel
from cc_sdk.targets.c_text import c_array, c_floats, c_string

FORMAT_VERSION = 1
_ISOTHERM_STEP_MIRED = 10
# Its rows give CIE 1960 u and v times their denominator, and that denominator.
_XYZ_TO_UV = np.array([[4, 0, 0], [0, 6, 0], [1, 15, 3]])


def camera_header(model: LoadedModel, generated: CModel | None = None) -> str:
    camera, (height, width), release = model.camera, model.input_size, version("cc-sdk")
    major, minor, patch = map(int, [*re.findall(r"\d+", release), 0][:3])
    return f"""\
/* Written by `cc-sdk export --bundle`. It belongs to the model files beside it. */
#ifndef CC_CAMERA_H
#define CC_CAMERA_H

#include "cc_sdk.h"

#define CC_SDK_VERSION {c_string(release)}
#define CC_SDK_VERSION_MAJOR {major}
#define CC_SDK_VERSION_MINOR {minor}
#define CC_SDK_VERSION_PATCH {patch}
#define CC_BUNDLE_FORMAT_VERSION {FORMAT_VERSION}
#define CC_CAMERA_NAME {c_string(camera.name if camera else "")}
#define CC_MODEL_NAME {c_string(model.record.model)}
#define CC_MODEL_PRECISION {c_string(model.record.precision)}
#define CC_MODEL_TRAINING_DATA {c_string(model.record.training_data)}
#define CC_MODEL_LICENCE {c_string(model.record.licence)}
#define CC_MODEL_HEIGHT {height}
#define CC_MODEL_WIDTH {width}
#define CC_MODEL_PREDICTS_ERROR {model.predicts_error:d}

/* The illuminant to use until a frame has had signal. */
static const float CC_DAYLIGHT_WHITE[3] = {c_floats(model.daylight_white)};

{_camera_definition(camera)}

{_mode_definitions(camera)}

{_shading_definition(camera)}

{_model_definitions(generated, camera)}

#endif
"""


def _mode_definitions(camera: Camera | None) -> str:
    names, ranges = [*MODES, "custom"], modes_of(camera)
    return "\n".join(
        [
            "/* For cc_controls, in the order of libcamera's AwbMode. Only a tuning file can give `custom` a range. */",
            "static const cc_range CC_MODES[] = {",
            *(f"    {c_floats(ranges.get(name, (0, 0)))}," for name in names),
            "};",
            *(f"#define CC_MODE_{name.upper()} (&CC_MODES[{index}])" for index, name in enumerate(names)),
        ]
    )


def _model_definitions(generated: CModel | None, camera: Camera | None) -> str:
    if generated is None:
        return "#define CC_MODEL_IN_C 0\n#define CC_TRUNK_OUTPUTS 0"
    trunk = generated.trunk
    lines = ["#define CC_MODEL_IN_C 1"]
    # The scratch holds the shading map until the model needs it.
    lines += [f"#define CC_SCRATCH_VALUES {max(generated.scratch_values, _shading_values(camera))}"]
    lines += [f"#define CC_TRUNK_OUTPUTS {len(trunk.outputs) if trunk else 0}"]
    if generated.map_size:
        lines += [f"#define CC_MAP_HEIGHT {generated.map_size[0]}", f"#define CC_MAP_WIDTH {generated.map_size[1]}"]
    if trunk:
        lines += [f"#define CC_TRUNK_INPUT_BYTES {trunk.input.size}"]
        lines += [f"static const size_t CC_TRUNK_OUTPUT_BYTES[] = {{{', '.join(str(p.size) for p in trunk.outputs)}}};"]
    return "\n".join([*lines, '#include "cc_model.h"'])


def _shading_values(camera: Camera | None) -> int:
    return camera.shading.gains(camera.shading.kelvin[0]).size if camera and camera.shading else 1


def _camera_definition(camera: Camera | None) -> str:
    if camera is None:
        return "static const cc_camera CC_CAMERA = {NULL, 0};"
    lowest, highest = table("planck_mired")[[0, -1]]
    # The camera's matrix bends at each temperature that it was calibrated at.
    mireds = np.union1d(
        np.arange(lowest, highest + 1, _ISOTHERM_STEP_MIRED), (1e6 / camera.color_matrices.kelvin).round()
    )
    rows = "".join(f"    {{{', '.join(map(c_floats, _isotherm(camera, mired)))}}},\n" for mired in mireds)
    return (
        f"static const cc_isotherm CC_ISOTHERMS[] = {{\n{rows}}};\n"
        f"static const cc_camera CC_CAMERA = {{CC_ISOTHERMS, {len(mireds)}}};"
    )


def _shading_definition(camera: Camera | None) -> str:
    start = "static const cc_shading_tables CC_SHADING_TABLES ="
    if camera is None or (tables := camera.shading) is None:
        return f"#define CC_SHADING_VALUES 1\n{start} {{0, 0, 0, NULL, NULL, NULL, 0, NULL}};"
    whites = np.column_stack([blue_shares(camera), ROUGH_KELVIN])
    arrays = {"KELVIN": tables.kelvin, "COLORS": tables.colors, "LUMINANCE": tables.luminance, "WHITES": whites}
    lines = [c_array(f"CC_TABLE_{name}", values) for name, values in arrays.items()]
    count, rows, columns, _ = tables.colors.shape
    return "\n".join(
        [
            f"#define CC_SHADING_VALUES {_shading_values(camera)}",
            *lines,
            f"{start} {{",
            f"    {rows}, {columns}, {count}, CC_TABLE_KELVIN, CC_TABLE_COLORS, CC_TABLE_LUMINANCE, {len(whites)}, "
            "CC_TABLE_WHITES,\n};",
        ]
    )


def _isotherm(camera: Camera, mired: float) -> list[ArrayLike]:
    """The fields of a cc_isotherm. In camera RGB the line needs no iteration, since it has its own matrix."""
    columns = np.hstack([table("planck_uv"), planck_tangents()]).T
    u, v, du, dv = (np.interp(mired, table("planck_mired"), column) for column in columns)
    uv_to_camera = camera.color_matrices.at(1e6 / mired) @ np.linalg.inv(_XYZ_TO_UV)
    camera_to_uv = np.linalg.inv(uv_to_camera)
    offsets = camera_to_uv[:2] - np.outer([u, v], camera_to_uv[2])
    along, across = np.array([[du, dv], [-dv, du]]) @ offsets
    return [mired, along, across, camera_to_uv[2], camera.color_matrices.camera_to_srgb_at(1e6 / mired)]
