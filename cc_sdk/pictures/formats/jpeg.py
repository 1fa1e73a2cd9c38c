"""JPEG, with what phones and cameras append to it: gain maps, further views, previews and videos."""

import io
import re
from dataclasses import dataclass, replace
from typing import Any

from cc_sdk.pictures import previews
from cc_sdk.pictures.metadata import exif, multi_picture, photoshop, xmp
from cc_sdk.pictures.metadata import jpeg_segments as segments
from cc_sdk.pictures.metadata.jpeg_segments import Segment
from cc_sdk.pictures.picture import Page, Picture, Recolor, Write, written
from cc_sdk.pictures.pillow_images import page_of, saver
from cc_sdk.pictures.previews import END_OF_IMAGE, GAIN_MAP_MARKS, START_OF_IMAGE

_NEW_FILE = {"quality": 95, "subsampling": 0}
# The start of the luminance AC table of ITU-T T.81, annex K, which files have that were not optimised.
_STANDARD_HUFFMAN = bytes([0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 0x7D])
_JFIF_WITHOUT_PREVIEW, _ADOBE_YCBCR = 12, b"\x01"
_VIDEO = re.compile(rb"\0\0\0.ftyp(?:mp4|iso|qt  )", re.DOTALL)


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
    from PIL import JpegImagePlugin

    # Pillow's plugins, unlike Image.open, have no size limit.
    file = io.BytesIO(content)
    image = JpegImagePlugin.JpegImageFile(file)
    pixels_start = file.tell()
    page = page_of(image)
    if not all_pages:
        return Picture([page])
    end = content.find(END_OF_IMAGE, pixels_start) + len(END_OF_IMAGE)
    end = end if end > pixels_start else len(content)
    found = segments.from_pillow(image.applist)
    entries = multi_picture.read_entries(image.info.get("mp", b""))
    images = [(image.info["mpoffset"] + offset - end, length) for _, length, offset in entries]
    around = _Surroundings(_still_true(found, image.mode), content[end:], images)
    metadata = replace(
        page.metadata,
        photoshop=segments.joined(found, segments.PHOTOSHOP),
        iptc=image.info.get("photoshop", {}).get(photoshop.IPTC_RESOURCE),
        # Pillow takes a file that states no resolution to have 72.
        dpi=page.metadata.dpi if image.info.get("jfif_unit") else exif.dpi(page.metadata.exif),
    )
    header = content[:pixels_start].rpartition(found[-1][1] if found and found[-1][1] else START_OF_IMAGE)[2]
    page = replace(page, metadata=metadata, storage=_compression(image, header, end - pixels_start))
    attached = [around.image(*place) for place, (is_preview, *_) in zip(images, entries, strict=True) if not is_preview]
    gain_map = next((jpeg for jpeg in attached if any(mark in jpeg for mark in GAIN_MAP_MARKS)), None)
    private_names = {
        "the further pages (MPO images)": any(jpeg and jpeg is not gain_map for jpeg in attached),
        "the extended XMP data": segments.joined(found, segments.EXTENDED_XMP),
        "the motion photo's video": (has_video := _VIDEO.search(around.tail)),
        "the maker's data after the picture": not (images or has_video) and around.tail.strip(b"\0\xff\r\n"),
    }
    unread_names = {
        "the CMYK inks (it is now sRGB)": image.mode == "CMYK",
        "the FlashPix preview": segments.joined(found, segments.FLASHPIX),
        "the content credentials, which sign the old colours": any(map(_is_signature, found)),
    }
    return Picture(
        [page],
        gain_map=gain_map,
        private=around,
        private_names=tuple(name for name, is_there in private_names.items() if is_there),
        unread_names=tuple(name for name, is_there in unread_names.items() if is_there),
    )


def writer(picture: Picture, recolor: Recolor) -> Write:
    from PIL import Image

    page = picture.pages[0]
    compress = saver(Image.fromarray(page.pixels), "JPEG", **(page.storage or _NEW_FILE))
    around = _new_surroundings(page, picture.gain_map) if picture.private is None else _renewed(picture, recolor)
    return lambda file: file.writelines(_assembled(written(compress), around))


def _renewed(picture: Picture, recolor: Recolor) -> _Surroundings:
    """The old file's own, in the new colours."""
    page = picture.pages[0]
    around: _Surroundings = picture.private
    kept = around.segments
    for kind, data in ((segments.EXIF, page.metadata.exif), (segments.PHOTOSHOP, page.metadata.photoshop)):
        kept = segments.with_data(kept, kind, data) if data else kept
    kept = [_with_new_previews(segment, recolor) for segment in kept]
    # Such a directory gives the lengths of the attachments, and none of them is a preview.
    if re.search(rb"Container:Directory|hdrgm:Version", page.metadata.xmp or b""):
        return replace(around, segments=kept)
    return _Surroundings(kept, *_recolored_tail(around, recolor))


