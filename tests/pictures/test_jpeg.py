import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from PIL import Image, JpegImagePlugin
from skimage import data

from cc_sdk.color import srgb_to_linear
from cc_sdk.pictures.file_types import JPEG
from cc_sdk.pictures.formats import heic_gain_map
from cc_sdk.pictures.picture import Metadata, Page, Picture, written
from cc_sdk.pictures.writing import picture_writer
from tests.pictures.files import WARM, balance, balanced, camera_exif, distance, encoded, opened, run, segment

LARGER = data.coffee()[:256, :384]
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(range(256))


@pytest.mark.parametrize(
    "options",
    [
        {"quality": 30, "optimize": True},
        {"quality": 75},
        {"quality": 90, "progressive": True, "subsampling": 1},
        {"quality": 100, "subsampling": 0},
    ],
)
def test_quality_and_size_stay(options):
    Path("a.jpg").write_bytes(encoded(LARGER, **options))
    balance("a.jpg -o out.jpg")
    old, new = opened("a.jpg"), opened("out.jpg")
    assert [new.quantization[layer[3]] for layer in new.layer] == [old.quantization[layer[3]] for layer in old.layer]
    assert JpegImagePlugin.get_sampling(new) == JpegImagePlugin.get_sampling(old)
    assert new.info.get("progressive") == old.info.get("progressive")
    assert 0.85 < Path("out.jpg").stat().st_size / Path("a.jpg").stat().st_size < 1.15


def test_a_jpeg_stored_as_rgb_is_not_mislabelled():
    Path("a.jpg").write_bytes(encoded(WARM, quality=95, keep_rgb=True))
    balance("a.jpg -o out.jpg")
    assert distance(opened("out.jpg"), balanced(WARM)) < 3


def ultra_hdr():
    """From Google's own encoder. Greys under a cast, since each of its versions maps strong colours its own way."""
    linear = srgb_to_linear(LARGER[..., 1:2] / 255) * (1, 0.9, 0.8)
    return bytes(
        imagecodecs.ultrahdr_encode(np.dstack([linear * (1 + 4 * linear), np.ones(LARGER.shape[:2])]).astype("f2"))
    )


def gains(content):
    lifted = imagecodecs.ultrahdr_decode(content)[..., :3].astype(float)
    return lifted.mean() / srgb_to_linear(np.asarray(opened(content)) / 255).mean()


@pytest.mark.parametrize("options", ["", "--strip-metadata"])
def test_a_gain_map_stays_and_its_index_leads_to_it(options):
    Path("a.jpg").write_bytes(old := ultra_hdr())
    assert balance(f"a.jpg -o out.jpg {options}") == ""
    new = Path("out.jpg").read_bytes()
    assert gains(new) == pytest.approx(gains(old), rel=0.1)
    assert gains(new) > 1.3
    with Path("out.jpg").open("rb") as file:
        image = JpegImagePlugin.JpegImageFile(file)
        main, gain_map = image._getmp()[0xB002]
    assert main["Size"] == image.info["mpoffset"] + gain_map["DataOffset"] == len(new) - gain_map["Size"]
    assert new[main["Size"] :] == old[-gain_map["Size"] :]
    assert "gain map" in balance("a.jpg -o out.png")


def test_the_views_of_a_stereo_picture_get_one_correction_and_a_depth_map_none():
    depth = Image.fromarray(WARM[..., 1])
    Image.fromarray(WARM).save(
        "a.mpo", save_all=True, append_images=[Image.fromarray(WARM[:, ::-1]), depth], quality=95
    )
    balance("a.mpo -o out")
    old, new = opened("a.mpo"), opened("out/a.mpo")
    new.seek(1)
    assert distance(new, balanced(WARM)[:, ::-1]) < 5
    old.seek(2), new.seek(2)
    assert new.tobytes() == old.tobytes()
    assert "pages" in balance("a.mpo -o out.png")


