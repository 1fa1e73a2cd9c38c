"""Photoshop's image resources, in which a JPEG also keeps its IPTC data."""

IPTC_RESOURCE = 0x0404


def with_iptc(resources: bytes | None, iptc: bytes | None) -> bytes | None:
    """`resources`, with `iptc` added unless they have it."""
    start = b"8BIM" + IPTC_RESOURCE.to_bytes(2)
    if not iptc or start in (resources or b""):
        return resources
    return start + bytes(2) + len(iptc).to_bytes(4) + iptc + bytes(len(iptc) % 2) + (resources or b"")
