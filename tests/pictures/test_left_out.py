"""What an output cannot keep is named, and no signature stays that the new colours break."""

import io
import os
import struct
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from cc_sdk.pictures.formats import heif
from tests.pictures.files import COOL, MANIFEST, WARM, XMP, balance, box, encoded, opened, png_with, run, segment, xmp


def heic(**options):
    pillow_heif.from_pillow(Image.fromarray(WARM)).save(file := io.BytesIO(), **options)
    return file.getvalue()


def webp_with(name, body):
    rest = encoded(WARM, "WEBP", xmp=XMP)[8:] + name + struct.pack("<L", len(body)) + body + bytes(len(body) % 2)
    return b"RIFF" + struct.pack("<L", len(rest)) + rest


def two_pages():
    with tifffile.TiffWriter(file := io.BytesIO(), byteorder="<") as tiff:
        for pixels in WARM, COOL:
            tiff.write(pixels, photometric="rgb", metadata=None)
    return bytearray(file.getvalue())


def signed_tiff():
    content = two_pages()
    last = tifffile.TiffFile(io.BytesIO(content)).pages[1]
    struct.pack_into("<L", content, last.offset + 2 + 12 * len(last.tags), len(content))
    return content + struct.pack("<3H3L", 1, 0xCD41, 7, len(MANIFEST), len(content) + 18, 0) + MANIFEST


IN_A_BOX = box(b"uuid", bytes.fromhex("d8fec3d61b0e483c92975828877ec481") + bytes(4) + b"manifest\0" + MANIFEST)
SIGNED = {
    "jpg": lambda: encoded(WARM, extra=segment(0xEB, b"JP\x02\x11\0\0\0\1" + MANIFEST)),
    "png": lambda: png_with(WARM, (b"caBX", MANIFEST)),
    "webp": lambda: webp_with(b"C2PA", MANIFEST),
    "avif": lambda: encoded(WARM, "AVIF") + IN_A_BOX,
    "heic": lambda: heic() + IN_A_BOX,
    "gif": lambda: encoded(WARM, "GIF")[:-1] + b"!\xff\x0bC2PA_GIF\1\0\0" + bytes([len(MANIFEST)]) + MANIFEST + b"\0;",
    "tif": signed_tiff,
}


@pytest.mark.parametrize("suffix", SIGNED)
def test_content_credentials_are_named_and_left_out(suffix):
    Path(f"in/a.{suffix}").write_bytes(SIGNED[suffix]())
    assert balance("in -o out").endswith("does not keep the content credentials, which sign the old colours.\n")
    (output,) = Path("out").iterdir()
    assert b"c2pa" not in output.read_bytes()
    assert getattr(opened(output), "n_frames", 1) == 1 + (suffix == "tif")


@pytest.mark.parametrize("link", ['terms:provenance="LINK"', "><terms:provenance>LINK</terms:provenance>"])
@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "AVIF"])
def test_the_link_to_a_remote_manifest_goes_under_any_prefix(kind, link):
    Path(f"a.{kind}").write_bytes(encoded(WARM, kind, xmp=xmp(f'dc:source="Zoë&#10;pier" {link}')))
    assert "content credentials" in balance(f"a.{kind} -o out.{kind}")
    assert b"LINK" not in Path(f"out.{kind}").read_bytes()
    assert "Zoë&#10;pier".encode() in opened(f"out.{kind}").info["xmp"]


def test_xmp_that_is_not_xml_stays_unless_it_would_have_to_change():
    for name, packet in ("a", b"<a>broken"), ("b", b'<a terms:provenance="LINK">broken'):
        Path(f"in/{name}.jpg").write_bytes(encoded(WARM, xmp=packet))
    assert balance("in -o out") == f"Note: {Path('out/b.jpg')} does not keep the damaged XMP data.\n"
    assert [b"broken" in Path(f"out/{name}.jpg").read_bytes() for name in "ab"] == [True, False]


def test_the_pages_that_a_cut_off_tiff_lacks_are_named():
    Path("a.tif").write_bytes(content := two_pages())
    second = tifffile.TiffFile(io.BytesIO(content)).pages[1]
    os.truncate("a.tif", second.dataoffsets[0] + 9)
    assert "ends before its pixels do" in run("a.tif -o out.tif").stderr
    os.truncate("a.tif", second.offset)
    assert "further pages" in balance("a.tif -o out.tif")


def test_unknown_chunks_are_kept_or_named():
    Path("a.png").write_bytes(png_with(WARM, (b"miNe", b"safe to copy"), (b"miNE", b"about the pixels")))
    assert balance("a.png -o out.png") == "Note: out.png does not keep the PNG chunk miNE.\n"
    assert b"safe to copy" in Path("out.png").read_bytes()
    assert "other programs' PNG chunks" in balance("a.png -o out.jpg")
    Path("a.webp").write_bytes(webp_with(b"PSAI", b"layers"))
    assert "PSAI" in balance("a.webp -o out.webp")


def test_an_avifs_sound_and_number_of_plays_are_named():
    content = bytearray(encoded(WARM, "AVIF", save_all=True, append_images=[Image.fromarray(COOL)], duration=100))
    content[content.index(b"elst") + 7] &= 0xFE
    Path("a.avif").write_bytes(content)
    assert "number of plays" in balance("a.avif -o out.avif")
    assert balance("a.avif -o out.webp") == ""
    assert opened("out.webp").info["loop"] == 1
    track = box(b"trak", box(b"mdia", box(b"hdlr", bytes(8) + b"soun" + bytes(13))))
    assert heif.unread_names(heic() + box(b"moov", track)) == ("the sound",)


def test_further_images_are_counted_without_their_thumbnails_and_masks():
    images = pillow_heif.from_pillow(Image.fromarray(WARM))
    images.add_from_pillow(Image.fromarray(np.dstack([COOL, COOL[..., 0]])))
    images.save("a.heic", thumbnails=[32])
    assert heif.further_images(Path("a.heic").read_bytes()) == 1


def test_a_heic_with_a_bad_byte_costs_no_other_file():
    Path("in/a.jpg").write_bytes(encoded(WARM))
    Path("in/b.heic").write_bytes(heic(xmp=XMP).replace(b"application/rdf", b"application\xffrdf"))
    result = run("in -o out")
    assert Path("out/a.jpg").exists()
    assert "b.heic" in result.output
