import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from cc_sdk import Camera, CCError, Frame, make_thumbnail, read_frame
from cc_sdk.color import angle_deg
from cc_sdk.pictures.orientation import upright
from scripts.make_sample import write_dng
from tests.frames.scenes import X_TRANS, codes, mosaic_of, packed, scene

RGB = codes(scene())
PHOTO = (RGB // 4).astype(np.uint8)
GRBG = np.array([[1, 0], [2, 1]])
MOSAIC = mosaic_of(RGB, GRBG)
LAYOUT = {"size": (128, 96), "pattern": "grbg", "black_level": 64}


def assert_shows_the_scene(frame):
    expected = make_thumbnail(scene(), (4, 4)).pixels
    pixels = make_thumbnail(frame, (4, 4)).pixels
    assert angle_deg(pixels.mean(axis=(0, 1)), expected.mean(axis=(0, 1))) < 0.2
    np.testing.assert_allclose(pixels, expected * pixels.max(), atol=0.01)


@pytest.mark.parametrize("name", ["a.png", "a.TIF", "ä b.tiff"])
def test_16_bit_files_come_back_as_rgb(tmp_path, name):
    (tmp_path / name).write_bytes(cv2.imencode(name[name.index(".") :], RGB[..., ::-1])[1])
    frame = read_frame(tmp_path / name)
    np.testing.assert_array_equal(frame.pixels, RGB)
    assert (frame.black_level, frame.white_level, frame.encoding) == (None, None, None)


def test_float_planar_and_numpy_files(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", scene().astype(">f4"), photometric="rgb", compression="lzw")
    tifffile.imwrite(tmp_path / "b.tif", scene().transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
    np.save(tmp_path / "c.npy", scene())
    for path in tmp_path.iterdir():
        np.testing.assert_allclose(read_frame(path).pixels, scene(), rtol=1e-6)


def test_one_channel_images_need_a_pattern(tmp_path):
    cv2.imwrite(tmp_path / "a.png", MOSAIC)
    assert_shows_the_scene(read_frame(tmp_path / "a.png", pattern="GRBG", black_level=64, white_level=1023))
    with pytest.raises(CCError, match=r"monochrome.*--pattern"):
        read_frame(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (MOSAIC.astype("<u2"), {"bits": 10}),
        (np.pad(MOSAIC, ((0, 0), (0, 16))), {"bits": 10, "stride_bytes": 288}),
        (MOSAIC << 6, {"bits": 16, "black_level": 4096}),
        (np.rint(MOSAIC / 4).astype(np.uint8), {"bits": 8, "black_level": 16}),
        (packed(MOSAIC, 10, padding=32), {"bits": 10, "packed": True, "stride_bytes": 192}),
        (packed(MOSAIC * 4, 12), {"bits": 12, "packed": True, "black_level": 256}),
    ],
)
def test_headerless_files(tmp_path, content, options):
    content.tofile(tmp_path / "a.raw")
    assert_shows_the_scene(read_frame(tmp_path / "a.raw", **LAYOUT | options))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bits": 10, "size": (128, 90)}, "23040 bytes. Received: 24576"),
        ({"bits": 10, "packed": True}, "15360 bytes. Received: 24576"),
        ({"bits": 10, "black_level": None}, "--black-level"),
        ({"bits": 20}, "8 to 16"),
        ({"bits": 10, "size": (20000, 20000)}, "250 megapixels"),
        ({"size": None}, "--size WxH"),
    ],
)
def test_wrong_headerless_layouts(tmp_path, options, message):
    MOSAIC.tofile(tmp_path / "a.raw")
    with pytest.raises(CCError, match=message):
        read_frame(tmp_path / "a.raw", **LAYOUT | options)


