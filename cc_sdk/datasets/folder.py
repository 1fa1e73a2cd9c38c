"""Finding a data set's files, wherever and in whichever letter case its archives put them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, BinaryIO

from cc_sdk.datasets.labels import natural_order
from cc_sdk.errors import CCError
from cc_sdk.packages import needing_packages


class Folder:
    """The files under a folder, listed once. Hidden files, such as those that macOS adds to archives, are left out."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        visited = set()
        for parent, folders, names in os.walk(root, followlinks=True):
            visited.add(Path(parent).resolve())
            folders[:] = sorted(f for f in folders if f[0] != "." and Path(parent, f).resolve() not in visited)
            for name in names:
                if name[0] != ".":
                    self._by_name[name.lower()].append(Path(parent, name))

    def matching(self, pattern: str) -> list[Path]:
        """The files whose lower-case name fits a shell pattern, in natural order."""
        found = [path for name, paths in self._by_name.items() if fnmatchcase(name, pattern) for path in paths]
        return sorted(found, key=lambda path: natural_order(path.as_posix()))

    def file(self, name: str) -> Path:
        """The one file whose path ends in `name`. If there is none, a path that does not exist."""
        parts = Path(name.lower()).parts
        found = [p for p in self._by_name.get(parts[-1], []) if Path(str(p).lower()).parts[-len(parts) :] == parts]
        if len(found) > 1:
            raise CCError(f"A data set holds one {name}. Received: {found[0]} and {found[1]}. Move one away.")
        return found[0] if found else self.root / name


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name `path` in whatever goes wrong while its contents are taken apart."""
    try:
        with needing_packages(f"Reading {path}"):
            yield
    except CCError:
        raise
    except Exception as error:  # The readers of .mat, .npz and text files share no exception.
        raise CCError(
            f"A data set's files must be whole and as distributed. Received: path={path} ({error!r})."
        ) from error


def read_mat(source: Path | BinaryIO) -> dict[str, Any]:
    """A MATLAB file's variables, with cells as lists and structs as dicts."""
    from scipy.io import loadmat

    return loadmat(source, simplify_cells=True)


def read_lines(path: Path) -> list[str]:
    """The lines of a text file that are not empty, stripped."""
    return [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def read_numbers(path: Path) -> list[list[float]]:
    """The numbers on each line of a text file that is not empty."""
    with reading(path):
        return [[float(word) for word in line.replace(",", " ").split()] for line in read_lines(path)]
