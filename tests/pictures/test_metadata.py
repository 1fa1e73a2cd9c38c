import itertools
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps, IptcImagePlugin, PngImagePlugin

from tests.pictures.files import (
    ARTIST,
    DEEP,
    NOTE,
    NOTE_OFFSET,
    WARM,
    XMP,
    balance,
    balanced,
    camera_exif,
    distance,
    encoded,
    opened,
    run,
    segment,
)  # fmt: skip

TYPES = ["jpg", "png", "tif", "webp", "avif"]
PROFILE = imagecodecs.cms_profile("srgb")
IPTC = b"\x1c\x02\x19\x00\x04pier"


def make(suffix, orientation=1):
    options = {"exif": camera_exif(orientation), "xmp": XMP, "icc_profile": PROFILE, "quality": 95}
    if suffix == "heic":
        pillow_heif.from_pillow(Image.fromarray(WARM)).save("a.heic", chroma=444, **options)
    elif suffix == "png":
        (text := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", XMP.decode())
        Image.fromarray(WARM).save("a.png", pnginfo=text, **options)
    elif suffix == "tif":
        (exif := Image.Exif()).load(camera_exif(orientation))
        exif[700], exif[315] = XMP, ARTIST
        Image.fromarray(WARM).save("a.tif", exif=exif, icc_profile=PROFILE)
    else:
        Image.fromarray(WARM).save(f"a.{suffix}", **options)
    return f"a.{suffix}"


@pytest.mark.parametrize(("source", "target"), list(itertools.product([*TYPES, "heic"], TYPES)))
def test_dates_positions_xmp_and_profile_go_from_any_type_to_any(source, target):
    assert balance(f"{make(source)} -o out.{target}") == ""
    out = opened(f"out.{target}")
    exif = out.getexif()
    assert exif.get_ifd(34665)[36867] == "2021:03:04 05:06:07"
    assert exif.get_ifd(34665)[37500] == NOTE
    assert [float(part) for part in exif.get_ifd(34853)[2]] == [52, 13, 7.7]
    assert (out.info["xmp"], out.info["icc_profile"]) == (XMP, PROFILE)
    assert distance(out.convert("RGB"), balanced(WARM)) < 4 < distance(WARM, balanced(WARM)) / 2


@pytest.mark.parametrize("target", TYPES)
@pytest.mark.parametrize("orientation", [1, 6])
def test_a_makers_note_stays_at_its_offset_and_text_keeps_its_bytes(target, orientation):
    balance(f"{make('jpg', orientation)} -o out.{target}")
    content = Path(f"out.{target}").read_bytes()
    assert content[content.index(b"II*\0") + NOTE_OFFSET :].startswith(NOTE)
    assert opened(content).getexif()[315].encode("latin-1") == ARTIST


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("jpg", "jpg"),
        ("jpg", "png"),
        ("tif", "tif"),
        ("avif", "avif"),
        ("heic", "jpg"),
        ("png", "jpg --strip-metadata"),
    ],
)
def test_a_picture_is_turned_once(source, target, orientation):
    balance(f"{make(source, orientation)} -o out.{target}")
    expected = ImageOps.exif_transpose(opened(encoded(balanced(WARM), "PNG", exif=camera_exif(orientation))))
    assert distance(ImageOps.exif_transpose(opened(f"out.{target.split()[0]}")), expected) < 5


@pytest.mark.parametrize("target", ["jpg", "png", "webp"])
def test_the_exif_thumbnail_has_the_new_colours_and_all_else_is_the_same(target):
    balance(f"{make('jpg')} -o out.{target}")
    block = opened(f"out.{target}").info["exif"].removeprefix(b"Exif\0\0")
    assert (len(block), block[:500]) == (len(camera_exif()) - 6, camera_exif()[6:506])
    assert distance(opened(block[500:]), balanced(WARM)[::2, ::2]) < 8 < distance(WARM, balanced(WARM))


