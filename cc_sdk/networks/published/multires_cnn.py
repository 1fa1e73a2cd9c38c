"""The multi-resolution CNN.

C. Aytekin, J. Nikkanen and M. Gabbouj, "Platform Invariant Low-level Image Processing", 2017.
"""

import keras
from keras import layers

from cc_sdk.networks.published.layers import Size, ValueStretch, three_outputs
from cc_sdk.networks.published.patches import PATCH_ESTIMATOR, Patches, vote_over_patches

PATCH_SIDE = 64
SMALLEST_SIDE = 202
"""The smallest first level whose fifth still holds a patch."""
_LEVELS = 5
_LEVEL_RATIO = 0.75


def pyramid_levels(largest: Size) -> list[Size]:
    """Five sizes, each 0.75 times the last."""
    return [(round(largest[0] * _LEVEL_RATIO**n), round(largest[1] * _LEVEL_RATIO**n)) for n in range(_LEVELS)]


def build_multires_cnn(input_size: Size, working_size: Size, dtype: str = "float32") -> keras.Model:
    """`working_size` is the pyramid's largest level, and `dtype` the policy of the heavy layers."""
    image = keras.Input((*input_size, 3), name="image")
    patches = Patches(pyramid_levels(working_size), PATCH_SIDE, name="patches")
    return keras.Model(image, vote_over_patches(ValueStretch()(image), patches, _estimator(dtype)), name="multires_cnn")


def _estimator(dtype: str) -> keras.Model:
    features = patch = keras.Input((PATCH_SIDE, PATCH_SIDE, 3))
    for kernel in (5, 5, 4):
        features = layers.Conv2D(32, kernel, dtype=dtype)(features)
        # Pooling before the ReLU is the same function, on a quarter of the values.
        features = layers.ReLU(dtype=dtype)(layers.MaxPooling2D(2, dtype=dtype)(features))
    features = layers.Dense(256, "relu", dtype=dtype)(layers.Flatten(dtype=dtype)(features))
    return keras.Model(patch, three_outputs(features), name=PATCH_ESTIMATOR)
