import struct
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image, JpegImagePlugin
from skimage import data

from cc_sdk.color import srgb_to_linear
from tests.pictures.files import WARM, balance, balanced, camera_exif, distance, encoded, opened, run, segment, xmp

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
    assert opened(new[main["Size"] :]).tobytes() == opened(old[old.rindex(b"\xff\xd8") :]).tobytes()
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


def test_an_iphones_gain_map_becomes_ultra_hdr_of_the_same_strength(monkeypatch):
    pixels = np.repeat(np.uint8([[100, 200]]), 32, axis=1).repeat(32, axis=0)
    pillow_heif.from_pillow(Image.fromarray(np.dstack([pixels] * 3))).save("a.heic", exif=iphone_exif(), quality=-1)
    # No free encoder writes auxiliary images.
    (image,) = pillow_heif.open_heif("a.heic")
    image.info["aux"] = {"urn:com:apple:photo:2020:aux:hdrgainmap": [7]}
    image.get_aux_image = {7: (np.uint8(pixels > 100) * 255).view(Auxiliary)}.get
    monkeypatch.setattr(pillow_heif, "open_heif", lambda *_, **__: [image])
    assert balance("a.heic -o out.jpg") == ""
    lifted = imagecodecs.ultrahdr_decode(Path("out.jpg").read_bytes())
    # Apple's formula gives these values of the note three stops.
    np.testing.assert_allclose(lifted[16, [8, 56], 1], srgb_to_linear(np.array([100, 200]) / 255) * [1, 8], rtol=0.03)


def iphone_exif():
    entries = struct.pack(">H" + "2H2L" * 3 + "L", 3, 17, 2, 8, 72, 33, 10, 1, 56, 48, 10, 1, 64, 0)
    exif = Image.Exif()
    exif[34665] = {37500: b"Apple iOS\0\0\1MM" + entries + struct.pack(">4l", 3, 2, 0, 1) + b"PRIVATE\0"}
    return exif.tobytes()


def with_second_image(main, second):
    """CIPA DC-007. The index segment has 90 bytes."""
    length = len(main) + 90
    index = b"MM\0*" + struct.pack(">LHHHL4s", 8, 3, 0xB000, 7, 4, b"0100")
    index += struct.pack(">HHLLHHLLL", 0xB001, 4, 1, 2, 0xB002, 7, 32, 50, 0)
    index += struct.pack(">8L", 0x30000, length, 0, 0, 0, len(second), length - 10, 0)
    return main[:2] + segment(0xE2, b"MPF\0" + index) + main[2:] + second


def test_stripping_keeps_only_what_applies_a_gain_map():
    properties = 'hdrgm:Version="1.0" dc:source="PRIVATE"><dc:title>PRIVATE</dc:title><!-- PRIVATE -->'
    packet = xmp(properties + "<hdrgm:GainMapMax><rdf:Seq><rdf:li>2.5</rdf:li></rdf:Seq></hdrgm:GainMapMax>")
    others = segment(0xE5, b"PRIVATE") + segment(0xE0, b"JFXX\0\x10" + encoded(WARM, comment="PRIVATE"))
    gain_map = encoded(WARM[..., 1], xmp=packet, exif=iphone_exif(), extra=others, progressive=True)
    last_scan = gain_map.rindex(b"\xff\xda")
    gain_map = gain_map[:last_scan] + segment(0xFE, b"PRIVATE") + gain_map[last_scan:] + b"PRIVATE"
    Path("a.jpg").write_bytes(with_second_image(encoded(WARM, exif=iphone_exif()), gain_map))
    assert balance("a.jpg -o out.jpg --strip-metadata") == ""
    content = Path("out.jpg").read_bytes()
    assert b"PRIVATE" not in content
    kept = opened(content[content.rindex(b"\xff\xd8") :])
    assert kept.tobytes() == opened(gain_map).tobytes()
    assert b"<rdf:li>2.5</rdf:li>" in kept.info["xmp"]
    # Older iPhones state the map's strength only in tags 33 and 48 of their note.
    note = opened(content).getexif().get_ifd(34665)[37500]
    assert note[14:] == struct.pack(">H2H2L2H2LL4l", 2, 33, 10, 1, 44, 48, 10, 1, 52, 0, 3, 2, 0, 1)