@pytest.mark.parametrize(
    ("cfa", "black"),
    [
        (GRBG, [[60, 70], [80, 90]]),
        (GRBG, 64.75),
        (GRBG.repeat(2, 0).repeat(2, 1), 64),
        (X_TRANS, 64),
        (X_TRANS, 64 + 8 * X_TRANS),
        (None, [[[60, 70, 80]]]),
    ],
)
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_dng_layouts(tmp_path, cfa, black, dtype):
    signal = 9 + 900 * (scene() if cfa is None else mosaic_of(scene(), cfa))
    black = np.atleast_2d(black)
    pixels = signal + (black if cfa is None else np.tile(black, (128, 128))[:96, :128])
    pixels = np.rint(pixels) if dtype == np.uint16 else pixels
    write_dng(tmp_path / "a.dng", pixels.astype(dtype), cfa, black, [1000] * 3 if cfa is None else 1000)
    frame = read_frame(tmp_path / "a.dng")
    np.testing.assert_array_equal(frame.cfa, cfa)
    expected = make_thumbnail(Frame(pixels, cfa, black, 1000), (4, 4)).pixels
    np.testing.assert_allclose(make_thumbnail(frame, (4, 4)).pixels, expected, atol=2e-4)
    assert frame.camera is None


@pytest.mark.parametrize(("top", "left"), [(2, 4), (3, 5)])
def test_dng_patterns_start_at_the_active_area(tmp_path, top, left):
    black = np.array([[0, 10], [20, 30]], np.uint16)
    stored = np.pad(MOSAIC + np.tile(black, (48, 64)), ((top, 2), (left, 2)))
    active_area = (50829, "I", 4, (top, left, top + 96, left + 128))
    write_dng(tmp_path / "a.dng", stored, GRBG, 64 + black, 1023, more_tags=[active_area])
    assert_shows_the_scene(read_frame(tmp_path / "a.dng"))


BAYER_TAGS = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (1, 0, 2, 1))]
LEVELS = [(50714, "H", 1, 64), (50717, "H", 1, 1023)]
SQUARES = np.rint(np.linspace(0, 32, 2048) ** 2).astype(int).tolist()
RIPPLE = np.tile(np.uint16([0, 30]), 64)


@pytest.mark.parametrize(
    ("pixels", "tags", "options"),
    [
        (MOSAIC, LEVELS, {"compression": "zlib", "tile": (64, 64)}),
        (MOSAIC, LEVELS, {"bigtiff": True, "byteorder": ">"}),
        (MOSAIC, LEVELS, {"bitspersample": 10}),
        (MOSAIC, LEVELS, {"compression": "jpeg", "compressionargs": {"lossless": True}, "tile": (64, 64)}),
        (mosaic_of(scene(), GRBG).astype(np.float16), [], {}),
        (mosaic_of(RGB, 2 - GRBG), [*LEVELS, (50710, "B", 3, (2, 1, 0))], {}),
        (np.rint(np.sqrt(MOSAIC) / 32 * 2047).astype(np.uint16), [*LEVELS, (50712, "H", 2048, SQUARES)], {}),
        (MOSAIC + RIPPLE, [*LEVELS, (50715, "2i", 128, [0, 1, 30, 1] * 64)], {}),
        (RGB.transpose(2, 0, 1), LEVELS, {"planarconfig": "separate"}),
        (np.uint16(scene() * [4000, 8000, 16000]), [(50717, "H", 3, (4000, 8000, 16000))], {"planarconfig": "contig"}),
    ],
    ids=["deflate", "bigtiff", "10 bits", "jpeg", "half", "plane colours", "table", "column black", "planar", "whites"],
)
def test_rarer_legal_dngs(tmp_path, pixels, tags, options):
    tags = [(50706, "B", 4, (1, 4, 0, 0)), *tags, *(BAYER_TAGS if pixels.ndim == 2 else [])]
    photometric = 32803 if pixels.ndim == 2 else 34892
    tifffile.imwrite(tmp_path / "a.dng", pixels, photometric=photometric, extratags=tags, metadata=None, **options)
    assert_shows_the_scene(read_frame(tmp_path / "a.dng"))


def test_a_dng_may_have_a_black_level_for_each_of_many_columns(tmp_path):
    deltas = np.arange(1200) % 7
    tag = (50715, "2i", 1200, [number for delta in deltas.tolist() for number in (delta, 1)])
    write_dng(tmp_path / "a.dng", np.tile(np.uint16(564 + deltas), (32, 1)), GRBG, 64, 1023, more_tags=[tag])
    frame = read_frame(tmp_path / "a.dng")
    np.testing.assert_allclose(frame.pixels - frame.black_level, 500, atol=0.5)


