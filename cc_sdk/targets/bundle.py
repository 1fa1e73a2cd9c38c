"""One folder with all that a device needs: the model, as files and as C, the library, the camera and test vectors."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, bundled_folder, write_together
from cc_sdk.modelfile.loaded_model import LoadedModel
from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.targets.c_header import camera_header
from cc_sdk.targets.c_model import generate_model
from cc_sdk.targets.lowering import UnsupportedOperatorError
from cc_sdk.targets.npu import cut_trunk
from cc_sdk.targets.vectors import trunk_vector_files, vector_files

_SOURCES = ("README.md", "CMakeLists.txt", "include/*.h", "src/*.[ch]", "programs/**/*.[ch]")
# These work only with a generated model.
_ANDROID = tuple(f"android/{names}" for names in ("CMakeLists.txt", "*.c", "*.gradle", "*.xml", "**/*.java"))


def write_bundle(
    models: Sequence[LoadedModel],
    folder: PathLike,
    float_model: LoadedModel,
    int8_model: LoadedModel | None = None,
    has_default_camera: bool = True,
) -> str | None:
    """Returns the operators that keep the model from being written as C, if there are any.

    `models` are one export in each format. The C is made from `float_model`, a float32 .tflite, and the NPU's trunk
    from `int8_model`. Without `has_default_camera`, the models' camera serves only the test vectors, and their files
    are left out. No file is ever replaced: it may be a source that someone has edited.
    """
    model, lacking = models[0], None
    if model.record.space == "srgb":
        raise CCError(f"The C library reads linear sensor data, not photographs. Received: model={model.record.model}.")
    files = _sources(_SOURCES) | vector_files(model, has_default_camera) | _licence_files(model.record)
    files |= {f"model.{each.file_format}": each.content for each in models if has_default_camera}
    try:
        generated = generate_model(float_model.content, cut_trunk(int8_model.content) if int8_model else None)
    except UnsupportedOperatorError as error:
        if not has_default_camera:
            raise CCError(
                f"A bundle for any camera needs its model in C, and the generator lacks {error}. "
                f"Received: model={model.record.model}. Give --camera, and run the model with an interpreter."
            ) from error
        generated, lacking = None, str(error)
    if generated:
        files |= _sources(_ANDROID) | {"src/model.c": generated.source.encode()}
        for path in bundled_folder("export").glob("model/*.[ch]"):
            files[f"{'include' if path.name.startswith('cc_') else 'src'}/{path.name}"] = path.read_bytes()
    if generated and generated.trunk:
        files |= {"npu/trunk.tflite": generated.trunk.content} | trunk_vector_files(float_model, generated.trunk, files)
    camera = model.camera if has_default_camera else None
    files["include/cc_camera.h"] = camera_header(model, camera, generated, _library_digest(files)).encode()
    _write_new({Path(folder, name): content for name, content in files.items()}, folder)
    return lacking


def _sources(patterns: Sequence[str]) -> dict[str, bytes]:
    sources = bundled_folder("export")
    return {
        path.relative_to(sources).as_posix(): path.read_bytes() for names in patterns for path in sources.glob(names)
    }


def _library_digest(files: dict[str, bytes]) -> str:
    sources = (files[name] for name in sorted(files) if name.startswith(("include/", "src/")))
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:12]


def _licence_files(record: ModelRecord) -> dict[str, bytes]:
    notice = f"""\
The weights in model.tflite, model.onnx, src/model.c and npu/trunk.tflite, where those exist:

Network: {record.model}, exported by cc-sdk with colour matrices around it
Training data: {record.training_data}
Licence: {record.licence}
"""
    if "CC BY-SA 4.0" in record.licence:
        notice += (
            "\nIts text is at https://creativecommons.org/licenses/by-sa/4.0/legalcode. Pass this notice on with the "
            "weights,\nand say if you have changed them. They come with no warranty.\n"
        )
    notice += "\nEverything else in this folder is under the Apache License 2.0, in LICENSE.\n"
    return {"LICENSE": bundled_folder("LICENSE").read_bytes(), "LICENSE-WEIGHTS": notice.encode(errors="replace")}


def _write_new(contents: dict[Path, bytes], folder: PathLike) -> None:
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
