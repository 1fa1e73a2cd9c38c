from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageSequence

from cc_sdk import read_frame
from tests.pictures.files import (
    ALPHA,
    COOL,
    DEEP,
    WARM,
    XMP,
    balance,
    balanced,
    camera_exif,
    distance,
    opened,
    png_with,
    run,
)

PROFILE = imagecodecs.cms_profile("srgb")
CUT_OUT = np.dstack([WARM, ALPHA])


@pytest.mark.parametrize("suffix", ["png", "tif", "webp", "avif", "gif", "bmp", "jpeg"])
def test_in_a_folder_each_file_keeps_its_type(suffix):
    Image.fromarray(WARM).save(f"in/a.{suffix}")
    assert balance("in -o out") == ""
    assert opened(f"out/a.{suffix}").format == opened(f"in/a.{suffix}").format
    assert distance(opened(f"out/a.{suffix}").convert("RGB"), balanced(read_frame(f"in/a.{suffix}").pixels)) < 5


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_lossless_files_stay_lossless_with_their_alpha(suffix):
    Image.fromarray(CUT_OUT).save(f"in/a.{suffix}", lossless=True, exact=True)
    balance("in -o out")
    np.testing.assert_array_equal(opened(f"out/a.{suffix}"), balanced(CUT_OUT))
    assert "transparency" in balance("in -o flat --format jpg")
    assert np.asarray(opened("flat/a.jpg"))[:, 0].min() > 245


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_a_palette_stays_one_with_its_transparency(suffix):
    Image.fromarray(WARM).quantize(64).save(f"a.{suffix}", transparency=5)
    balance(f"a.{suffix} -o out.{suffix}")
    assert opened(f"out.{suffix}").mode == "P"
    np.testing.assert_array_equal(
        opened(f"out.{suffix}").convert("RGBA"), balanced(np.asarray(opened(f"a.{suffix}").convert("RGBA")))
    )


def test_premultiplied_alpha_is_balanced_as_straight():
    def premultiplied(pixels):
        return np.dstack([np.rint(pixels[..., :3] * (ALPHA[..., None] / 255)).astype(np.uint8), ALPHA])

    tifffile.imwrite("a.tif", premultiplied(CUT_OUT), photometric="rgb", extrasamples=["assocalpha"])
    balance("a.tif -o out.tif")
    assert tifffile.TiffFile("out.tif").pages[0].extrasamples == (1,)
    assert distance(tifffile.imread("out.tif"), premultiplied(balanced(CUT_OUT))) < 0.7


def test_a_fourth_band_is_carried_along_and_hides_nothing():
    tifffile.imwrite("a.tif", CUT_OUT, photometric="rgb", extrasamples=["unspecified"])
    balance("a.tif -o out.tif")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), np.dstack([balanced(WARM), ALPHA]))
    assert tifffile.TiffFile("out.tif").pages[0].extrasamples == (0,)
    assert "band" in balance("a.tif -o out.png")
    np.testing.assert_array_equal(opened("out.png"), balanced(WARM))


@pytest.mark.parametrize("target", ["png", "tif"])
def test_sixteen_bits_stay(target):
    Path("a.png").write_bytes(png_with(DEEP, (b"sRGB", b"\0")))
    assert balance(f"a.png -o out.{target}") == ""
    np.testing.assert_array_equal(imagecodecs.imread(f"out.{target}"), balanced(DEEP))
    assert "16-bit" in balance("a.png -o out.jpg")
    assert balance("a.png -o asked.jpg --bit-depth 8") == ""


def test_sixteen_bits_on_request():
    Image.fromarray(CUT_OUT).save("a.png")
    balance("a.png -o out.png --bit-depth 16")
    out = imagecodecs.imread("out.png")
    assert distance(out, balanced(CUT_OUT)) < 0.3
    assert len(np.unique(out[..., :3])) > 500
    np.testing.assert_array_equal(out[..., 3], ALPHA * np.uint16(257))
    assert "8 bits" in run("a.png -o out.jpg --bit-depth 16").stderr


