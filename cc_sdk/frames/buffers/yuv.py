"""8-bit YUV pictures, as webcams and video decoders give them."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import cv2
import numpy as np

# The weights of red and blue in luma, from ITU-R BT.601, BT.709 and BT.2020.
YUV_MATRICES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}


@dataclass(frozen=True, eq=False)
class YuvPixels:
    """Planes left in their buffer. It reads as an (H, W, 3) array of RGB codes, and converts only what is sliced."""

    luma: np.ndarray
    """(H, W) uint8."""
    chroma: tuple[np.ndarray, ...]
    """U and V as two (h, w) planes or as one (h, w, 2) array. Each of their axes is whole, or halved and rounded up."""
    matrix: str
    full_range: bool
    is_v_first: bool = False
    buffer: np.ndarray | None = None
    """The contiguous array of which the planes are views, if there is one."""
    dtype = np.dtype(np.uint8)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.luma.shape[0], self.luma.shape[1], 3

    @property
    def chroma_steps(self) -> tuple[int, int]:
        """The rows and the columns of pixels that share their chroma."""
        rows, columns = (1 + (own < whole) for own, whole in zip(self.chroma[0].shape, self.luma.shape, strict=False))
        return rows, columns

    @property
    def from_rgb(self) -> np.ndarray:
        """The (3, 4) affine map from RGB codes to luma and chroma, in the order in which they are stored."""
        return _affine_maps(self.matrix, self.full_range, self.is_v_first)[0]

    @property
    def to_rgb(self) -> np.ndarray:
        """The inverse of `from_rgb`."""
        return _affine_maps(self.matrix, self.full_range, self.is_v_first)[1]

    def __getitem__(self, index: Any) -> np.ndarray:
        """For a slice of rows, or slices of rows and of columns."""
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        luma, planes = self.luma[rows, columns], list(self.chroma)
        for axis, (part, step) in enumerate(zip((rows, columns), self.chroma_steps, strict=True)):
            planes = [_shared(plane, axis, range(self.luma.shape[axis])[part], step) for plane in planes]
        return cv2.transform(cv2.merge([luma, *planes]), self.to_rgb)

    def in_buffer(self, buffer: np.ndarray) -> Self:
        """The same layout in another contiguous array of the size of `buffer`."""
        start = self.buffer.ctypes.data if self.buffer is not None else 0
        luma, *chroma = (
            np.ndarray(plane.shape, np.uint8, buffer, plane.ctypes.data - start, plane.strides)
            for plane in (self.luma, *self.chroma)
        )
        return replace(self, luma=luma, chroma=tuple(chroma), buffer=buffer)


def _shared(plane: np.ndarray, axis: int, pixels: range, step: int) -> np.ndarray:
    """The chroma of these pixels along one axis."""
    if pixels.step % step:
        return plane.take(np.asarray(pixels) // step, axis)
    part = slice(pixels.start // step, pixels[-1] // step + 1, pixels.step // step)
    return plane[:, part] if axis else plane[part]


@cache
def _affine_maps(matrix: str, full_range: bool, is_v_first: bool) -> tuple[np.ndarray, np.ndarray]:
    red, blue = YUV_MATRICES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    chroma = [(np.eye(3)[2] - luma) / (2 - 2 * blue), (np.eye(3)[0] - luma) / (2 - 2 * red)]
    spans, offsets = ((255, 255, 255), (0, 128, 128)) if full_range else ((219, 224, 224), (16, 128, 128))
    forward = np.eye(4)
    forward[:3, :3] = np.array([luma, *chroma[:: -1 if is_v_first else 1]]) * np.array(spans)[:, None] / 255
    forward[:3, 3] = offsets
    return forward[:3], np.linalg.inv(forward)[:3]
