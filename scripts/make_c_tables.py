"""Write export/src/tables.c: the colour tables that Python fits cameras with, for the same fit in C.

Usage: python scripts/make_c_tables.py
"""

from pathlib import Path

import numpy as np

from cc_sdk.cameras.colorimetry import XYZ_TO_BRADFORD, planck_tangents, table
from cc_sdk.cameras.fit import FIT_KELVIN, surface_responses
from cc_sdk.cameras.plausibility import sensor_whitening
from cc_sdk.cameras.reference import REFERENCE_MATRICES
from cc_sdk.color import SRGB_TO_XYZ
from cc_sdk.targets.c_text import c_array

SOURCE = Path(__file__).parents[1] / "export/src/tables.c"


def tables():
    """By their names in export/src/colorimetry.h, which says what each holds."""
    return {
        "cc_srgb_to_xyz": SRGB_TO_XYZ,
        "cc_xyz_to_bradford": XYZ_TO_BRADFORD,
        "cc_planckian_locus": np.hstack([table("planck_uv"), planck_tangents()]),
        "cc_reference_matrices": REFERENCE_MATRICES.xyz_to_camera,
        "cc_fit_kelvin": FIT_KELVIN,
        "cc_fit_surfaces": surface_responses(table("observer")),
        "cc_sensor_mean": table("sensor_mean"),
        "cc_sensor_whitening": np.tril(sensor_whitening()),
    }


if __name__ == "__main__":
    arrays = (c_array(name, values, size=values.size, is_static=False) for name, values in tables().items())
    start = '/* Written by scripts/make_c_tables.py. */\n#include "colorimetry.h"'
    SOURCE.write_text("\n\n".join([start, *arrays]) + "\n")
