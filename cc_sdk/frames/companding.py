"""Sensor values that went through a curve to fit into fewer bits, as an HDR sensor's do."""

import reprlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.errors import CCError

_CODES = 2**16


@dataclass(frozen=True, eq=False)
class CompandedPixels:
    """Codes left as they are. Slicing gives the linear values of only those pixels."""

    codes: Any
    table: np.ndarray
    """The linear value of each code. Higher codes take the last."""

    def __post_init__(self) -> None:
        if self.codes.dtype.kind == "f":
            raise CCError(f"A curve applies to whole-number codes. Received: dtype={self.codes.dtype}.")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    @property
    def dtype(self) -> np.dtype:
        return self.table.dtype

    def __getitem__(self, index: Any) -> np.ndarray:
        return self.table.take(self.codes[index], mode="clip")


def curve_table(curve: ArrayLike) -> np.ndarray:
    """From one linear value per code, or (code, linear value) knees. uint16 if that holds them, else float32."""
    try:
        points = np.array(curve, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        points = np.empty(0)
    if points.ndim == 1:
        points = np.column_stack([np.arange(len(points)), points])
    is_shaped = points.shape[1:] == (2,) and len(points) > 1
    if not (is_shaped and _rises(*points.T)):
        raise CCError(
            f"A curve is the linear value of each code, or rows of (code, linear value), with codes from 0 to {_CODES} "
            f"that rise and values from 0 up that never fall. Received: curve={reprlib.repr(curve)}."
        )
    codes, values = points.T
    table = np.interp(np.arange(int(codes[-1]) + 1), codes, values)
    # Rounding would cost the shadows of a curve that ends at 1.0, or at any other value below its last code.
    fits_words = codes[-1] <= values[-1] < _CODES and not (values % 1).any()
    return np.rint(table).astype(np.uint16) if fits_words else table.astype(np.float32)


def _rises(codes: np.ndarray, values: np.ndarray) -> bool:
    in_range = 0 <= codes[0] < codes[-1] <= _CODES and 0 <= values[0] < values[-1] < np.finfo(np.float32).max
    return bool(in_range and (np.diff(codes) > 0).all() and (np.diff(values) >= 0).all())
