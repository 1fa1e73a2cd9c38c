"""JPEG, with what phones and cameras append to it: gain maps, further views, previews and videos."""

import io
import re
from dataclasses import dataclass, replace
from typing import Any

from PIL import Image, JpegImagePlugin

from cc_sdk.pictures import previews
from cc_sdk.pictures.metadata import exif, gain_maps, multi_picture, xmp
from cc_sdk.pictures.metadata import jpeg_segments as segments
from cc_sdk.pictures.metadata.directories import MAKER_NOTE
from cc_sdk.pictures.metadata.jpeg_segments import START_OF_IMAGE, Segment
from cc_sdk.pictures.picture import CREDENTIALS_MARK, Metadata, Page, Picture, Recolor, Write, present, written
from cc_sdk.pictures.pillow_images import page_of, saved, saver

_NEW_FILE = {"quality": 95, "subsampling": 0}
# The start of the luminance AC table of ITU-T T.81, annex K, which files have that were not optimised.
_STANDARD_HUFFMAN = re.compile(re.escape(bytes([0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 0x7D])))
_JFIF_WITHOUT_PREVIEW, _ADOBE_YCBCR, _IPTC_RESOURCE = 12, b"\x01", 0x0404
_VIDEO = re.compile(rb"\0\0\0.ftyp(?:mp4|iso|qt  )", re.DOTALL)
_UNDERSTOOD = (
    *(segments.JFIF, segments.JFIF_PREVIEW, segments.EXIF, segments.XMP, segments.EXTENDED_XMP, segments.ICC),
    *(segments.MULTI_PICTURE, segments.ISO_GAIN_MAP, segments.PHOTOSHOP, segments.ADOBE, segments.COMMENT),
)


@dataclass(frozen=True)
class _Surroundings:
    """All of a file but the main picture's compressed pixels."""

    segments: list[Segment]
    tail: bytes
    """What follows the main picture."""
    images: list[tuple[int, int]]
    """The start in `tail` and the length of each further image in the index. The index may be wrong."""

    def image(self, start: int, length: int) -> bytes:
        return self.tail[start : start + length] if start >= 0 and self.tail.startswith(START_OF_IMAGE, start) else b""


def read(content: bytes, all_pages: bool) -> Picture:

    # Pillow's plugins, unlike Image.open, have no size limit.
    image = JpegImagePlugin.JpegImageFile(io.BytesIO(content))
    page = page_of(image)
    if not all_pages:
        return Picture([page])
    found, compressed, end = segments.parts_of(content)
    index = segments.joined(found, segments.MULTI_PICTURE) or b""
    entries = multi_picture.read_entries(index)
    images = [(content.find(index) + offset - end, length) for _, length, offset in entries]
    around = _Surroundings(_still_true(found, image.mode), content[end:], images)
    metadata = replace(
        page.metadata,
        photoshop=segments.joined(found, segments.PHOTOSHOP),
        iptc=image.info.get("photoshop", {}).get(_IPTC_RESOURCE),
        # Pillow takes a file that states no resolution to have 72.
        dpi=page.metadata.dpi if image.info.get("jfif_unit") else exif.dpi(page.metadata.exif),
    )
    attached = [around.image(*place) for place, (is_preview, *_) in zip(images, entries, strict=True) if not is_preview]
    gain_map = next(filter(gain_maps.is_gain_map, attached), None)
    private_names = {
        "the further pages (MPO images)": any(jpeg and jpeg is not gain_map for jpeg in attached),
        "the extended XMP data": segments.joined(found, segments.EXTENDED_XMP),
        "other programs' JPEG segments": any(not segments.is_a(each, *_UNDERSTOOD) for each in around.segments),
        "the motion photo's video": (has_video := _VIDEO.search(around.tail)),
        "the maker's data after the picture": not (images or has_video) and around.tail.strip(b"\0\xff\r\n"),
    }
    unread_names = {
        "the CMYK inks (it is now sRGB)": image.mode == "CMYK",
        "the FlashPix preview and sound": segments.joined(found, segments.FLASHPIX),
    }
    return Picture(
        [replace(page, metadata=metadata, storage=_compression(image, compressed))],
        gain_map=gain_map,
        private=around,
        private_names=present(private_names),
        unread_names=present(unread_names),
    )


