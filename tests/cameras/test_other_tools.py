"""Calibrations that other tools write: libcamera's YAML, DCP profiles, DNG 1.6's lights, and Megapixels' matrix."""

import struct

import numpy as np
import pytest
import tifffile

from cc_sdk import Camera, CCError
from cc_sdk.color import angle_deg
from tests.cameras.sensors import NIKON_A, NIKON_D65, XYZ_D65, whites_apart_deg

NIKON = Camera.from_color_matrices({2856: NIKON_A, 6504: NIKON_D65})
PINEPHONE = np.array([[1.384, -0.3203, -0.0124], [-0.2728, 1.049, 0.1556], [-0.0506, 0.2577, 0.805]])
# The figures are from libcamera's rkisp1/data/mira220.yaml.
WHITES = """\
      colourGains:
        - ct: 6782
          gains: [ 1.7203, 1.6477 ]
        - ct: 2737
          gains: [ 1.1120, 2.4131 ]
        - ct: 3883
          gains: [ 1.4631, 21464e-4 ]
"""
MATRICES = """\
  - Ccm:
      ccms:
        - ct: 2737
          ccm: [ 1.83938, -0.15853, -0.68086, -0.95879, 2.53528, -0.57649,
                 -0.01374, -0.78874, 1.80248, ]
        - ct: 6782
          ccm: [ 1.60459, -0.10641, -0.49819, -0.64814, 2.34993, -0.70179, -0.09841, -0.43321, 1.53162 ]
"""
YAML = f"""\
# A comment
%YAML 1.1
---
version: 1
algorithms:
  - BlackLevelCorrection:
  - Awb:
      AwbMode:
        AwbAuto: {{lo: 2500, hi: 8000}}
        Cloudy: {{lo: 6500, hi: 8100}}
{WHITES}{MATRICES}...
"""


def load_yaml(folder, text):
    (folder / "a").write_bytes(text.encode())
    return Camera.load(folder / "a")


@pytest.mark.parametrize("text", [YAML, "\ufeff" + YAML.replace("\n", "\r\n"), YAML[YAML.index("version") :]])
def test_a_yaml_tuning_file_gives_its_whites_matrices_and_modes(tmp_path, text):
    camera = load_yaml(tmp_path, text)
    assert angle_deg(camera.white_at(3883), [1 / 1.4631, 1, 1 / 2.1464]) < 1e-4
    found = camera.camera_to_srgb([1 / 1.112, 1, 1 / 2.4131])
    np.testing.assert_allclose(found[1], [-0.95879, 2.53528, -0.57649], atol=0.002)
    assert camera.modes == {"auto": (2500, 8000), "cloudy": (6500, 8100)}
    assert Camera.from_dict(camera.to_dict()) == camera


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (WHITES, "", r"YAML tuning file lacks whites [^.]*Awb\)\."),
        (MATRICES, "", "YAML tuning file lacks colour matrices"),
        (WHITES + MATRICES, "", "lacks whites .* and colour matrices"),
        ("  - Ccm:\n", "  - Ccm:\n      enabled: false\n", "lacks colour matrices"),
        ("ct: 3883", "ct: 2737", "once in colourGains"),
        ("1.7203", "0", "above zero"),
        ("1.7203,", "1.7203, [", "valid YAML"),
        ("1.7203, 1.6477", "&a 1.7203, *a", "aliases"),
        ("1.7203", "[" * 500 + "]" * 500, "levels"),
        ("- BlackLevelCorrection:", "- 3", "wrong type"),
    ],
)
def test_a_yaml_tuning_file_says_what_is_wrong(tmp_path, old, new, message):
    with pytest.raises(CCError, match=message):
        load_yaml(tmp_path, YAML.replace(old, new))


def rationals(matrix):
    return [term for value in matrix.ravel() for term in (round(value * 10000), 10000)]


@pytest.mark.parametrize("order", "<>")
def test_a_dcp_profile_loads_quietly(tmp_path, caplog, order):
    """The DNG specification's "Camera Profile Format": a TIFF header with 0x4352 for its version, and no image."""
    entries = [(50708, 2, 4, b"Ex1\0")]
    entries += [(50721 + n, 10, 9, struct.pack(f"{order}I", 74 + 72 * n)) for n in (0, 1)]
    entries += [(50778 + n, 3, 1, struct.pack(f"{order}HH", light, 0)) for n, light in enumerate((17, 21))]
    content = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HIH", 0x4352, 8, len(entries))
    content += b"".join(struct.pack(f"{order}HHI4s", *entry) for entry in entries) + bytes(4)
    (tmp_path / "a.dcp").write_bytes(content + struct.pack(f"{order}36i", *rationals(NIKON_A), *rationals(NIKON_D65)))
    camera = Camera.load(tmp_path / "a.dcp")
    assert (camera.name, caplog.records) == ("Ex1", [])
    assert whites_apart_deg(camera, NIKON) < 1e-6


def dng_with_lights(path, order, first, second):
    tags = [(50721, 10, 9, rationals(NIKON_A)), (50722, 10, 9, rationals(NIKON_D65)), (50778, 3, 1, 255)]
    tags += [(50779, 3, 1, 255), (52533, 7, len(first), first), (52534, 7, len(second), second)]
    tifffile.imwrite(path, np.zeros((8, 8), "u2"), byteorder=order, extratags=tags, metadata=None)
    return path


@pytest.mark.parametrize("order", "<>")
def test_a_dngs_lights_may_be_a_spectrum_and_a_chromaticity(tmp_path, order):
    nm = np.arange(380, 781, 10)
    illuminant_a = 100 * (560 / nm) ** 5 * np.expm1(1.435e7 / (2848 * 560)) / np.expm1(1.435e7 / (2848 * nm))
    spectrum = struct.pack(f"{order}H{5 + 2 * len(nm)}I", 1, len(nm), 380, 1, 10, 1, *rationals(illuminant_a))
    d65 = struct.pack(f"{order}H4I", 0, 31271, 100000, 32902, 100000)
    camera = Camera.load(dng_with_lights(tmp_path / "a.dng", order, spectrum, d65))
    np.testing.assert_allclose(camera.color_matrices.kelvin, [2856, 6504], rtol=0.005)


@pytest.mark.parametrize("terms", [(0, 1, 0, 1, 3), (0, 1, 10, 8, 10), (1, 2**32 - 1, 1, 1, 1), (2, 1, 3, 1, 3)])
def test_a_light_that_is_damaged_or_not_white_is_named(tmp_path, terms):
    light = struct.pack("<H4I", *terms)
    with pytest.raises(CCError, match="IlluminantData"):
        Camera.load(dng_with_lights(tmp_path / "a.dng", "<", light, light))


@pytest.mark.parametrize("red", [0.7, 0.85, 1, 1.15])
@pytest.mark.parametrize("blue", [0.8, 1, 1.15])
def test_a_sensor_with_little_cross_talk_is_not_taken_for_a_transposed_one(red, blue):
    matrix = PINEPHONE * [[red], [1], [blue]]
    assert angle_deg(Camera.from_color_matrices({6504: matrix}).daylight_white, matrix @ XYZ_D65) < 0.05


@pytest.mark.parametrize("matrix", [np.diag([0.5, 1, 0.7]), [[0.2, 0.1, 0.2], [0.7, 0.2, 0.1], [0.1, 0.5, 0.1]]])
def test_matrices_with_a_likely_daylight_but_no_rgb_channels_are_refused(matrix):
    with pytest.raises(CCError, match=r"placeholder|unlike"):
        Camera.from_color_matrices({6504: matrix})
