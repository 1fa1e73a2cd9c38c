"""From a trained Keras network to exported files."""

from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from cc_sdk.cameras import REFERENCE_CAMERA, Camera, CameraLike
from cc_sdk.color import unit_length
from cc_sdk.datasets import load_scenes
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, bundled_folder, refuse_to_overwrite, write_whole
from cc_sdk.modelfile.baking import bake, require_matching_camera, write_checked
from cc_sdk.modelfile.check import MAP_PLACES, check_model, mixed_probe_images, probe_images
from cc_sdk.modelfile.loaded_model import FILE_FORMATS, LoadedModel, format_of
from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.modelfile.zoo import WEIGHTS_FILE, file_name
from cc_sdk.networks.export.converters import convert
from cc_sdk.networks.export.equalization import equalize_trunk
from cc_sdk.networks.export.quantization import calibration_images, int8_layers, quantize, round_weights, sample_images
from cc_sdk.networks.export.wrapper import input_size, run_network, wrap
from cc_sdk.networks.saving import load_network, save_network


def export_network(
    keras_path: PathLike, path: PathLike, camera: CameraLike | None = None, precision: str = "float32"
) -> LoadedModel:
    """Convert a .keras file to a .tflite or .onnx file for one camera, and check it as `export_model` does.

    The input is `keras.Input((H, W, 3))`, where an unspecified size becomes 64 x 64. The output is the illuminant
    [B, 3] at any scale. It may be followed by the expected error [B, 1], in a list or in a dict with the keys
    "illuminant" and "expected_error_deg". The network must itself cope with any exposure, and with masked pixels,
    which are 0. Keras's safe mode loads the file, so it may have no `Lambda` layers, and custom layers must be
    registered.

    To state the colour space that the network was trained in, save it with `save_network`. Otherwise that is taken to
    be the reference space if you give a camera, and your own camera's raw RGB if you do not.
    """
    file_format, precision = format_of(path), precision.lower()
    refuse_to_overwrite(path, [keras_path])
    if precision == "int8":
        raise CCError(
            f"Only the chromanet networks of the zoo have an int8 version. Received: model={keras_path}. "
            "Use float16 or float32."
        )
    profile = None if camera is None else Camera.load(camera)
    assumed = ModelRecord(Path(keras_path).stem, "native" if profile is None else "reference")
    network, record = load_network(keras_path, assumed)
    require_matching_camera(record, profile)
    record = replace(
        record, precision=precision, probe_outputs=_probe_outputs(network), probe_maps=_probe_maps(network)
    )
    return write_checked(bake(convert(wrap(network), file_format), file_format, record, profile), path)


def write_zoo_files(keras_path: PathLike, folder: PathLike | None = None, scenes: PathLike | None = None) -> Path:
    """Write a zoo folder's weights and exported files, once all have passed their check. Returns the folder.

    It defaults to the one named in the record. A network with `trunk_*` layers also gets int8 files, and needs
    labelled training `scenes` to set their ranges.
    """
    network, record = load_network(keras_path)
    folder = Path(folder) if folder else bundled_folder("models") / record.model
    record = replace(record, model=folder.name)
    if layers := int8_layers(network):
        if scenes is None:
            raise CCError(f"The int8 version of {record.model} needs scenes to set its ranges. Received: scenes=None.")
        images, held_out = np.array_split(sample_images(load_scenes(scenes, input_size(network)), record.space), 2)
        calibration = calibration_images(images)
        equalize_trunk(network, calibration)
        round_weights(network)
    # The zoo's own files are complete exports for the camera that defines the reference space.
    camera = Camera.load(REFERENCE_CAMERA) if record.space == "reference" else None
    exported = replace(record, probe_outputs=_probe_outputs(network), probe_maps=_probe_maps(network))
    graph = wrap(network)
    files = {file_name(kind): bake(convert(graph, kind), kind, exported, camera) for kind in FILE_FORMATS}
    if layers:
        for kind in FILE_FORMATS:
            files[file_name(kind, int8=True)] = quantize(files[file_name(kind)], layers, calibration, held_out)
    for model in files.values():
        check_model(model)
    save_network(network, record, folder / WEIGHTS_FILE)
    for kind in FILE_FORMATS:
        (folder / file_name(kind, int8=True)).unlink(missing_ok=True)
    for name, model in files.items():
        write_whole(folder / name, model.content)
    return folder


def _probe_outputs(network: keras.Model) -> list[list[float]]:
    if keras.backend.backend() != "tensorflow":
        raise CCError(f"Conversion needs KERAS_BACKEND=tensorflow. Received: backend={keras.backend.backend()}.")
    probes = np.maximum(probe_images(*input_size(network)), 0).astype(np.float32)
    outputs = np.array([np.hstack(run_network(network, tf.constant(probe[None]))[:2])[0] for probe in probes])
    if not (np.isfinite(outputs).all() and outputs[:, :3].any(axis=1).all()):
        raise CCError("A network must give a finite colour for any image, masked pixels (0, 0, 0) included.")
    return [[float(f"{value:.7g}") for value in row] for row in outputs]


def _probe_maps(network: keras.Model) -> list[float] | None:
    probes = mixed_probe_images(*input_size(network)).astype(np.float32)
    maps = [each for probe in probes for each in run_network(network, tf.constant(probe[None]))[2:]]
    return unit_length(np.array(maps)[MAP_PLACES]).round(6).ravel().tolist() if maps else None
