"""Pixels in: arrays, mosaics, packed buffers and files, to a Frame and on to a thumbnail."""

from cc_sdk.frames.frame import Frame
from cc_sdk.frames.inputs import ImageLike, as_frame, read_if_path
from cc_sdk.frames.mipi import unpack_mipi
from cc_sdk.frames.reading import HEADERLESS_SUFFIXES, IMAGE_SUFFIXES, read_frame
from cc_sdk.frames.thumbnail import Thumbnail, make_thumbnail

__all__ = [
    "HEADERLESS_SUFFIXES",
    "IMAGE_SUFFIXES",
    "Frame",
    "ImageLike",
    "Thumbnail",
    "as_frame",
    "make_thumbnail",
    "read_frame",
    "read_if_path",
    "unpack_mipi",
]
