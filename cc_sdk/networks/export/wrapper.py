"""The graph that is exported: a network between its camera's matrices, made safe for any frame."""

from collections.abc import Callable

import keras
import numpy as np
import tensorflow as tf

from cc_sdk.errors import CCError
from cc_sdk.modelfile.contract import CHANNEL_FLOOR, INPUT_NAME, NO_SIGNAL_ERROR_DEG, OUTPUT_NAMES, CameraConstants
from cc_sdk.networks.chromanet.color_features import image_max
from cc_sdk.networks.chromanet.log_chroma import mix
from cc_sdk.networks.chromanet.network import unit_length

# Stand-ins for a camera's constants, by which they are found again in a converted graph. A real camera would not do:
# converters remove an identity matrix, and let equal constants share their storage.
MARKERS = CameraConstants(
    camera_to_network=np.eye(3) + np.arange(1, 10).reshape(3, 3) / 701,
    network_to_camera=np.eye(3) - np.arange(1, 10).reshape(3, 3) / 709,
    daylight_white=np.array([313, 557, 347]) / 719,
)
# For a network that takes any size.
_DEFAULT_SIDE = 64


def input_size(network: keras.Model) -> tuple[int, int]:
    """The (H, W) at which the network is exported."""
    shape = getattr(network, "input_shape", None)
    if not isinstance(shape, tuple) or len(shape) != 4 or shape[3] != 3:
        raise CCError(f"A network has one input, built as keras.Input((H, W, 3)). Received: input_shape={shape}.")
    return shape[1] or _DEFAULT_SIDE, shape[2] or _DEFAULT_SIDE


def run_network(network: keras.Model, image: tf.Tensor) -> list[tf.Tensor]:
    """The network's outputs for one [1, H, W, 3] image, in the order of `OUTPUT_NAMES`."""
    outputs = network(image, training=False)
    if isinstance(outputs, dict):
        outputs = [outputs[name] for name in OUTPUT_NAMES if name in outputs]
    outputs = keras.tree.flatten(outputs)
    shapes = [tuple(output.shape) for output in outputs]
    if shapes not in ([(1, 3)], [(1, 3), (1, 1)], [(1, 3), (1, 1), tuple(image.shape)]):
        raise CCError(
            f"A network gives {OUTPUT_NAMES[0]} [B, 3] and may give {OUTPUT_NAMES[1]} [B, 1] and then "
            f"{OUTPUT_NAMES[2]} [B, H, W, 3], in that order or as a dict. Received: output shapes {shapes}."
        )
    return outputs


def wrap(network: keras.Model) -> Callable:
    """A `tf.function` from camera RGB to the exported outputs, with `MARKERS` in the camera's place.

    It uses only operators that phone GPUs take, and no constant or sum that half precision cannot hold.
    """

    @tf.function(input_signature=[tf.TensorSpec((1, *input_size(network), 3), name=INPUT_NAME)], autograph=False)
    def graph(image: tf.Tensor) -> dict[str, tf.Tensor]:
        image = tf.nn.relu(_apply_matrix(MARKERS.camera_to_network, image, "ccm"))
        is_black = _is_black(image)
        # The network sees white in place of black: a NaN from it would survive being multiplied by 0.
        estimate, *others = run_network(network, image + is_black)
        illuminant = _for_camera(tf.reshape(estimate, (1, 1, 1, 3)), is_black)
        errors = [tf.maximum(tf.reshape(each, (1, 1, 1, 1)), is_black * NO_SIGNAL_ERROR_DEG) for each in others[:1]]
        outputs = [tf.reshape(each, (1, -1)) for each in (illuminant, *errors)]
        outputs += [_for_camera(each, is_black) for each in others[1:]]
        return dict(zip(OUTPUT_NAMES, outputs, strict=False))

    return graph


def _for_camera(lights: tf.Tensor, is_black: tf.Tensor) -> tf.Tensor:
    lights = _apply_matrix(MARKERS.network_to_camera, unit_length(lights), "ccm_inverse")
    lights = unit_length(tf.maximum(lights, CHANNEL_FLOOR))
    return lights + (tf.constant(MARKERS.daylight_white, tf.float32) - lights) * is_black


def _apply_matrix(matrix: np.ndarray, image: tf.Tensor, name: str) -> tf.Tensor:
    return tf.nn.conv2d(image, tf.constant(matrix.T[None, None], tf.float32), 1, "VALID", name=name)


def _is_black(image: tf.Tensor) -> tf.Tensor:
    """1 for an all-zero image, and 0 from a peak of 1e-16 upwards. Several runtimes have no comparisons or casts."""
    return tf.nn.relu(1 - 1e4 * tf.sqrt(tf.sqrt(tf.minimum(mix(image_max(image), np.ones((3, 1))), 1))))
