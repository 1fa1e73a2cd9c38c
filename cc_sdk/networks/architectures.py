"""Importing this registers every architecture's layers with Keras, so that saved networks load."""

from cc_sdk.networks import (
    bianco_cnn,
    chromanet,
    chromanet_conv,
    chromanet_map,
    chromanet_points,
    chromanet_views,
    mixed_pooling,
    multires_cnn,
)

__all__ = [
    "bianco_cnn",
    "chromanet",
    "chromanet_conv",
    "chromanet_map",
    "chromanet_points",
    "chromanet_views",
    "mixed_pooling",
    "multires_cnn",
]