def writer(picture: Picture, recolor: Recolor) -> Write:

    page = picture.pages[0]
    compress = saver(Image.fromarray(page.pixels), "JPEG", **(page.storage or _NEW_FILE))
    around = _new_surroundings(page, picture.gain_map) if picture.private is None else _renewed(picture, recolor)
    return lambda file: file.writelines(_assembled(written(compress), around))


def within_limits(metadata: Metadata) -> tuple[Metadata, tuple[str, ...]]:
    """Cut to what one segment each can hold, since few programs read more; and the names of what had to go."""

    def fitting(kind: Segment, data: bytes | None) -> bytes | None:
        return data if len(segments.split(kind, data)) == 1 else None

    block, packet = fitting(segments.EXIF, metadata.exif), fitting(segments.XMP, metadata.xmp)
    if (old := metadata.exif) and not block:
        block = fitting(segments.EXIF, exif.gathered(io.BytesIO(old), exif.tags(old)))
    if metadata.xmp and not packet:
        # Editors pad a packet with blanks.
        packet = fitting(segments.XMP, b"\n".join(line for line in metadata.xmp.splitlines() if line.strip()))
    lost = present({"EXIF data over 64 kB": old and not block, "XMP data over 64 kB": metadata.xmp and not packet})
    if old and not block:
        block = fitting(segments.EXIF, exif.gathered(io.BytesIO(old), exif.tags(old), [MAKER_NOTE]))
        block = block or fitting(segments.EXIF, exif.of_the_shot(old))
    return replace(metadata, exif=block, xmp=packet), lost


def _compression(image: Any, compressed: list[Any]) -> dict[str, Any] | None:
    """The options that keep a file's quality and about its size."""

    if image.mode != "RGB":
        return None
    sampling = JpegImagePlugin.get_sampling(image)
    # Pillow's buffer for these two holds two bytes for a pixel, which a picture of noise can exceed.
    may_buffer = sum(map(len, compressed)) < max(1.5 * image.width * image.height, 40_000)
    return {
        "qtables": [table for _, table in sorted(image.quantization.items())],
        "subsampling": sampling if sampling >= 0 else 0,
        "progressive": may_buffer and "progressive" in image.info,
        "optimize": may_buffer and not any(map(_STANDARD_HUFFMAN.search, compressed)),
    }


def _still_true(found: list[Segment], mode: str) -> list[Segment]:
    """Without the segments that describe the old pixels. The new ones are always YCbCr."""
    stale = [segments.FLASHPIX]
    stale += [segments.ICC] if mode == "CMYK" else []
    stale += [segments.JUMBF] if CREDENTIALS_MARK in (segments.joined(found, segments.JUMBF) or b"") else []
    stale += [segments.ADOBE] if (segments.joined(found, segments.ADOBE) or b"")[6:7] != _ADOBE_YCBCR else []
    return [segment for segment in found if not segments.is_a(segment, *stale)]


def _renewed(picture: Picture, recolor: Recolor) -> _Surroundings:
    """The old file's own, in the new colours."""
    metadata = picture.pages[0].metadata
    around: _Surroundings = picture.private
    kept = around.segments
    for kind, data in ((segments.EXIF, metadata.exif), (segments.PHOTOSHOP, metadata.photoshop)):
        kept = segments.with_data(kept, kind, data) if data else kept
    kept = [new for segment in kept for new in _with_new_previews(segment, recolor)]
    # Such a directory gives the lengths of the attachments, and none of them is a preview.
    if any(xmp.value(metadata.xmp, name) is not None for name in xmp.ABOUT_ATTACHMENTS[:2]):
        return replace(around, segments=kept)
    return _Surroundings(kept, *_recolored_tail(around, recolor))


