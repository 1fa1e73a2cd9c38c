"""int8 for a network's trunk: the layers named `trunk_*`.

The rest stays float, because log-chroma features and the estimate need far more than 256 levels. So does the
layer that reads those features: it has few weights, and quantising it would more than double the drift.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import keras
import numpy as np
import onnx
from onnxruntime import quantization as onnx_quantization

from cc_sdk.color import angle_deg
from cc_sdk.datasets import Scenes, scene_cameras
from cc_sdk.errors import CCError
from cc_sdk.modelfile import LoadedModel
from cc_sdk.modelfile.baking import bake
from cc_sdk.modelfile.contract import INPUT_NAME
from cc_sdk.modelfile.loaded_model import format_module
from cc_sdk.networks.export.quantization_tflite import WEIGHT_STEPS, quantize_tflite
from cc_sdk.tone import MID_GREY

_TRUNK_PREFIX = "trunk_"
MAX_MEAN_DRIFT_DEG = 0.2
_SAMPLE_SIZE = 800
# The spread of log gains that stands in for other sensors, and for the casts of finished photographs.
_GAIN_SPREAD = {"reference": 0.03, "native": 0.03, "any": 0.12, "srgb": 0.4}


def int8_layers(network: keras.Model) -> list[str]:
    """The names of the layers to quantise; none for a network without a trunk."""
    return [layer.name for layer in network.layers if layer.name.startswith(_TRUNK_PREFIX)]


def sample_images(scenes: Scenes, space: str) -> np.ndarray:
    """A fixed random choice of the scenes as (N, H, W, 3) float32, as a network trained in `space` meets them."""
    random, cameras = np.random.default_rng(0), scene_cameras(scenes)
    images = []
    for index in random.permutation(len(scenes))[:_SAMPLE_SIZE]:
        camera, light, matrix = cameras[scenes.cameras[index]], scenes.illuminants[index], np.eye(3)
        if camera and space == "reference":
            matrix = camera.camera_to_reference
        elif camera and space == "srgb":
            matrix = camera.camera_to_srgb(light) * light[1] / light
        gains = random.lognormal(0, _GAIN_SPREAD[space], 3)
        image = np.maximum(scenes.images[index] @ matrix.T * gains, 0)
        if space == "srgb":
            # Exposed and clipped as a photograph is, since its network reads levels too.
            image = np.minimum(image * (random.lognormal(np.log(MID_GREY), 0.5) / (image.mean() + 1e-9)), 1)
        images.append(image)
    return np.array(images, np.float32)


def round_weights(network: keras.Model) -> None:
    """Round the weights, in place, to what the int8 file holds exactly. Then that differs by its values alone."""
    network.set_weights([weights.astype(np.float16).astype(weights.dtype) for weights in network.get_weights()])
    for layer in filter(lambda layer: layer.weights, map(network.get_layer, int8_layers(network))):
        kernel = layer.kernel.numpy()
        step = np.abs(kernel).max(axis=tuple(range(kernel.ndim - 1))) / WEIGHT_STEPS + 1e-12
        layer.kernel.assign(np.round(kernel / step) * step)


def calibration_images(images: np.ndarray) -> np.ndarray:
    """The images, and each again smoothed, as real frames are, and in flat patches, as charts are."""
    size = images.shape[2:0:-1]
    smooth = [cv2.GaussianBlur(image, (0, 0), 1) * (image > 0) for image in images]
    patches = [cv2.resize(image[::6, ::6], size, interpolation=cv2.INTER_NEAREST) for image in images]
    for place, image in enumerate(patches[::4]):
        # A saturated colour can lie outside the network's space, which leaves its red or blue at 0.
        image[:8, :8, 2 * (place % 2)] = 0
    return np.concatenate([images, smooth, patches])


def quantize(model: LoadedModel, layers: list[str], calibration: np.ndarray, held_out: np.ndarray) -> LoadedModel:
    """The float32 model with `layers` in int8 and its other weights in float16.

    The `calibration` images set the ranges of values, and the `held_out` must show that the estimates hardly move.
    """
    quantize_graph = quantize_tflite if model.file_format == "tflite" else _quantize_onnx
    graph = format_module(model.file_format).to_float16(quantize_graph(model.content, layers, calibration))
    quantized = bake(graph, model.file_format, replace(model.record, precision="int8"), model.camera)
    drift = np.mean([angle_deg(model.run(image)[0], quantized.run(image)[0]) for image in held_out])
    if not drift <= MAX_MEAN_DRIFT_DEG:
        raise CCError(
            f"int8 may move estimates by {MAX_MEAN_DRIFT_DEG} degrees on average. Received: {drift:.3f} for the "
            f".{model.file_format} of {model.record.model}. Take the most sensitive layers out of the trunk."
        )
    return quantized


class _Images(onnx_quantization.CalibrationDataReader):
    def __init__(self, images: np.ndarray) -> None:
        self._images = iter(images)

    def get_next(self) -> dict | None:
        image = next(self._images, None)
        return None if image is None else {INPUT_NAME: image[None]}


def _quantize_onnx(content: bytes, layers: list[str], images: np.ndarray) -> bytes:
    model = onnx.load_from_string(content)
    trunk = [node.name for node in model.graph.node if any(layer in node.name for layer in layers)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        # `reduce_range` gives weights of WEIGHT_STEPS.
        options = {"per_channel": True, "reduce_range": True, "activation_type": onnx_quantization.QuantType.QUInt8}
        onnx_quantization.quantize_static(model, path, _Images(images), nodes_to_quantize=trunk, **options)
        quantized = onnx.load(path)
    # Runtimes work out the shapes themselves, and the list is a tenth of the file.
    del quantized.graph.value_info[:]
    return quantized.SerializeToString()
