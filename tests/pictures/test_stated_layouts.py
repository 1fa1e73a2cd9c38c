"""A file's stated depth, colours and crop are used, and what cannot be decoded is refused by its name."""

import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from cc_sdk import CCError, read_frame
from cc_sdk.color import srgb_to_linear
from tests.pictures.files import (
    DEEP,
    WARM,
    balance,
    balanced,
    box,
    camera_exif,
    distance,
    encoded,
    opened,
    png_with,
    xmp,
)

SRGB = imagecodecs.cms_profile("srgb")


def at_depth(pixels, bits):
    return np.rint(pixels / 255 * (2**bits - 1)).astype(np.min_scalar_type(2**bits - 1))


@pytest.mark.parametrize("bits", [2, 4, 6, 10, 12, 14, 24, 32])
def test_a_tiff_of_any_depth_keeps_its_brightness(bits):
    with tifffile.TiffWriter("a.tif") as tiff:
        tiff.write(at_depth(WARM, bits), bitspersample=bits, photometric="rgb", iccprofile=SRGB, metadata=None)
        tiff.write(at_depth(WARM[..., 1], bits), bitspersample=bits, metadata=None)
    balance("a.tif -o out.tif")
    for old, new in zip(tifffile.TiffFile("a.tif").pages, tifffile.TiffFile("out.tif").pages, strict=True):
        brightness = new.asarray().mean() / (2**new.bitspersample - 1)
        assert brightness == pytest.approx(old.asarray().mean() / (2**bits - 1), rel=0.1)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_ycbcr_tiff_is_read_upright(orientation):
    Image.fromarray(WARM).convert("YCbCr").save("a.tif", tiffinfo={274: orientation})
    expected = ImageOps.exif_transpose(opened(encoded(WARM, "PNG", exif=camera_exif(orientation))))
    assert distance(read_frame("a.tif").pixels, expected) < 1.5


def test_a_tiffs_own_curve_is_used():
    table = np.rint(65535 * np.linspace(0, 1, 256) ** 1.8).astype(np.uint16)
    codes = np.rint(255 * srgb_to_linear(WARM / 255) ** (1 / 1.8)).astype(np.uint8)
    tifffile.imwrite("a.tif", codes, extratags=[(301, "H", 768, np.tile(table, 3))])
    balance("a.tif -o out.bmp")
    assert distance(opened("out.bmp"), balanced(WARM)) < 1 < distance(codes, WARM) / 5


def test_a_bmps_profile_is_used():
    adobe = imagecodecs.cms_profile("adobergb")
    pixels = imagecodecs.cms_transform(WARM, SRGB, adobe, colorspace="rgb", outcolorspace="rgb")[
        ::-1, :, ::-1
    ].tobytes()
    header = struct.pack("<LllHH", 124, 96, 64, 1, 24).ljust(56, b"\0") + b"DEBM".ljust(56, b"\0")
    header += struct.pack("<3L", 124 + len(pixels), len(adobe), 0)
    Path("a.bmp").write_bytes(b"BM" + struct.pack("<3L", 0, 0, 138) + header + pixels + adobe)
    assert balance("a.bmp -o out.png") == ""
    assert opened("out.png").info["icc_profile"] == adobe
    balance("a.bmp -o out.bmp")
    assert distance(opened("out.bmp"), balanced(WARM)) < 1


def test_an_avifs_clean_aperture_is_applied():
    content = bytearray(encoded(WARM, "AVIF", quality=95))
    count, clap = content[content.index(b"ipma") + 14], box(b"clap", struct.pack(">8l", 64, 1, 48, 1, -10, 1, 4, 1))
    for path, addition in ((b"meta iprp ipco", clap), (b"meta iprp ipma", bytes([0x80 | count + 1]))):
        for start in (content.index(name) - 4 for name in path.split()):
            (size,) = struct.unpack_from(">L", content, start)
            struct.pack_into(">L", content, start, size + len(addition))
        content[start + size : start + size] = addition
    content[content.index(b"ipma") + 14] += 1
    at = content.index(b"iloc") + 18
    struct.pack_into(">L", content, at, struct.unpack_from(">L", content, at)[0] + len(clap) + 1)
    assert distance(read_frame(bytes(content)).pixels, WARM[12:60, 6:70]) < 3


def test_a_pngs_long_text_and_stray_bytes_do_not_stop_it():
    packet, block = xmp(f'dc:source="{"edit; " * 300_000}"'), camera_exif(6)
    as_text = f"\nexif\n{len(block):8}\n{block.hex()}\n$!#".encode()
    chunks = (
        (b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(packet)),
        (b"tEXt", b"Raw profile type exif\0" + as_text),
    )
    Path("a.png").write_bytes(png_with(WARM, *chunks))
    assert balance("a.png -o out.webp") == ""
    assert (opened("out.webp").info["xmp"], opened("out.webp").size) == (packet, (64, 96))


def test_a_16_bit_animation_keeps_its_depth_and_timing():
    content = imagecodecs.apng_encode(np.stack([DEEP, DEEP[::-1]]), delay=250)
    Path("a.png").write_bytes(content[:33] + png_with(WARM, (b"sRGB", b"\0"))[33:46] + content[33:])
    assert balance("a.png -o out.png") == ""
    first, second = imagecodecs.apng_decode(Path("out.png").read_bytes())
    np.testing.assert_array_equal(first, second[::-1])
    assert (Path("out.png").read_bytes()[24], opened("out.png").info["duration"]) == (16, 250)


def test_a_sound_file_that_cannot_be_decoded_is_not_called_damaged():
    tifffile.imwrite("a.tif", WARM)
    with tifffile.TiffFile("a.tif", mode="r+") as tiff:
        tiff.pages[0].tags[259].overwrite(32809)
    Path("a.jpg").write_bytes(imagecodecs.jpeg8_encode(DEEP >> 4, bitspersample=12))
    for name, cause in ("a.tif", "THUNDERSCAN"), ("a.jpg", "12-bit"):
        with pytest.raises(CCError, match=cause) as error:
            read_frame(name)
        assert "damaged" not in str(error.value)
