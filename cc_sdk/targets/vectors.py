"""Test vectors for bring-up: simulated raw frames, each with its model input and the results that Python gives."""

import json
from typing import Any

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.frames import Frame, make_thumbnail
from cc_sdk.frames.mipi import pack_mipi
from cc_sdk.frames.patterns import bayer_cfa
from cc_sdk.modelfile.check import DRIFT_LIMITS_DEG
from cc_sdk.modelfile.loaded_model import LoadedModel
from cc_sdk.targets.c_text import c_floats
from cc_sdk.targets.npu import Trunk, trunk_codes

FORMAT_VERSION = 1
STAND_IN_CAMERA = "canon_600d"
"""The vectors of a bundle for any camera are for this one, which the check makes from its two matrices."""
_WIDTH, _HEIGHT, _PATCH = 320, 240, 20
_PADDING_BYTES = 16
# Name: the C format, bits, pattern, and the light's colour relative to daylight. Highlights clip in the brighter ones.
_CASES = {
    "daylight_bayer16": ("CC_BAYER16", 14, "RGGB", (1, 1, 1)),
    "warm_raw10": ("CC_RAW10", 10, "BGGR", (2.2, 1.4, 0.8)),
    "cool_raw12": ("CC_RAW12", 12, "GRBG", (1.4, 1.6, 1.8)),
    "black_raw10": ("CC_RAW10", 10, "GBRG", (0, 0, 0)),
}


def vector_files(model: LoadedModel, has_default_camera: bool = True) -> dict[str, bytes]:
    """The bundle's folder vectors/, by path."""
    files: dict[str, bytes] = {}
    entries = []
    for name, (c_format, bits, pattern, tint) in _CASES.items():
        black, white, is_packed = 2 ** (bits - 4), 2**bits - 1, c_format != "CC_BAYER16"
        mosaic = np.rint(black + (white - black) * _mosaic(model.daylight_white * tint, pattern)).astype("<u2")
        rows = pack_mipi(mosaic, bits) if is_packed else mosaic.view(np.uint8)
        rows = np.pad(rows, ((0, 0), (0, _PADDING_BYTES)), constant_values=255)
        thumbnail = make_thumbnail(Frame.from_bayer(mosaic, pattern, black, white), model.input_size)
        paths = {"frame_path": f"vectors/{name}.raw", "tensor_path": f"vectors/{name}.f32"}
        files |= zip(paths.values(), [rows.tobytes(), thumbnail.pixels.astype("<f4").tobytes()], strict=True)
        frame = {"format": c_format, "pattern": pattern, "width": _WIDTH, "height": _HEIGHT, "bits": bits}
        frame |= {"stride_bytes": rows.shape[1], "black_level": black, "white_level": white}
        entries.append(paths | frame | {"fallback": thumbnail.fallback} | _results(model, thumbnail.pixels))
    # As an angle in radians, which for unit vectors bounds each channel's difference.
    tolerance = np.radians(DRIFT_LIMITS_DEG[model.record.precision][1])
    expected = {"format_version": FORMAT_VERSION, "illuminant_tolerance": tolerance, "vectors": entries}
    matrices = [] if has_default_camera else Camera.load(STAND_IN_CAMERA).calibration["matrices"]
    expected |= {"camera": matrices} if matrices else {}
    return files | {
        "vectors/expected.json": json.dumps(expected, indent=1).encode(),
        "vectors/cc_vectors.h": _header(entries, tolerance, matrices).encode(),
    }


def trunk_vector_files(float_model: LoadedModel, trunk: Trunk, vectors: dict[str, bytes]) -> dict[str, bytes]:
    """The trunk's input and outputs for the first of `vector_files`."""
    tensor = np.frombuffer(vectors[f"vectors/{next(iter(_CASES))}.f32"], "<f4").reshape(*float_model.input_size, 3)
    names = ["input", *(f"output_{number}" for number in range(len(trunk.outputs)))]
    codes = trunk_codes(float_model.content, trunk, tensor)
    return {f"vectors/trunk_{name}.i8": each.tobytes() for name, each in zip(names, codes, strict=True)}


def _mosaic(light: np.ndarray, pattern: str) -> np.ndarray:
    """A shaded patchwork, from 0 to 1."""
    random = np.random.RandomState(0)
    patches = (_HEIGHT // _PATCH, _WIDTH // _PATCH)
    surfaces = random.uniform(0.25, 1, (*patches, 1)) ** 2 * random.uniform(0.6, 1.1, (*patches, 3)) * light
    rows, columns = np.indices((_HEIGHT, _WIDTH))
    values = surfaces[rows // _PATCH, columns // _PATCH, bayer_cfa(pattern)[rows % 2, columns % 2]]
    return np.minimum(values * np.linspace(0.7, 1, _WIDTH), 1)


def _results(model: LoadedModel, tensor: np.ndarray) -> dict[str, Any]:
    illuminant, expected_error = model.run(tensor)
    return {
        "illuminant": illuminant.tolist(),
        "expected_error_deg": expected_error,
        "gains": (illuminant[1] / illuminant).tolist(),
        "cct_kelvin": model.camera.temperature(illuminant)[0] if model.camera else None,
    }


def _header(entries: list[dict[str, Any]], tolerance: float, matrices: list[dict[str, Any]]) -> str:
    arguments = ", ".join(f"(const float[]){c_floats(m['xyz_to_camera'])}, {c_floats(m['kelvin'])}" for m in matrices)
    camera = f"/* The arguments of cc_camera_from_matrices. */\n#define CC_VECTOR_MATRICES {arguments}\n" * bool(
        matrices
    )
    return f"""\
/* expected.json, for programs/check_vectors.c. 0 stands for null. */
#include "cc_sdk.h"

#define CC_VECTOR_TOLERANCE {c_floats(tolerance)}
#define CC_TRUNK_TOLERANCE {c_floats(np.radians(DRIFT_LIMITS_DEG["int8"][1]))}
{camera}
typedef struct {{
    const char *frame_path, *tensor_path;
    cc_frame frame;
    bool has_signal;
    float illuminant[3], expected_error_deg, gains[3], cct_kelvin;
}} cc_vector;

static const cc_vector CC_VECTORS[] = {{
{"".join(map(_initialiser, entries))}}};
"""


def _initialiser(entry: dict[str, Any]) -> str:
    results = (c_floats(entry[key] or 0) for key in ("illuminant", "expected_error_deg", "gains", "cct_kelvin"))
    return (
        '    {{"{frame_path}", "{tensor_path}",\n'
        "     {{NULL, 0, {stride_bytes}, {width}, {height}, {format}, CC_{pattern}, "
        "{{{black_level}}}, {white_level}}},\n"
        "     {has_signal:d}, {results}}},\n"
    ).format(**entry, has_signal=entry["fallback"] is None, results=", ".join(results))
