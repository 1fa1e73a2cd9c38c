"""One folder with all that a device needs: the model, the C sources, the camera's header and test vectors."""

from collections.abc import Sequence
from pathlib import Path

from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, bundled_folder, write_together
from cc_sdk.modelfile.c_header import camera_header
from cc_sdk.modelfile.loaded import LoadedModel
from cc_sdk.modelfile.vectors import vector_files

_SOURCES = ("README.md", "CMakeLists.txt", "include/*.h", "src/*.[ch]", "programs/*.[ch]")


def write_bundle(models: Sequence[LoadedModel], folder: PathLike) -> None:
    """`models` are one export in each format. No file is ever replaced: it may be a source that someone has edited."""
    model, sources = models[0], bundled_folder("export")
    if model.record.space == "srgb":
        raise CCError(f"The C library reads linear sensor data, not photographs. Received: model={model.record.model}.")
    files = {
        path.relative_to(sources).as_posix(): path.read_bytes() for names in _SOURCES for path in sources.glob(names)
    }
    files |= {f"model.{each.file_format}": each.content for each in models}
    files |= {"include/cc_camera.h": camera_header(model).encode()} | vector_files(model)
    contents = {Path(folder, name): content for name, content in files.items()}
    for path, content in contents.items():
        if _differs(path, content):
            raise CCError(
                f"A bundle replaces no file. Received: bundle={folder}, where {path} is different. "
                "Choose another folder, or remove this one."
            )
    write_together(contents)


def _differs(path: Path, content: bytes) -> bool:
    try:
        return path.exists() and (path.stat().st_size != len(content) or path.read_bytes() != content)
    except OSError as error:
        raise CCError(f"Cannot write {path}: {error.strerror}.") from error
