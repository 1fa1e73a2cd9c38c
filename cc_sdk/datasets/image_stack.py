"""Images that stay on disk until they are indexed."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from cc_sdk.errors import CCError


class ImageStack:
    """Reads like an (N, H, W, 3) float16 array, but holds only where each image is: a .npy file or another array."""

    dtype = np.dtype(np.float16)

    def __init__(self, sources: Iterable[Path | np.ndarray], size: tuple[int, ...]) -> None:
        self.sources = np.fromiter(sources, object)
        self.shape = (len(self.sources), *size, 3)

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(_read, self.sources)

    def __getitem__(self, which: int | np.integer | slice | np.ndarray | list[int]) -> np.ndarray:
        return _read(self.sources[which]) if isinstance(which, int | np.integer) else np.asarray(self.select(which))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.fromiter(self, np.dtype((dtype or self.dtype, self.shape[1:])), len(self))

    def select(self, which: slice | np.ndarray | list[int]) -> Self:
        """Like indexing, but nothing is read."""
        return type(self)(self.sources[which], self.shape[1:3])


def _read(source: Path | np.ndarray) -> np.ndarray:
    if isinstance(source, np.ndarray):
        return source
    try:
        return np.load(source)
    except (OSError, ValueError, EOFError) as error:
        raise CCError(
            f"A cached image is gone or damaged. Received: path={source}. Delete it and load the data set again."
        ) from error
