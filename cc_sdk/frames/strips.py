"""Full-size work goes strip by strip, so that intermediate values stay in the cache, on all the cores allowed."""

import math
import os
import threading
from collections.abc import Callable
from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import DTypeLike

from cc_sdk.pictures.orientation import stored_view, upright, upright_view
from cc_sdk.pictures.strips import STRIP_VALUES as STRIP_VALUES
from cc_sdk.pictures.strips import strip_height as strip_height
from cc_sdk.pictures.strips import strips as strips

RowWriter = Callable[[slice, np.ndarray], None]
"""Writes these rows of an image into a C-contiguous array of their shape. Several threads may call it at once."""

# Less work than this does not pay for starting a thread.
_VALUES_PER_THREAD = 2**21
_CACHE_LINE = 64
OPENCV_DTYPES = tuple(map(np.dtype, (np.uint8, np.uint16, np.float32)))
OPENCV_DEPTHS = {np.dtype(np.uint8): cv2.CV_8U, np.dtype(np.uint16): cv2.CV_16U}
"""The integer types that OpenCV rounds to and saturates."""


class Scratch(threading.local):
    """Each thread's working arrays, by name. They stay in its cache from strip to strip."""

    def __init__(self) -> None:
        self._memory: dict[str, np.ndarray] = {}
        self._arrays: dict[str, np.ndarray] = {}

    def __call__(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
        """Arrays of one name share their memory."""
        if (array := self._arrays.get(name)) is not None and array.shape == shape and array.dtype == dtype:
            return array
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if len(self._memory.get(name, ())) < size:
            # The old one goes first.
            array = self._arrays[name] = self._memory[name] = np.empty(0)
            memory = np.empty(size + _CACHE_LINE, np.uint8)
            self._memory[name] = memory[-memory.ctypes.data % _CACHE_LINE :]
        array = self._arrays[name] = np.ndarray(shape, dtype, self._memory[name])
        return array

    def readable(self, name: str, strip: np.ndarray) -> np.ndarray:
        """The strip if each row is contiguous, else a copy, made faster than NumPy and OpenCV make theirs."""
        # OpenCV misreads words whose rows lie an odd number of bytes apart.
        if strip[0].flags.c_contiguous and strip.flags.aligned:
            return strip
        copy = self(name, strip.shape, strip.dtype)
        size, is_for_opencv = strip.itemsize, strip.dtype in OPENCV_DTYPES and strip.flags.aligned
        if is_for_opencv and strip.shape[2:] == (3,) and strip.strides[1:] == (3 * size, -size):
            cv2.cvtColor(strip[..., ::-1], cv2.COLOR_BGR2RGB, copy)
        elif is_for_opencv and strip.ndim == 3 and strip.strides[1] == size:
            cv2.merge(list(strip.transpose(2, 0, 1)), copy)
        else:
            _copy(strip, copy)
        return copy


def allowed_threads() -> int:
    """As many as `cv2.setNumThreads` and the CPU affinity allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(min(cv2.getNumThreads(), cores), 1)


def in_strips(work: Callable[[slice], None], shape: tuple[int, ...], height: int) -> None:
    """Call `work` for each strip of an image. Threads last for the one call, so a fork has none to lose."""
    waiting, errors = strips(slice(0, shape[0]), height)[::-1], list[BaseException]()

    def take_turns() -> None:
        try:
            while not errors:
                try:
                    rows = waiting.pop()
                except IndexError:
                    return
                work(rows)
        except BaseException as error:
            errors.append(error)

    helpers = []
    # Where no thread can be started, as while Python shuts down, the caller does all the work.
    with suppress(RuntimeError):
        for _ in range(min(allowed_threads(), len(waiting), math.prod(shape) // _VALUES_PER_THREAD) - 1):
            (helper := threading.Thread(target=take_turns)).start()
            helpers.append(helper)
    take_turns()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]


def fill_strips(out: np.ndarray, write: RowWriter, height: int, orientation: int = 1) -> np.ndarray:
    """Fill `out`, of any layout, with the image that `write` gives, turned as this EXIF code asks."""
    stored, scratch = stored_view(out, orientation), Scratch()

    def work(rows: slice) -> None:
        target = stored[rows]
        if target.flags.c_contiguous:
            # An axis of length 1 may have any stride, which OpenCV does not take.
            write(rows, target.ravel().reshape(target.shape))
        else:
            write(rows, strip := scratch("strip", target.shape, target.dtype))
            _copy(upright(strip, orientation), upright_view(target, orientation))

    in_strips(work, stored.shape, height)
    return out


def _copy(source: np.ndarray, target: np.ndarray) -> None:
    if source.ndim == 2 or (source[0].flags.c_contiguous and target[0].flags.c_contiguous):
        target[...] = source
    else:
        for channel in range(source.shape[2]):
            target[..., channel] = source[..., channel]
