"""XMP packets. They are passed on as text, less the few properties that a new file would make untrue."""

import re

_ABOUT_ATTACHMENTS = (
    rb"G?Container:Directory",
    rb"hdrgm:Version",
    rb"xmpNote:HasExtendedXMP",
    rb"G?Camera:(?:MotionPhoto|MicroVideo)\w*",
)


def without_previews(xmp: bytes) -> bytes:
    return _without(xmp, rb"(?:xmp|xap):Thumbnails")


def without_attachments(xmp: bytes) -> bytes:
    """For a file that leaves behind what followed a JPEG's picture."""
    return _without(xmp, *_ABOUT_ATTACHMENTS)


def orientation(xmp: bytes | None) -> int:
    match = re.search(rb"tiff:Orientation(?:=[\"']|>)([1-8])", xmp or b"")
    return int(match[1]) if match else 1


def upright(xmp: bytes) -> bytes:
    return re.sub(rb"(tiff:Orientation(?:=[\"']|>))[2-8]", rb"\g<1>1", xmp)


def with_description(xmp: bytes | None, description: bytes) -> bytes:
    """Add an rdf:Description element."""
    if not xmp or b"</rdf:RDF>" not in xmp:
        xmp = (
            b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
            b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF></x:xmpmeta>'
        )
    return xmp.replace(b"</rdf:RDF>", description + b"</rdf:RDF>", 1)


def _without(xmp: bytes, *names: bytes) -> bytes:
    """A property is written as an element or as an attribute."""
    for name in names:
        xmp = re.sub(rb"\s" + name + rb"=(?:\"[^\"<]*\"|'[^'<]*')", b"", xmp)
        while (start := re.search(b"<(" + name + rb")[\s>]", xmp)) and (
            end := xmp.find(closing := b"</" + start[1] + b">", start.end())
        ) > 0:
            xmp = xmp[: start.start()] + xmp[end + len(closing) :]
    return xmp
