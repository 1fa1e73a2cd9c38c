"""What the outputs of a raw file keep of it, and what they name as left out."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import IptcImagePlugin

from cc_sdk import Camera, CCError, read_frame, read_shading
from tests.pictures.files import MANIFEST, WARM, balance, encoded, opened, xmp

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"


def write_dng(*tags):
    """The sample with further tags, each a code and its bytes or a code, a type, a count and its values."""
    with tifffile.TiffFile(SAMPLE) as sample:
        mosaic, own = (
            sample.asarray(),
            [(tag.code, tag.dtype, tag.count, tag.value) for tag in sample.pages[0].tags if tag.code > 33000],
        )
    added = [(tag[0], 7, len(tag[1]), tag[1]) if len(tag) == 2 else tag for tag in tags]
    tifffile.imwrite("a.dng", mosaic, photometric="cfa", extratags=[*own, *added], metadata=None)
    return mosaic


def gain_map(gain):
    body = struct.pack(">10L4dL4f", 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 1, 1, 0, 0, 1, *[gain] * 4)
    return 51009, struct.pack(">LL4BLL", 1, 9, 1, 3, 0, 0, 1, len(body)) + body


def test_a_developed_picture_keeps_xmp_and_iptc_but_no_settings_or_signature():
    packet = xmp('dc:source="harbour" crs:Exposure2012="+2" tiff:Orientation="6"')
    write_dng((700, packet), (33723, 4, 3, struct.unpack("<3L", b"\x1c\x02\x19\0\x07a quay!")), (0xCD41, MANIFEST))
    said = balance("a.dng -o out.jpg")
    assert "Camera Raw settings" in said
    assert "content credentials" in said
    out = opened("out.jpg")
    assert IptcImagePlugin.getiptcinfo(out) == {(2, 25): b"a quay!"}
    assert out.info["xmp"].endswith(b'dc:source="harbour" tiff:Orientation="1"/></rdf:RDF></x:xmpmeta>')
    assert "the metadata" in balance("a.dng -o out.npy --linear")
    balance("a.dng -o bare.jpg --strip-metadata")
    assert not any(text in Path("bare.jpg").read_bytes() for text in (b"harbour", b"quay"))


def test_a_copy_has_no_broken_signature_and_no_white_balance_that_wins_over_the_new_one():
    packet = xmp('crs:WhiteBalance="Custom" crs:Temperature="9000" crs:Exposure2012="+2" terms:provenance="LINK"')
    mosaic = write_dng((700, packet), (0xCD41, MANIFEST))
    said = balance("a.dng -o b.dng")
    assert "content credentials" in said
    assert "As Shot" in said
    assert not any(text in Path("b.dng").read_bytes() for text in (b"c2pa", b"LINK", b"9000"))
    tags = tifffile.TiffFile("b.dng").pages[0].tags
    assert 0xCD41 not in tags
    assert b'crs:WhiteBalance="As Shot" crs:Exposure2012="+2"' in tags[700].value
    np.testing.assert_array_equal(tifffile.imread("b.dng"), mosaic)


@pytest.mark.parametrize(("orientation", "factors"), [(1, (1, 2)), (6, (2, 1))])
def test_oblong_pixels_are_made_square(orientation, factors):
    write_dng((274, 3, 1, orientation))
    balance("a.dng -o plain.png")
    write_dng((274, 3, 1, orientation), (50718, 5, 2, (1, 1, 2, 1)))
    balance("a.dng -o out.png")
    assert opened("out.png").size == tuple(np.multiply(opened("plain.png").size, factors))


def test_an_unusable_gain_map_can_be_left_out():
    write_dng(gain_map(0))
    with pytest.raises(CCError, match="gains"):
        read_frame("a.dng")
    assert read_frame("a.dng", shading=False).shape == read_frame(SAMPLE).shape


def test_an_unknown_compression_is_named_and_the_calibration_and_shading_still_load():
    write_dng(gain_map(1.5))
    with tifffile.TiffFile("a.dng", mode="r+") as tiff:
        tiff.pages[0].tags[259].overwrite(9)
    with pytest.raises(CCError, match="compression, VC-5"):
        read_frame("a.dng")
    np.testing.assert_allclose(read_shading("a.dng"), 1.5)
    np.testing.assert_allclose(Camera.load("a.dng").white_at(5000), Camera.load(SAMPLE).white_at(5000))


def test_a_12_bit_tiff_keeps_its_codes_and_states_its_white():
    tifffile.imwrite("a.tif", codes := WARM.astype(np.uint16) * 4, bitspersample=12, photometric="rgb")
    frame = read_frame("a.tif")
    assert frame.white_level == 4095
    np.testing.assert_array_equal(frame.pixels, codes)


def test_before_and_after_names_what_it_lacks():
    Path("a.gif").write_bytes(encoded(WARM, "GIF")[:-1] + b"!\xff\x0bXMP DataXMP\0;")
    assert "XMP" in balance("a.gif -o out.png --side-by-side")
