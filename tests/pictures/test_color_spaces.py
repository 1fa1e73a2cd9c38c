import struct
from pathlib import Path

import colour
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from cc_sdk import CCError, apply_von_kries, estimate_illuminant
from cc_sdk.color import angle_deg, srgb_to_linear
from cc_sdk.pictures.color_space import from_code_points, from_icc_profile
from tests.frames.scenes import scene
from tests.pictures.files import DEEP, WARM, balance, balanced, camera_exif, distance, encoded, opened, png_with

SRGB = imagecodecs.cms_profile("srgb")
LINEAR = srgb_to_linear(DEEP / 65535)


def profile(name, gamma):
    space = colour.RGB_COLOURSPACES[name]
    return imagecodecs.cms_profile(
        "rgb", whitepoint=tuple(space.whitepoint), primaries=tuple(space.primaries.ravel()), gamma=gamma
    )


def convert(pixels, source, target, **options):
    return imagecodecs.cms_transform(pixels, source, target, colorspace="rgb", outcolorspace="rgb", intent=1, **options)


def in_primaries(name):
    return colour.RGB_to_RGB(LINEAR, "sRGB", name, chromatic_adaptation_transform="Bradford").clip(0)


def words(codes):
    return np.rint(codes.clip(0, 1) * 65535).astype(np.uint16)


@pytest.mark.parametrize(
    ("name", "gamma"), [("Display P3", 2.2), ("Adobe RGB (1998)", 2.2), ("ProPhoto RGB", 1.8), ("ITU-R BT.2020", 1.0)]
)
def test_a_picture_with_a_profile_is_balanced_as_its_srgb_copy(name, gamma):
    # In floats, since Little CMS's 16-bit tables are coarse in the deepest shadows.
    copy = words(convert(np.float32(DEEP / 65535), SRGB, icc := profile(name, gamma)))
    tifffile.imwrite("a.tif", copy, iccprofile=icc)
    assert angle_deg(estimate_illuminant("a.tif"), estimate_illuminant(DEEP, encoding="srgb")) < 0.2
    balance("a.tif -o out.tif")
    assert tifffile.TiffFile("out.tif").pages[0].iccprofile == icc
    assert distance(words(convert(np.float32(tifffile.imread("out.tif") / 65535), icc, SRGB)), balanced(DEEP)) < 0.3
    assert "sRGB" in balance("a.tif -o out.bmp")
    assert distance(opened("out.bmp"), balanced(DEEP)) < 0.7


STATED = {
    "gAMA": (LINEAR ** (1 / 1.8), [(b"gAMA", struct.pack(">L", 55556))]),
    "cHRM": (
        in_primaries("Adobe RGB (1998)") ** (1 / 2.2),
        [
            (b"gAMA", struct.pack(">L", 45455)),
            (b"cHRM", struct.pack(">8L", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)),
        ],
    ),
    "cICP before gAMA": (
        colour.cctf_encoding(in_primaries("Display P3")),
        [(b"gAMA", struct.pack(">L", 100000)), (b"cICP", bytes([12, 13, 0, 1]))],
    ),
    "narrow BT.709": ((16 + 219 * colour.oetf(LINEAR, "ITU-R BT.709")) / 255, [(b"cICP", bytes([1, 1, 0, 0]))]),
}


@pytest.mark.parametrize("name", STATED)
def test_a_pngs_stated_space_is_honoured_and_becomes_a_profile_elsewhere(name):
    codes, chunks = STATED[name]
    Path("a.png").write_bytes(png_with(words(codes), *chunks))
    balance("a.png -o out.png")
    assert all(kind + body in Path("out.png").read_bytes() for kind, body in chunks)
    balance("a.png -o out.tif")
    page = tifffile.TiffFile("out.tif").pages[0]
    assert distance(convert(page.asarray(), page.iccprofile, SRGB), balanced(DEEP)) < 0.4


def test_hdr_curves_follow_their_standards():
    codes = np.linspace(0.05, 1, 20)
    np.testing.assert_allclose(from_code_points(9, 16).to_linear(codes), colour.eotf(codes, "ST 2084") / 203, rtol=1e-3)
    scene_light = colour.models.oetf_inverse_BT2100_HLG
    np.testing.assert_allclose(
        from_code_points(9, 18).to_linear(codes), scene_light(codes) / scene_light(0.75), rtol=1e-3
    )
    with pytest.raises(CCError, match="transfer=9"):
        from_code_points(1, 9)


def test_hdr_highlights_stay_above_white_or_that_is_said():
    nits = 203 * in_primaries("ITU-R BT.2020")
    nits[:4] *= 8
    Path("a.png").write_bytes(png_with(words(colour.eotf_inverse(nits, "ST 2084")), (b"cICP", bytes([9, 16, 0, 1]))))
    assert balance("a.png -o out.png") == ""
    new = colour.eotf(imagecodecs.imread("out.png") / 65535, "ST 2084")
    assert new[:4].mean() == pytest.approx(nits[:4].mean(), rel=0.15)
    assert "HDR" in balance("a.png -o out.jpg")
    assert distance(np.asarray(opened("out.jpg"))[8:], balanced(WARM)[8:]) < 8


def test_a_cameras_adobe_rgb_has_no_profile_but_a_mark():
    adobe = convert(WARM, SRGB, imagecodecs.cms_profile("adobergb"))
    marked = encoded(adobe, quality=100, subsampling=0, exif=camera_exif(interop=b"R03\0"))
    lights = [estimate_illuminant(each, model="gray_world") for each in (WARM, marked, adobe)]
    assert angle_deg(lights[0], lights[1]) < 0.3 < 2 < angle_deg(lights[0], lights[2])


def test_linear_floats_with_a_profile_keep_values_above_white():
    tifffile.imwrite("a.tif", (4 * LINEAR).astype(np.float32), iccprofile=profile("sRGB", 1.0))
    balance("a.tif -o out.tif")
    out = tifffile.imread("out.tif")
    assert out.max() > 2
    np.testing.assert_allclose(
        out[WARM.min(axis=2) > 9] / LINEAR[WARM.min(axis=2) > 9] / (out[30, 30] / LINEAR[30, 30]), 1, rtol=1e-3
    )


def test_a_png_marked_as_linear_is_a_photograph_unless_it_has_a_black_level():
    Path("a.png").write_bytes(png_with(words(scene()), (b"gAMA", struct.pack(">L", 100000))))
    assert [estimate_illuminant("a.png", black_level=each).reading.encoding for each in (None, 1)] == ["srgb", "linear"]


@pytest.mark.parametrize(
    "icc", [SRGB, profile("ProPhoto RGB", 1.8), profile("Adobe RGB (1998)", 2.2), b"not a profile"]
)
def test_a_neutral_light_changes_no_code_in_any_space(icc):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
    image.info["icc_profile"] = icc
    assert np.abs(np.asarray(apply_von_kries(image, (1, 1, 1)), int) - image).max() <= (icc != SRGB)
    white = Image.new("RGB", (8, 8), "white")
    white.info["icc_profile"] = icc
    assert np.min(apply_von_kries(white, (1.3, 1, 0.6))) == 255


def test_an_srgb_profile_is_known_as_such():
    assert from_icc_profile(SRGB).is_srgb
    assert from_code_points(2, 2).is_srgb