def _compression(image: Any, tables: bytes, length: int) -> dict[str, Any] | None:
    """The options that keep a file's quality and about its size."""
    from PIL import JpegImagePlugin

    if image.mode != "RGB":
        return None
    sampling = JpegImagePlugin.get_sampling(image)
    # Pillow's buffer for these two holds two bytes for a pixel, which a picture of noise can exceed.
    may_buffer = length < max(1.5 * image.width * image.height, 40_000)
    return {
        "qtables": [image.quantization[table] for *_, table in image.layer],
        "subsampling": sampling if sampling >= 0 else 2 if image.layer[0][1:3] != image.layer[1][1:3] else 0,
        "progressive": may_buffer and "progressive" in image.info,
        "optimize": may_buffer and _STANDARD_HUFFMAN not in tables,
    }


def _is_signature(segment: Segment) -> bool:
    return segments.is_a(segment, segments.JUMBF) and b"c2pa" in segment[1][:64]


def _still_true(found: list[Segment], mode: str) -> list[Segment]:
    """Without the segments that describe the old pixels. The new ones are always YCbCr."""
    stale = [segments.FLASHPIX]
    stale += [segments.ICC] if mode == "CMYK" else []
    stale += [segments.JUMBF] if any(map(_is_signature, found)) else []
    stale += [segments.ADOBE] if (segments.joined(found, segments.ADOBE) or b"")[6:7] != _ADOBE_YCBCR else []
    return [segment for segment in found if not segments.is_a(segment, *stale)]


def _with_new_previews(segment: Segment, recolor: Recolor) -> Segment:
    marker, content = segment
    if segments.is_a(segment, segments.JFIF):
        return marker, content[:_JFIF_WITHOUT_PREVIEW] + bytes(2) if any(content[12:14]) else content
    if segments.is_a(segment, segments.XMP):
        return marker, xmp.without_previews(content)
    is_done = segments.is_a(segment, segments.EXIF, segments.PHOTOSHOP, segments.ICC)
    return segment if is_done else (marker, previews.redrawn(content, recolor))


def _recolored_tail(around: _Surroundings, recolor: Recolor) -> tuple[bytes, list[tuple[int, int]]]:
    """Further views and previews get the main picture's correction. Returns the tail and the images' places in it."""
    tail, done, moved = b"", 0, {}
    for start, length in sorted(set(around.images)):
        if start >= done and (jpeg := around.image(start, length)):
            tail += around.tail[done:start]
            if previews.decode_view(jpeg):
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
    if gain_map is None:
        return _Surroundings(segments.for_page(page), b"", [])
    gain_map = _without_exif(gain_map)
    if GAIN_MAP_MARKS[0] in gain_map:
        packet = xmp.with_description(page.metadata.xmp, multi_picture.ultra_hdr_description(len(gain_map)))
        page = replace(page, metadata=replace(page.metadata, xmp=packet))
    header = segments.for_page(page)
    # The main picture states only the version of ISO 21496-1.
    header += segments.split(segments.ISO_GAIN_MAP, bytes(4)) if segments.ISO_GAIN_MAP[1] in gain_map else []
    header += segments.split(segments.MULTI_PICTURE, multi_picture.index_of_two())
    return _Surroundings(header, gain_map, [(0, len(gain_map))])


def _without_exif(jpeg: bytes) -> bytes:
    from PIL import JpegImagePlugin

    for segment in segments.from_pillow(JpegImagePlugin.JpegImageFile(io.BytesIO(jpeg)).applist):
        jpeg = jpeg.replace(segments.to_bytes([segment]), b"", 1) if segments.is_a(segment, segments.EXIF) else jpeg
    return jpeg


def _assembled(jpeg: bytes, around: _Surroundings) -> list[Any]:
    """The parts of a file. Those of `jpeg` are taken from its tables on."""
    header, images, body = around.segments, around.images, memoryview(jpeg)[4 + int.from_bytes(jpeg[4:6]) :]
    if images:
        place = max(index for index, segment in enumerate(header) if segments.is_a(segment, segments.MULTI_PICTURE))
        index = header[place][1].removeprefix(multi_picture.PREFIX)
        to_tail = len(index) + len(segments.to_bytes(header[place + 1 :])) + len(body)
        main_length = len(START_OF_IMAGE) + len(segments.to_bytes(header)) + len(body)
        places = [(main_length, 0), *((length, (to_tail + start) % 2**32) for start, length in images)]
        header = header.copy()
        header[place] = segments.MULTI_PICTURE[0], multi_picture.PREFIX + multi_picture.with_places(index, places)
    return [START_OF_IMAGE, segments.to_bytes(header), body, around.tail]