def test_iptc_comments_and_unknown_segments_stay_and_editors_previews_change():
    preview = bytes(28) + encoded(WARM)
    resources = b"8BIM\x04\x04\0\0" + len(IPTC).to_bytes(4) + IPTC + b"\0"
    resources += b"8BIM\x04\x0c\0\0" + len(preview).to_bytes(4) + preview
    others = segment(0xE5, b"a maker's own") + segment(0xED, b"Photoshop 3.0\0" + resources)
    thumbnails = b"<xmp:Thumbnails><rdf:Alt>old colours</rdf:Alt></xmp:Thumbnails></rdf:RDF>"
    Path("a.jpg").write_bytes(encoded(WARM, extra=others, comment="hello", xmp=XMP.replace(b"</rdf:RDF>", thumbnails)))
    balance("a.jpg -o out.jpg")
    out = opened("out.jpg")
    assert IptcImagePlugin.getiptcinfo(out) == {(2, 25): b"pier"}
    assert (out.info["comment"], out.app["APP5"], out.info["xmp"]) == (b"hello", b"a maker's own", XMP)
    assert distance(opened(out.info["photoshop"][0x040C][28:]), balanced(WARM)) < 7
    balance("a.jpg -o out.tif")
    assert tifffile.TiffFile("out.tif").pages[0].tags[33723].value == IPTC
    note = "Note: out.webp does not keep other programs' JPEG segments; the IPTC data; the comment.\n"
    assert balance("a.jpg -o out.webp") == note


@pytest.mark.parametrize(("source", "target"), list(itertools.product(["jpg", "png", "tif", "bmp"], TYPES)))
def test_the_resolution_stays(source, target):
    Image.fromarray(WARM).save(f"a.{source}", dpi=(300, 150))
    balance(f"a.{source} -o out.{target}")
    out = opened(f"out.{target}")
    dpi = out.info.get("dpi") or (out.getexif()[282], out.getexif()[283])
    assert [float(each) for each in dpi] == pytest.approx([300, 150], abs=0.05)


def test_png_text_stays_or_is_named():
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "seed 7", zip=True)
    text.add_itxt("Title", "港")
    block = camera_exif()
    text.add_text("Raw profile type exif", f"\nexif\n{len(block)}\n{block.hex()}\n")
    Image.fromarray(WARM).save("a.png", pnginfo=text)
    assert balance("a.png -o out.png") == ""
    assert opened("out.png").text == {"parameters": "seed 7", "Title": "港"}
    assert opened("out.png").getexif().get_ifd(34665)[37500] == NOTE
    assert "text" in balance("a.png -o out.jpg")


def test_a_tiffs_own_tags_and_compression_stay():
    tags = [(33550, "d", 3, (0.5, 0.5, 0)), (37724, "B", 6, b"layers")]
    tifffile.imwrite(
        "a.tif", DEEP, byteorder=">", compression="lzw", predictor=True, iccprofile=PROFILE, extratags=tags
    )
    assert "Photoshop layers" in balance("a.tif -o out.tif")
    page = tifffile.TiffFile("out.tif").pages[0]
    assert (page.tags[33550].value, page.compression, 37724 in page.tags) == ((0.5, 0.5, 0), 5, False)
    np.testing.assert_array_equal(page.asarray(), balanced(DEEP))


@pytest.mark.parametrize("suffix", TYPES)
def test_stripping_leaves_only_the_profile(suffix):
    balance(f"{make(suffix)} -o out.{suffix} --strip-metadata")
    content = Path(f"out.{suffix}").read_bytes()
    assert not any(private in content for private in (b"2021:03", b"harbour", b"Zo\xc3", NOTE))
    assert opened(content).info["icc_profile"] == PROFILE


def test_exif_too_large_for_a_jpeg_loses_only_its_thumbnail():
    Image.fromarray(WARM).save("a.png", exif=camera_exif() + bytes(100_000))
    assert balance("a.png -o out.jpg") == ""
    out = opened("out.jpg")
    assert [name for name, _ in out.applist].count("APP1") == 1
    assert out.getexif().get_ifd(34665)[37500] == NOTE


@pytest.mark.parametrize("suffix", [*TYPES, "gif", "bmp"])
def test_a_damaged_file_is_balanced_or_gives_one_line(suffix):
    content, rng = np.fromfile(make(suffix), np.uint8), np.random.default_rng(0)
    for index in range(12):
        damaged = content.copy()
        damaged[rng.integers(8, 400, 3)] = rng.integers(0, 256, 3)
        damaged[: len(content) // 2 if index == 0 else None].tofile(f"in/{index}.{suffix}")
    result = run("in -o out")
    assert len(result.stdout.splitlines()) + result.stderr.count("Error: in") == 12
    assert f"Error: {Path('in', f'0.{suffix}')}" in result.stderr
