"""Write export/src/constants.h from the Python modules that own and explain those numbers.

Usage: python scripts/make_c_constants.py
"""

import importlib
from pathlib import Path

import numpy as np

HEADER = Path(__file__).parents[1] / "export/src/constants.h"

# By module: the names that C takes as they are, then those that it takes as `float`. A leading underscore is dropped.
# `NAME>OTHER` is called OTHER in C.
SHARED = {
    "cameras.colorimetry": ("", "A_KELVIN D50_KELVIN D65_KELVIN _MAX_DUV"),
    "cameras.color_matrices": ("", "_WARMEST_ADAPTED_KELVIN _COOLEST_ADAPTED_KELVIN"),
    "cameras.lights": ("", "CALIBRATION_KELVIN"),
    "cameras.plausibility": (
        "",
        """_RED_RANGE>DAYLIGHT_RED_RANGE _BLUE_RANGE>DAYLIGHT_BLUE_RANGE _NEUTRAL_DEG>NEUTRAL_DAYLIGHT_DEG
        _MOST_CONDITION _DIAGONAL_WITHIN _SAME_ROW_SUMS _MAX_DISTANCE>FURTHEST_SENSOR _NEAR>NEAR_SENSOR _MARGIN_SHARE
        _LEAST_MARGIN _MOST_MARGIN""",
    ),
    "cameras.calibration": ("", "_NO_CROSS_TALK _OTHER_SENSOR_DEG"),
    "cameras.fit": ("_FIT_ROUNDS", ""),
    "cameras.camera": ("", "_MAX_DAYLIGHT_MISS_DEG>MOST_DAYLIGHT_MISS_DEG MOST_UNIT_RATIO"),
    "frames.thumbnail.sampling": ("SAMPLES_PER_AXIS>CC_SAMPLES_PER_AXIS", ""),
    "frames.companding": ("_CODES", ""),
    "frames.shading.maps": ("MOST_GAIN", ""),
    "frames.shading_choice": ("_LEAST_MIRED _MOST_MIRED _MIRED_STEP", "_SAME_SURFACE _MIRED_PER_UNEVENNESS"),
    "frames.statistics": ("", "_ROUNDING"),
    "frames.thumbnailing": ("_SAMPLES_PER_CELL _LEAST_UNCLIPPED_SHARE", ""),
    "frames.levels": ("", "CLIP_MARGIN>CC_CLIP_MARGIN"),
    "frames.thumbnail.clipping": (
        """_OUTLIER_SHARE _FEWEST_CODES _FEWEST_ON_PLATEAU _ON_PLATEAU_PER_ABOVE _LEAST_VARIATION _TIMES_STEADIER
        _SHADES _FEW_SHADES _FLAT_SHARE _SPOT_REACH""",
        "LOWEST_CLIP _FAR_ABOVE_WHITE _PLATEAU_WIDTH _SHOULDER _NEARLY_EQUAL",
    ),
    "frames.thumbnail.darkness": (
        "_NOISE_STEP _FEWEST_DARK _LEAST_DARK_SHARE",
        "_LOUDEST_NOISE _TIMES_HOTTER _LIT_SHARE _LIT_NOISE_LEVELS _LIT_SHARE_OF_BRIGHTEST",
    ),
    "frames.checks.black": (
        """_FEWEST_SAMPLES _MOST_SAMPLES _ONE_UNDER_FLOOR_IN _ONE_OVER_TOP_IN _LOWEST_PEDESTAL_CODE _RAW_GREEN
        _SUNKEN_CELLS _SUNKEN_DEPTH _STANDARD_ERRORS>SUNKEN_STANDARD_ERRORS _DARK_CODES _DARK_SHARE_OF_SPAN
        _DARK_SHARE_OF_BLACK _DARK_SHARE_OF_DIP _BLACK_ERROR _PICTURE_VARIANCE _LEAST_VARIANCE _COLORED _LIT_IF_COLORED
        _LIT_IF_NEUTRAL _STEEP""",
        "_LOWEST_PEDESTAL _HIGHEST_PEDESTAL _FLOOR_SPREAD _OTHER_COLOR _USUAL_PEDESTALS _USUAL_PEDESTAL_MISS",
    ),
    "frames.checks.byte_order": ("_ROWS>SWAP_ROWS _COLUMNS>SWAP_COLUMNS _TIMES_SMOOTHER _FEWEST_LOW_BYTES", ""),
    "frames.checks.direction": ("", "_MOST_RISE_HALFWAY _TOP_OF_FALL_OFF _DARK_CORNER"),
    "frames.thumbnail.cells": (
        "CELL_SIDE>CC_CELL_SIDE _MOST_CELLS_PER_AXIS>CC_MOST_CELLS_PER_AXIS _FAINT_CODES",
        "_FAINT_SHARE_OF_BLACK _FAINT_SHARE_OF_TOP",
    ),
    "frames.checks.pattern": (
        """_FEWEST_CELLS _BRIGHTER _ON_BRIGHTER_DIAGONAL>DIAGONAL_EVIDENCE _ON_ANY_PAIR>PAIR_EVIDENCE _LEAST_CONTRAST
        _TILE _MOST_TILES_PER_AXIS _FEWEST_TILES""",
        "_STANDARD_ERRORS _BLOCK_CONTRAST _TIMES_STRONGER _BLOCK_AGREEMENT",
    ),
    "modelfile.contract": ("", "NO_SIGNAL_ERROR_DEG"),
    "estimation.controls": (
        "TINT_HALVINGS",
        """CHANNEL_FLOOR LOWEST_KELVIN HIGHEST_KELVIN LARGEST_DUV INSIDE_MIRED INSIDE_DUV DAYLIGHT_DUV LAMP_KELVIN
        DAYLIGHT_KELVIN""",
    ),
    "estimation.tracking.glance": (
        "SAMPLES_PER_AXIS>GLANCE_SAMPLES_PER_AXIS SIDE>TILE_SIDE WITNESS_TILES FEWEST_CELLS>FEWEST_COMPARED_CELLS",
        "FLAT",
    ),
    "estimation.tracking.light_filter": (
        """FRAME_INTERVAL_S LONGEST_INTERVAL_S FASTEST_SPEED LIGHT_SCATTERS SCATTERS_PER_TEXTURE LIGHT_TEXTURE
        SAME_CHROMA NEW_VIEW NOVELTY_POWER MOST_NOVELTY SCATTER_AS_TEXTURE LIGHT_NOVELTY CAMERA_NOVELTY SPENDING_S
        DUE_NOVELTY DUE_S VIEW_WEIGHT VIEW_VARIANCE SURPRISE SURPRISE_GAIN DOUBTFUL_DEG USUAL_ERROR_DEG LEAST_ERROR_DEG
        MOST_ERROR_DEG GLIDE_S SURER_NOVELTY EASING_S ARRIVED_DEG AT_REST""",
        "",
    ),
}


def literal(value, is_float):
    if np.ndim(value):
        return "{" + ", ".join(literal(each, is_float) for each in np.ravel(value).tolist()) + "}"
    return f"{float(value)!r}f" if is_float else repr(value)


def header():
    lines = [
        "/* Written by scripts/make_c_constants.py. The Python modules explain these numbers: change them there. */"
    ]
    lines += ["#ifndef CC_CONSTANTS_H", "#define CC_CONSTANTS_H"]
    for module, groups in SHARED.items():
        values = vars(importlib.import_module(f"cc_sdk.{module}"))
        lines += ["", f"/* cc_sdk/{module.replace('.', '/')}.py */"]
        for is_float, names in enumerate(groups):
            for name, _, other in (entry.partition(">") for entry in names.split()):
                lines.append(f"#define {other or name.lstrip('_')} {literal(values[name], is_float)}")
    return "\n".join([*lines, "", "#endif", ""])


if __name__ == "__main__":
    HEADER.write_text(header())
