"""Turns what callers and files supply into arrays, or says what is wrong with it."""

import reprlib
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from typing import Any

import numpy as np

from cc_sdk.errors import CCError

Calibration = dict[str, Any]


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """For code that picks values out of a user's JSON."""
    try:
        yield
    except KeyError as error:
        raise CCError(f"{what} lacks the field {error}.") from error
    except (TypeError, AttributeError) as error:
        raise CCError(f"{what} has a field of the wrong type. Received: {error}.") from error


def finite_array(value: object, name: str, shape: tuple[int | None, ...]) -> np.ndarray:
    """A float64 copy of `value`. A None in `shape` stands for any length above zero."""
    wanted = " x ".join("N" if size is None else str(size) for size in shape)
    wanted = "a list of" if shape == (None,) else wanted
    rule = f"{name} must be {wanted} finite numbers." if shape else f"{name} must be a finite number."
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise CCError(f"{rule} Received: {name}={reprlib.repr(value)}.") from error
    if array.ndim != len(shape) or any(
        n == 0 or size not in (None, n) for n, size in zip(array.shape, shape, strict=True)
    ):
        raise CCError(f"{rule} Received: {name}={reprlib.repr(array.tolist())}, of shape {array.shape}.")
    if not np.isfinite(array).all():
        raise CCError(f"{rule} Received: {name}={reprlib.repr(array.tolist())}.")
    return array


def positive_colors(value: object, name: str, shape: tuple[int | None, ...] = (3,)) -> np.ndarray:
    """Like `finite_array`, for colours of lights."""
    colors = finite_array(value, name, shape)
    if colors.min() <= 0:
        raise CCError(f"Every channel of {name} must be above zero. Received: {name}={reprlib.repr(colors.tolist())}.")
    return colors


def matrix_3x3(value: object, name: str) -> np.ndarray:
    """From three rows, or from nine numbers in reading order."""
    is_flat = isinstance(value, Sized) and getattr(value, "ndim", 1) > 0 and len(value) == 9
    return finite_array(value, name, (9,) if is_flat else (3, 3)).reshape(3, 3)


def read_only(array: np.ndarray) -> np.ndarray:
    array.setflags(write=False)
    return array