def test_a_motion_photo_keeps_its_video_at_the_end():
    packet = b'<x:xmpmeta><rdf:Description GCamera:MotionPhoto="1" GCamera:MicroVideoOffset="268"/></x:xmpmeta>'
    Path("a.jpg").write_bytes(encoded(WARM, xmp=packet, exif=camera_exif(), progressive=True) + VIDEO)
    balance("a.jpg -o out.jpg")
    assert Path("out.jpg").read_bytes().endswith(b"\xff\xd9" + VIDEO)
    assert opened("out.jpg").info["xmp"] == packet
    assert "video" in balance("a.jpg -o out.webp")
    assert b"Motion" not in opened("out.webp").info["xmp"]
    assert "video" in balance("a.jpg -o bare.jpg --strip-metadata")
    assert VIDEO not in Path("bare.jpg").read_bytes()


def test_a_preview_behind_the_picture_has_the_new_colours():
    preview = encoded(WARM, quality=90)
    Path("a.jpg").write_bytes(encoded(WARM) + preview + b"SEFT")
    balance("a.jpg -o out.jpg")
    assert distance(opened(Path("out.jpg").read_bytes()[-len(preview) - 4 :]), balanced(WARM)) < 6


def test_a_signature_of_the_old_pixels_is_named_and_left_out():
    Path("a.jpg").write_bytes(encoded(WARM, extra=segment(0xEB, b"JP\x02\x11\0\0\0\1\0\0\0\x30jumb\0\0\0\x1ejumdc2pa")))
    assert "content credentials" in balance("a.jpg -o out.jpg")
    assert b"c2pa" not in Path("out.jpg").read_bytes()


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_inks_become_srgb_and_that_is_said(suffix):
    Image.fromarray(WARM).convert("CMYK").save(f"a.{suffix}", **({"quality": 98} if suffix == "jpg" else {}))
    assert "CMYK" in balance(f"a.{suffix} -o out.{suffix}")
    assert distance(opened(f"out.{suffix}"), balanced(WARM)) < 3


def test_a_grey_picture_is_named():
    Image.fromarray(WARM[..., 1]).save("in/a.jpg")
    assert "monochrome" in run("in -o out").stderr


class Auxiliary(np.ndarray):
    """As libheif hands out an auxiliary image."""

    size = property(lambda self: self.shape[::-1])


class IPhoneImage:
    def __init__(self, gain_map):
        self.info, self.get_aux_image = (
            {"aux": {"urn:com:apple:photo:2020:aux:hdrgainmap": [7]}},
            {7: gain_map.view(Auxiliary)}.get,
        )


def test_an_iphones_gain_map_becomes_ultra_hdr_of_the_same_strength():
    entries = struct.pack(">H2H2L2H2LL", 2, 33, 10, 1, 44, 48, 10, 1, 52, 0) + struct.pack(">4l", 3, 2, 0, 1)
    exif = Image.Exif()
    exif[34665] = {37500: b"Apple iOS\0\0\1MM" + entries}
    pixels = np.repeat(np.uint8([[100, 200]]), 32, axis=1).repeat(32, axis=0)
    page = Page(np.dstack([pixels] * 3), metadata=Metadata(exif.tobytes()[6:]))
    gain_map = heic_gain_map.as_ultra_hdr(b"", IPhoneImage(np.uint8(pixels > 100) * 255), page)
    lifted = imagecodecs.ultrahdr_decode(written(picture_writer(Picture([page], gain_map=gain_map), JPEG)[0]))
    # Apple's formula gives these values of the note three stops.
    np.testing.assert_allclose(lifted[16, [8, 56], 1], srgb_to_linear(np.array([100, 200]) / 255) * [1, 8], rtol=0.03)
    assert heic_gain_map.as_ultra_hdr(b"", IPhoneImage(np.uint8(pixels == 100) * 255), page) is None