@pytest.mark.parametrize("mode", ["P", "CMYK"])
def test_palette_and_print_colours_come_back_as_rgb(tmp_path, mode):
    image = Image.fromarray(PHOTO).convert(mode)
    image.save(tmp_path / "a.tif")
    for frame in (Frame(image), read_frame(tmp_path / "a.tif")):
        np.testing.assert_array_equal(frame.pixels, image.convert("RGB"))


def test_a_dng_carries_its_camera_and_orientation(tmp_path):
    nikon = Camera.load("nikon_d810")
    write_dng(tmp_path / "a.tif", MOSAIC, GRBG, 64, 1023, nikon.color_matrices.xyz_to_camera[[0, -1]], orientation=8)
    frame = read_frame(tmp_path / "a.tif")
    assert (frame.pattern, frame.black_level, frame.white_level, frame.orientation) == ("GRBG", 64, 1023, 8)
    assert angle_deg(frame.camera.daylight_white, nikon.daylight_white) < 0.3


def test_a_monochrome_dng_is_refused(tmp_path):
    write_dng(tmp_path / "a.dng", MOSAIC, GRBG, 64, 1023)
    with tifffile.TiffFile(tmp_path / "a.dng", mode="r+") as tiff:
        tiff.pages.first.tags["PhotometricInterpretation"].overwrite(tifffile.PHOTOMETRIC.LINEAR_RAW)
    with pytest.raises(CCError, match="monochrome"):
        read_frame(tmp_path / "a.dng")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_exif_rotation_matches_pillow(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(PHOTO).save(tmp_path / name, exif=exif)
    with Image.open(tmp_path / name) as image:
        np.testing.assert_array_equal(read_frame(tmp_path / name).pixels, ImageOps.exif_transpose(image))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_dng_keeps_every_orientation(tmp_path, orientation):
    write_dng(tmp_path / "a.dng", MOSAIC, GRBG, 64, 1023, orientation=orientation)
    frame = read_frame(tmp_path / "a.dng")
    np.testing.assert_array_equal(upright(frame.pixels, frame.orientation), upright(MOSAIC, orientation))


def test_an_icc_profile_marks_a_16_bit_photograph(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tifffile.imwrite(tmp_path / "a.tif", RGB, photometric="rgb", iccprofile=profile)
    assert read_frame(tmp_path / "a.tif").encoding == "srgb"


@pytest.mark.parametrize("name", ["a.dng", "a.png", "a.jpg", "a.tif", "a.npy", "a.webp"])
@pytest.mark.parametrize("kept", [0, 0.003, 0.6])
def test_truncated_files_are_refused_quietly(tmp_path, capfd, name, kept):
    path = tmp_path / name
    if name == "a.dng":
        write_dng(path, MOSAIC, GRBG, 64, 1023)
    elif name == "a.npy":
        np.save(path, RGB)
    else:
        Image.fromarray(PHOTO).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(CCError, match=rf"{name}: .*(damaged|empty)"):
        read_frame(path)
    assert capfd.readouterr().err == ""


def test_pickles_and_missing_files_are_refused(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], dtype=object))
    for name, message in [("a.npy", "Python objects"), ("b.png", "No such file")]:
        with pytest.raises(CCError, match=message):
            read_frame(tmp_path / name)


def test_the_pixel_limit_is_read_from_the_header(tmp_path):
    png = bytearray(cv2.imencode(".png", PHOTO)[1])
    png[16:24] = struct.pack(">II", 30000, 30000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    jpeg = cv2.imencode(".jpg", PHOTO)[1].tobytes()
    (tmp_path / "a.jpg").write_bytes(jpeg.replace(struct.pack(">HH", 96, 128), struct.pack(">HH", 30000, 30000), 1))
    write_dng(tmp_path / "a.dng", MOSAIC, GRBG, 64, 1023)
    tifffile.imwrite(tmp_path / "a.tif", RGB)
    for name in ("a.dng", "a.tif"):
        with tifffile.TiffFile(tmp_path / name, mode="r+") as tiff:
            for tag in ("ImageWidth", "ImageLength"):
                tiff.pages.first.tags[tag].overwrite(30000)
    for path in tmp_path.iterdir():
        with pytest.raises(CCError, match=r"250 megapixels. Received: 30000 x 30000"):
            read_frame(path)
