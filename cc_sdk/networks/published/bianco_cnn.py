"""The multi-resolution CNN's baseline.

S. Bianco, C. Cusano and R. Schettini, "Color Constancy Using CNNs", 2015.
"""

import keras
from keras import layers

from cc_sdk.networks.published.layers import Size, ValueStretch, three_outputs
from cc_sdk.networks.published.patches import PATCH_ESTIMATOR, Patches, vote_over_patches

PATCH_SIDE = 32


def build_bianco_cnn(input_size: Size, working_size: Size, dtype: str = "float32") -> keras.Model:
    """Patches are cut at `working_size`, and `dtype` is the policy of the heavy layers."""
    image = keras.Input((*input_size, 3), name="image")
    patches = Patches([working_size], PATCH_SIDE, name="patches")
    return keras.Model(image, vote_over_patches(image, patches, _estimator(dtype)), name="bianco_cnn")


def _estimator(dtype: str) -> keras.Model:
    patch = keras.Input((PATCH_SIDE, PATCH_SIDE, 3))
    features = layers.Conv2D(240, 1, dtype=dtype)(ValueStretch(saturated=0)(patch))
    features = layers.Flatten(dtype=dtype)(layers.MaxPooling2D(8, dtype=dtype)(features))
    return keras.Model(patch, three_outputs(layers.Dense(40, "relu", dtype=dtype)(features)), name=PATCH_ESTIMATOR)