def _with_new_previews(segment: Segment, recolor: Recolor) -> list[Segment]:
    marker, content = segment
    if segments.is_a(segment, segments.JFIF):
        return [(marker, content[:_JFIF_WITHOUT_PREVIEW] + bytes(2) if any(content[12:14]) else content)]
    if packet := segments.joined([segment], segments.XMP):
        return segments.split(segments.XMP, xmp.without(packet, *xmp.ABOUT_THE_OLD_COLORS))
    is_done = segments.is_a(segment, segments.EXIF, segments.PHOTOSHOP, segments.ICC)
    return [segment if is_done else (marker, previews.redrawn(content, recolor))]


def _recolored_tail(around: _Surroundings, recolor: Recolor) -> tuple[bytes, list[tuple[int, int]]]:
    """Further views and previews get the main picture's correction. Returns the tail and the images' places in it."""
    tail, done, moved = b"", 0, {}
    for start, length in sorted(set(around.images)):
        if start >= done and (jpeg := around.image(start, length)):
            tail += around.tail[done:start]
            if previews.decode_view(jpeg) is not None:
                jpeg = _recolored_view(jpeg, recolor)
            moved[start, length] = len(tail), len(jpeg)
            tail, done = tail + jpeg, start + length
    return tail + previews.redrawn(around.tail[done:], recolor), [moved.get(place, place) for place in around.images]


def _recolored_view(jpeg: bytes, recolor: Recolor) -> bytes:
    view = read(jpeg, all_pages=True)
    page = view.pages[0]
    page = replace(page, pixels=recolor(page.pixels), metadata=previews.with_new_previews(page.metadata, recolor))
    alone = replace(view, pages=[page], private=replace(view.private, tail=b"", images=[]))
    return written(writer(alone, recolor))


def _new_surroundings(page: Page, gain_map: bytes | None) -> _Surroundings:

    metadata, packet = page.metadata, page.metadata.xmp
    if gain_map and xmp.GAIN_MAP.encode() in gain_map:
        packet = gain_maps.with_directory(packet, len(gain_map))
    # Pillow writes the usual segments, here around a single pixel.
    described = {"exif": metadata.exif and exif.PREFIX + metadata.exif, "xmp": packet, "dpi": metadata.dpi}
    carrier = saved(Image.new("RGB", (1, 1)), "JPEG", icc_profile=page.color_space.icc_profile, **described)
    header = segments.parts_of(carrier).segments
    header += segments.split(segments.PHOTOSHOP, _with_iptc(metadata.photoshop or b"", metadata.iptc))
    header += segments.split(segments.COMMENT, metadata.comment)
    if gain_map is None:
        return _Surroundings(header, b"", [])
    # The main picture states only the version of ISO 21496-1.
    header += segments.split(segments.ISO_GAIN_MAP, bytes(4)) if segments.ISO_GAIN_MAP[1] in gain_map else []
    header += segments.split(segments.MULTI_PICTURE, multi_picture.index_of_two())
    return _Surroundings(header, gain_map, [(0, len(gain_map))])


def _with_iptc(resources: bytes, iptc: bytes | None) -> bytes:
    """A JPEG keeps its IPTC data among Photoshop's image resources."""
    start = b"8BIM" + _IPTC_RESOURCE.to_bytes(2)
    if not iptc or start in resources:
        return resources
    return start + bytes(2) + len(iptc).to_bytes(4) + iptc + bytes(len(iptc) % 2) + resources


def _assembled(jpeg: bytes, around: _Surroundings) -> list[Any]:
    """The parts of a file. Those of `jpeg` are taken from behind its JFIF segment."""
    header, images, body = around.segments, around.images, memoryview(jpeg)[4 + int.from_bytes(jpeg[4:6]) :]
    if images:
        place = next(index for index, segment in enumerate(header) if segments.is_a(segment, segments.MULTI_PICTURE))
        index = segments.joined([header[place]], segments.MULTI_PICTURE) or b""
        to_tail = len(index) + len(segments.to_bytes(header[place + 1 :])) + len(body)
        main_length = len(START_OF_IMAGE) + len(segments.to_bytes(header)) + len(body)
        places = [(main_length, 0), *((length, (to_tail + start) % 2**32) for start, length in images)]
        header = segments.with_data(header, segments.MULTI_PICTURE, multi_picture.with_places(index, places))
    return [START_OF_IMAGE, segments.to_bytes(header), body, around.tail]
