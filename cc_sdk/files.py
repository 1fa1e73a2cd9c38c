"""Where bundled files are, and how outputs are written."""

import errno
import os
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path

from cc_sdk.errors import CCError

PathLike = str | os.PathLike[str]
# Unlike Path.exists, it does not raise for a name that is too long or a folder that is closed.
_exists = os.path.exists


def bundled_folder(name: str) -> Path:
    """The repository's top-level folder `name`, which the wheel carries inside the package."""
    package = Path(__file__).parent
    in_wheel = package / "_bundled" / name
    return in_wheel if in_wheel.is_dir() else package.parent / name


def write_whole(path: PathLike, content: bytes) -> None:
    """Write a file so that it appears whole or not at all."""
    write_together({Path(path): content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write files that belong together. None appears until all have been written in full."""
    partials = {}
    try:
        try:
            for path, content in contents.items():
                if path.is_dir():
                    raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
                path.parent.mkdir(parents=True, exist_ok=True)
                partials[path] = path.parent / f".{uuid.uuid4().hex}.partial"
                partials[path].write_bytes(content)
            for path, partial in partials.items():
                partial.replace(path)
        finally:
            for partial in partials.values():
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise CCError(f"Cannot write {path}: {error.strerror}.") from error


def refuse_to_overwrite(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise if `output` is one of `inputs`, under any name."""
    output = Path(output)
    if _exists(output) and any(_exists(source) and output.samefile(source) for source in inputs):
        raise CCError(f"An output must not overwrite an input. Received: output={output}. Choose another name.")
