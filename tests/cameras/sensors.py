"""Published matrices, the simulated sensor of examples/cameras, and a small DNG writer."""

from pathlib import Path

import numpy as np
import tifffile

from cc_sdk.color import angle_deg

EXAMPLES = Path(__file__).parents[2] / "examples/cameras"
# Adobe's matrices for the Nikon D810.
NIKON_A = np.array([[1.0354, -0.4532, 0.0031], [-0.5168, 1.2906, 0.2518], [-0.0733, 0.1407, 0.8361]])
NIKON_D65 = np.array([[0.9369, -0.3195, -0.0791], [-0.4488, 1.243, 0.2301], [-0.0893, 0.1796, 0.6872]])
# CIE 15, table T.3.
XYZ_A, XYZ_D65 = np.array([1.0985, 1, 0.3558]), np.array([0.9504, 1, 1.0888])

_TAGS = {"Make": 271, "Model": 272, "ColorMatrix1": 50721, "ColorMatrix2": 50722, "CameraCalibration1": 50723}
_TAGS |= {"CameraCalibration2": 50724, "AnalogBalance": 50727, "AsShotNeutral": 50728, "UniqueCameraModel": 50708}
_TAGS |= {"CalibrationIlluminant1": 50778, "CalibrationIlluminant2": 50779, "CameraCalibrationSignature": 50931}


def sensitivities():
    table = np.loadtxt(EXAMPLES / "sensitivities.csv", delimiter=",", skiprows=1)
    return table[:, 0], table[:, 1:]


def whites_apart_deg(first, second):
    """How differently two profiles of one sensor map its whites, at worst."""
    whites = np.array([first.white_at(kelvin) for kelvin in (2856, 4000, 5003, 6504)])
    return angle_deg(whites @ first.camera_to_reference.T, whites @ second.camera_to_reference.T).max()


def write_dng(path, **tags):
    extra = [(50706, "B", 4, (1, 4, 0, 0)), (33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    for name, value in tags.items():
        if isinstance(value, str):
            extra.append((_TAGS[name], "s", 0, value))
        elif isinstance(value, int):
            extra.append((_TAGS[name], "H", 1, value))
        else:
            pairs = [n for x in np.ravel(value) for n in (round(x * 10000), 10000)]
            extra.append((_TAGS[name], "2i", len(pairs) // 2, pairs))
    tifffile.imwrite(path, np.full((32, 32), 500, np.uint16), photometric=32803, extratags=extra, metadata=None)
    return path
