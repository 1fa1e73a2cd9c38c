"""Importing this registers every architecture's layers with Keras, so that saved networks load."""

from cc_sdk.networks.chromanet import ensemble, light_map, network, photograph, zones
from cc_sdk.networks.published import bianco_cnn, mixed_pooling, multires_cnn
from cc_sdk.networks.stored import chromanet_conv, chromanet_points

__all__ = [
    "bianco_cnn",
    "chromanet_conv",
    "chromanet_points",
    "ensemble",
    "light_map",
    "mixed_pooling",
    "multires_cnn",
    "network",
    "photograph",
    "zones",
]
