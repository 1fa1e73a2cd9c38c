"""Gives the channels of chromanet's trunk one range, since in int8 they share 256 levels. Its answers do not change.

A channel is scaled where it is made and scaled back where it is read, which rectifiers, means and maxima allow.
"""

import keras
import numpy as np

# The layers that make a tensor's channels, and those that read them, each with how many times it does.
_LINKS = (
    (("points", "points_hint"), {"trunk_points": 1}),
    (("trunk_points",), {"trunk_cells": 1}),
    (("trunk_cells",), {"trunk_parts": 1, "trunk_voters": 1}),
    (("trunk_parts",), {"context": 2}),
    (("trunk_voters", "voters_hint"), {"second_context": 2, "second_voters": 1}),
)
# A channel that hardly fired on these images may do so on others.
_LARGEST_FACTOR = 3
# Evening the values all the way would make the next weights as uneven (Xiao et al., SmoothQuant, 2023).
_SHARE = 0.75


def equalize_trunk(network: keras.Model, images: np.ndarray) -> None:
    """Change the weights in place, by the channels' peaks on `images`. Other architectures are left alone."""
    layers = {layer.name: layer for layer in network.layers}
    if not all(name in layers for makers, readers in _LINKS for name in (*makers, *readers)):
        return
    tensors = [layers["trunk_points"].input, *(layers[makers[0]].output for makers, _ in _LINKS[1:])]
    observed = keras.Model(network.input, tensors).predict(images, verbose=0)
    for (makers, readers), values in zip(_LINKS, observed, strict=True):
        peaks = np.abs(values).max(axis=(0, 1, 2))
        typical = np.median(peaks[peaks > 0])
        factors = (typical / np.maximum(peaks, typical / _LARGEST_FACTOR)) ** _SHARE
        for name in makers:
            layers[name].set_weights([weights * factors for weights in layers[name].get_weights()])
        for name, times in readers.items():
            kernel, bias = layers[name].get_weights()
            kernel[:, :, : times * len(factors)] /= np.tile(factors, times)[:, None]
            layers[name].set_weights([kernel, bias])
