"""XMP packets. A packet keeps its bytes unless a new file would make one of its properties untrue."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
CAMERA_RAW = "http://ns.adobe.com/camera-raw-settings/1.0/"
GAIN_MAP = "http://ns.adobe.com/hdr-gain-map/1.0/"
CONTAINER = "http://ns.google.com/photos/1.0/container/"
# A property is named as {namespace}name. A name that ends in * stands for all that start so.
ORIENTATION = "{http://ns.adobe.com/tiff/1.0/}Orientation"

CREDENTIALS_LINK = "{http://purl.org/dc/terms/}provenance"
ABOUT_THE_OLD_COLORS = (CREDENTIALS_LINK, "{http://ns.adobe.com/xap/1.0/}Thumbnails")
ABOUT_ATTACHMENTS = (
    f"{{{CONTAINER}}}Directory",
    f"{{{GAIN_MAP}}}Version",
    "{http://ns.adobe.com/xmp/note/}HasExtendedXMP",
    "{http://ns.google.com/photos/1.0/camera/}MotionPhoto*",
    "{http://ns.google.com/photos/1.0/camera/}MicroVideo*",
)
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>'.encode()


def value(packet: bytes | None, name: str) -> str | None:
    if not packet or not _may_hold(packet, name):
        return None
    found = _properties(_parsed(packet), name)
    return next((element.get(key) if key else element.text or "" for element, key in found), None)


def with_value(packet: bytes | None, name: str, text: str) -> bytes | None:
    """The packet with another value for this property, if it has the property."""
    if not packet or value(packet, name) in (None, text):
        return packet
    for element, key in _properties(root := _parsed(packet), name):
        if key:
            element.set(key, text)
        else:
            element.text = text
    return _encoded(root)


def without(packet: bytes | None, *names: str) -> bytes | None:
    """None if the packet may hold one of these properties, but is not well-formed XML."""
    if not packet or not any(_may_hold(packet, name) for name in names):
        return packet
    if (root := _parsed(packet)) is None:
        return None
    found = [place for name in names for place in _properties(root, name)]
    for element, key in found:
        _remove(element, key)
    return _encoded(root) if found else packet


def only(packet: bytes, namespaces: Collection[str]) -> bytes:
    """A new packet with nothing but the properties of these namespaces."""
    from lxml import etree

    root, kept = _parsed(_EMPTY), tuple(f"{{{namespace}}}" for namespace in namespaces)
    old = _parsed(packet, remove_comments=True, remove_pis=True, remove_blank_text=True)
    root[0].extend(() if old is None else old.findall(f".//{{{RDF}}}RDF/*") or old.findall(f"{{{RDF}}}Description"))
    for element, key in _properties(root[0], "*"):
        if not (key or element.tag).startswith(kept if key else (*kept, f"{{{RDF}}}")):
            _remove(element, key)
    for description in root[0]:
        description.set(f"{{{RDF}}}about", "")
    etree.cleanup_namespaces(root)
    return _encoded(root)


def with_description(packet: bytes | None, description: str) -> bytes:
    """The packet with a further rdf:Description element, which has this text after its name."""
    root = _parsed(packet or _EMPTY)
    for parent in () if root is None else root.iter(f"{{{RDF}}}RDF"):
        parent.append(_parsed(f'<rdf:Description xmlns:rdf="{RDF}" rdf:about="" {description}'.encode()))
        return _encoded(root)
    return with_description(None, description)


def _may_hold(packet: bytes, name: str) -> bool:
    """Most packets need not be parsed."""
    namespace, _, local = name[1:].partition("}")
    marks = [namespace] if local == "*" else [start + local.rstrip("*") for start in ":<"]
    return any(mark.encode() in packet for mark in marks)


def _parsed(packet: bytes, **options: bool) -> Any:
    """None unless it is well-formed. Prefixes that were never declared are let pass."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True, **options)
    root = etree.fromstring(packet.strip(b"\0 \t\r\n") or _EMPTY, parser)
    return None if parser.error_log.filter_from_fatals() else root


def _properties(root: Any, name: str) -> list[tuple[Any, str | None]]:
    """A property is written as an element, for which the key is None, or as an attribute."""
    patterns = [name, "[!{]*:" + name.rpartition("}")[2]][: 1 if name.endswith("}*") else 2]
    places = ((element, key) for element in (() if root is None else root.iter("*")) for key in (None, *element.attrib))
    return [(each, key) for each, key in places if any(fnmatchcase(key or each.tag, pattern) for pattern in patterns)]


def _remove(element: Any, key: str | None) -> None:
    if key:
        del element.attrib[key]
    elif element.getparent() is not None:
        element.getparent().remove(element)


def _encoded(root: Any) -> bytes:
    from lxml import etree

    return etree.tostring(root.getroottree(), encoding="utf-8")
