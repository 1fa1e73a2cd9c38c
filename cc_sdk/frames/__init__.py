"""Pixels in: arrays, mosaics, packed buffers and files, to a Frame and on to a thumbnail."""

from cc_sdk.frames.frame import UNDESCRIBED, Frame
from cc_sdk.frames.mipi import unpack_mipi
from cc_sdk.frames.readers.option_files import read_shading
from cc_sdk.frames.readers.reading import HEADERLESS_SUFFIXES, IMAGE_SUFFIXES, read_frame
from cc_sdk.frames.resolving import ImageLike, Reading, ReadingOptions, ResolvedFrame, resolve
from cc_sdk.frames.thumbnailing import Thumbnail, make_thumbnail

__all__ = [
    "HEADERLESS_SUFFIXES",
    "IMAGE_SUFFIXES",
    "UNDESCRIBED",
    "Frame",
    "ImageLike",
    "Reading",
    "ReadingOptions",
    "ResolvedFrame",
    "Thumbnail",
    "make_thumbnail",
    "read_frame",
    "read_shading",
    "resolve",
    "unpack_mipi",
]
