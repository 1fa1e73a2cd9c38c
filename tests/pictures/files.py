"""Picture files as other programs write them, and the command that balances them."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from PIL import Image, ImageFilter
from skimage import data

from cc_sdk import white_balance
from cc_sdk.cli.main import main
from cc_sdk.color import linear_to_srgb, srgb_to_linear


def with_cast(photograph, cast=(1, 0.8, 0.5)):
    """Soft, so that a lossy file's error is far smaller than the cast."""
    small = np.asarray(Image.fromarray(photograph).resize((96, 64)).filter(ImageFilter.GaussianBlur(2)))
    return np.rint(255 * linear_to_srgb(srgb_to_linear(small / 255) * cast)).astype(np.uint8)


WARM = with_cast(data.astronaut())
COOL = with_cast(data.rocket(), (0.6, 0.8, 1))
DEEP = np.rint((WARM + np.random.default_rng(0).uniform(-0.5, 0.5, WARM.shape)).clip(0, 255) * 257).astype(np.uint16)
ALPHA = np.tile(np.linspace(0, 255, 96).astype(np.uint8), (64, 1))
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:source="harbour"/></rdf:RDF></x:xmpmeta>'
)
ARTIST, NOTE = "© Zoë".encode(), b"a maker's note, with offsets into the block"
NOTE_OFFSET = 400


def balanced(pixels):
    return white_balance(pixels, model="gray_world", encoding="srgb")


def distance(first, second):
    """In 8-bit codes, on average."""
    first, second = (np.asarray(each)[..., :3] for each in (first, second))
    return np.abs(first / 257 ** (first.itemsize - 1) - second / 257 ** (second.itemsize - 1)).mean()


def run(line, command="balance"):
    return CliRunner().invoke(main, [command, "--model", "gray_world", *line.split()], catch_exceptions=False)


def balance(line):
    """Standard error, of a run that must succeed."""
    result = run(line)
    assert result.exit_code == 0, result.stderr
    return result.stderr


def encoded(pixels, kind="JPEG", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def opened(source):
    return Image.open(io.BytesIO(source if isinstance(source, bytes) else Path(source).read_bytes()))


def camera_exif(orientation=1, interop=b"R98\0"):
    """Laid out by hand, as a camera does it: with a maker's note at a fixed offset, and a thumbnail."""

    def directory(entries, following=0):
        packed = b"".join(struct.pack("<HHLL", *entry) for entry in entries)
        return (struct.pack("<H", len(entries)) + packed + struct.pack("<L", following)).ljust(64, b"\0")

    thumbnail = encoded(WARM[::2, ::2], quality=85)
    parts = [
        b"II*\0\x08\0\0\0",
        directory(
            [(274, 3, 1, orientation), (315, 2, len(ARTIST) + 1, 328), (34665, 4, 1, 72), (34853, 4, 1, 136)], 264
        ),
        directory([(36867, 2, 20, 348), (37500, 7, len(NOTE), NOTE_OFFSET), (40965, 4, 1, 200)]),
        directory([(1, 2, 2, ord("N")), (2, 5, 3, 368)]),
        directory([(1, 2, 4, int.from_bytes(interop, "little"))]),
        directory([(259, 3, 1, 6), (513, 4, 1, 500), (514, 4, 1, len(thumbnail))]),
        ARTIST.ljust(20, b"\0") + b"2021:03:04 05:06:07\0" + struct.pack("<6L", 52, 1, 13, 1, 77, 10).ljust(32, b"\0"),
        NOTE.ljust(100, b"\0") + thumbnail,
    ]
    return b"Exif\0\0" + b"".join(parts)


def segment(marker, content):
    return bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content


def png_with(pixels, *chunks):
    import imagecodecs

    png = bytes(imagecodecs.png_encode(pixels))
    added = (len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4) for name, body in chunks)
    return png[:33] + b"".join(added) + png[33:]


def xmp(rest):
    """A packet of one description. `rest` is its attributes and, after a >, its elements."""
    namespaces = {
        "crs": "ns.adobe.com/camera-raw-settings/1.0",
        "dc": "purl.org/dc/elements/1.1",
        "hdrgm": "ns.adobe.com/hdr-gain-map/1.0",
        "terms": "purl.org/dc/terms",
        "tiff": "ns.adobe.com/tiff/1.0",
    }
    declared = " ".join(f'xmlns:{prefix}="http://{name}/"' for prefix, name in namespaces.items())
    description = f"<rdf:Description {declared} {rest}{'' if '>' in rest else '>'}</rdf:Description>"
    return XMP[: XMP.index(b"<rdf:Description")] + description.encode() + b"</rdf:RDF></x:xmpmeta>"


def box(name, body):
    return struct.pack(">L4s", len(body) + 8, name) + body


MANIFEST = box(b"jumb", box(b"jumd", b"c2pa" + bytes.fromhex("00110010800000aa00389b71") + b"\x03c2pa\0"))
