"""From a zoo name or a converted graph to one camera's model: in memory for the runtime, on disk for export."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cc_sdk.cameras import Camera, CameraLike
from cc_sdk.cameras.shading_tables import packed_shading
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, refuse_to_overwrite, write_whole
from cc_sdk.modelfile.check import check_model
from cc_sdk.modelfile.contract import CameraConstants
from cc_sdk.modelfile.loaded_model import FILE_FORMATS, LoadedModel, format_module, format_of, read_record
from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.modelfile.zoo import choose_model, file_name, zoo_folder, zoo_names

MAX_FILE_BYTES = 2**30


def load_model(model: PathLike, camera: CameraLike | None = None, precision: str = "float32") -> LoadedModel:
    """Run a zoo network with `camera` baked in, as the bytes that `export_model` writes, or run an exported file.

    An exported file has its own camera and precision, and is checked against the numbers in its record.
    """
    profile = None if camera is None else Camera.load(camera)
    if folder := zoo_folder(model):
        return _bake_zoo_model(folder, "tflite", profile, precision)
    if str(model).lower().rpartition(".")[2] in FILE_FORMATS:
        return _load_exported(Path(model), profile)
    raise CCError(
        f"A network is an exported .tflite or .onnx file, or one of {', '.join(zoo_names())}. "
        f"Received: model={model}. `cc-sdk models` lists all names; `cc-sdk export` converts a .keras file."
    )


def export_model(
    model: PathLike | None, path: PathLike, camera: CameraLike | None = None, precision: str = "float32"
) -> LoadedModel:
    """Write a shipped model as a .tflite or .onnx file for one camera, and return it loaded.

    The default model is `chromanet`, or `chromanet_uncalibrated` without a camera. Nothing is written unless the
    result matches Keras's on the test images.

    Examples:
        >>> import cc_sdk
        >>> exported = cc_sdk.export_model("chromanet", "awb.tflite", camera="examples/sample.dng")
        >>> exported.record.model, exported.input_size
        ('chromanet', (48, 48))
    """
    folder = zoo_folder(choose_model(model, has_camera=camera is not None))
    if folder is None:
        raise CCError(
            f"The networks that can be exported are {', '.join(zoo_names())}, and .keras files (in Python, "
            f"through cc_sdk.networks.conversion.export_network). Received: model={model}."
        )
    refuse_to_overwrite(path, folder.iterdir())
    baked = _bake_zoo_model(folder, format_of(path), None if camera is None else Camera.load(camera), precision)
    return write_checked(baked, path)


def write_checked(model: LoadedModel, path: PathLike) -> LoadedModel:
    """Write the model's bytes, unless running them gives wrong numbers."""
    check_model(model)
    write_whole(path, model.content)
    return model


def bake(graph: bytes, file_format: str, record: ModelRecord, camera: Camera | None) -> LoadedModel:
    """Put a camera and a record into a converted graph, which is float32 unless the record says int8."""
    require_matching_camera(record, camera)
    module = format_module(file_format)
    if record.precision == "float16":
        graph = module.to_float16(graph)
    record = replace(record, camera=None if camera is None else _shipped_profile(camera))
    content = module.bake(graph, CameraConstants.of(record.space, camera).by_tensor_name(), record.to_json())
    return LoadedModel(content, file_format, record, camera)


def require_matching_camera(record: ModelRecord, camera: Camera | None) -> None:
    """Raise unless the network can work with this camera, or with none."""
    if record.space == "srgb" and camera is not None:
        raise CCError(
            f"{record.model} is for finished photographs, which a raw camera's profile does not describe. "
            f"Received: camera={camera.name}. Leave the camera out, or use chromanet on linear data."
        )
    if camera is not None and camera.problem:
        raise CCError(camera.problem)
    if record.space != "reference":
        return
    if camera is None:
        raise CCError(
            f"{record.model} is a calibrated network and needs a camera. Received: camera=None. "
            "Give a camera (--camera), or use chromanet_uncalibrated."
        )
    if camera.reference_space != record.reference_space:
        raise CCError(
            f"A profile and a model must share one reference space. Received: {camera.reference_space} for "
            f"{camera.name}, {record.reference_space} for {record.model}."
        )


def _shipped_profile(camera: Camera) -> dict[str, Any]:
    """The profile without its calibration data, which can outweigh the network and may be confidential."""
    profile = camera.to_dict() | {"calibration": {"kind": camera.calibration.get("kind")}}
    return profile | {"shading": packed_shading(profile["shading"])} if camera.shading else profile


def _bake_zoo_model(folder: Path, file_format: str, camera: Camera | None, precision: str) -> LoadedModel:
    precision = str(precision).lower()
    source = folder / file_name(file_format, int8=precision == "int8")
    if precision == "int8" and not source.exists():
        raise CCError(f"{folder.name} has no int8 version. Received: precision=int8. Use float16 or float32.")
    graph = _read(source)
    return bake(graph, file_format, replace(read_record(graph, file_format), precision=precision), camera)


def _load_exported(path: Path, camera: Camera | None) -> LoadedModel:
    content, file_format = _read(path), format_of(path)
    try:
        record = read_record(content, file_format)
        baked = None if record.camera is None else Camera.from_dict(record.camera)
        model = LoadedModel(content, file_format, record, baked)
        check_model(model)
    except CCError as error:
        raise CCError(f"Cannot use {path}: {error}") from error
    if camera is not None and not (baked and np.allclose(camera.camera_to_reference, baked.camera_to_reference)):
        raise CCError(
            f"An exported file works only with the camera baked into it, here {baked.name if baked else 'none'}. "
            f"Received: camera={camera.name}, model={path}. Leave the camera out, or export again for this one."
        )
    return model


def _read(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise CCError(f"A model file has at most {MAX_FILE_BYTES} bytes. Received: {size} in {path}.")
        return path.read_bytes()
    except OSError as error:
        raise CCError(f"Cannot read the model {path}: {error.strerror}.") from error