def test_ten_bit_avif_stays_so_with_its_code_points():
    Path("a.avif").write_bytes(imagecodecs.avif_encode(DEEP >> 6, 100, bitspersample=10, primaries=12, transfer=13))
    assert balance("a.avif -o out.avif") == balance("a.avif -o out.png") == ""
    info = pillow_heif.open_heif("out.avif").info
    assert (info["bit_depth"], info["nclx_profile"]["color_primaries"]) == (10, 12)
    assert distance(read_frame("out.avif").pixels, imagecodecs.imread("out.png")) < 3
    assert distance(read_frame("a.avif").pixels, DEEP) < 0.5


def test_a_heic_becomes_the_type_that_holds_it():
    exact = {"quality": -1, "chroma": 444}
    pillow_heif.from_bytes("RGB", (96, 64), WARM.tobytes()).save("in/plain.HEIC", **exact)
    pillow_heif.from_bytes("RGBA", (96, 64), CUT_OUT.tobytes()).save("in/cut.heic", **exact)
    pillow_heif.from_bytes("RGB;16", (96, 64), DEEP.tobytes()).save("in/deep.hif", exif=camera_exif(), xmp=XMP, **exact)
    burst = pillow_heif.from_bytes("RGB", (96, 64), COOL.tobytes())
    burst.add_frombytes("RGB", (96, 64), WARM.tobytes())
    burst.save("in/burst.heif", primary_index=1, **exact)
    assert balance("in -o out") == ""
    assert sorted(path.name for path in Path("out").iterdir()) == ["burst.tif", "cut.png", "deep.png", "plain.jpg"]
    assert distance(opened("out/plain.jpg"), balanced(WARM)) < 3
    np.testing.assert_array_equal(np.asarray(opened("out/cut.png"))[..., 3], ALPHA)
    assert distance(deep := imagecodecs.imread("out/deep.png"), balanced(DEEP)) < 0.7
    assert deep.dtype == np.uint16
    assert distance(tifffile.imread("out/burst.tif"), [balanced(WARM), balanced(COOL)]) < 1


def test_each_page_gets_its_own_estimate_and_a_grey_one_stays():
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(WARM, description="first", metadata=None)
        tiff.write(WARM[:8, :8], subfiletype=1, metadata=None)
        tiff.write(ALPHA, photometric="miniswhite", metadata=None)
        tiff.write(COOL[:40], description="last", metadata=None)
    assert balance("a.tif -o out.tif") == ""
    pages = tifffile.TiffFile("out.tif").pages
    for page, expected in zip(pages, [balanced(WARM), balanced(WARM)[:8, :8], ALPHA, balanced(COOL[:40])], strict=True):
        np.testing.assert_array_equal(page.asarray(), expected)
    assert (pages[0].description, pages[1].is_reduced, pages[2].photometric, pages[3].description) == (
        "first",
        True,
        0,
        "last",
    )
    assert "the other pages (2)" in balance("a.tif -o out.png")
    assert "pages" in balance("a.tif -o linear.tif --linear")


@pytest.mark.parametrize(
    ("source", "target"),
    [("png", "png"), ("webp", "webp"), ("gif", "gif"), ("avif", "avif"), ("gif", "png"), ("png", "webp")],
)
def test_an_animation_keeps_its_timing_and_gets_one_light(source, target):
    moved = WARM.copy()
    moved[10:40, 20:70] = COOL[10:40, 20:70]
    black, *others = (Image.fromarray(each) for each in (0 * WARM, WARM, moved))
    black.save(f"a.{source}", save_all=True, append_images=others, duration=[50, 120, 200], loop=0, lossless=True)
    assert balance(f"a.{source} -o out.{target}") == ""
    frames = [
        (np.asarray(frame.convert("RGB")), frame.info["duration"])
        for frame in ImageSequence.Iterator(opened(f"out.{target}"))
    ]
    assert [duration for _, duration in frames] == [50, 120, 200]
    assert distance(frames[1][0], balanced(WARM)) < 6
    assert distance(frames[2][0][45:], frames[1][0][45:]) < 3 < distance(frames[2][0], frames[1][0])
    assert "the other frames (2)" in balance(f"a.{source} -o out.jpg")
