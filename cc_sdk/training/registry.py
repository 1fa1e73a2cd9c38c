"""The architectures that a recipe can name."""

from cc_sdk.errors import CCError
from cc_sdk.training.chromanet import CHROMANET, CHROMANET_CONV, CHROMANET_PHOTO, CHROMANET_POINTS, CHROMANET_VIEWS
from cc_sdk.training.chromanet_map import CHROMANET_MAP
from cc_sdk.training.method import Method
from cc_sdk.training.published.patch_networks import BIANCO_CNN, MULTIRES_CNN
from cc_sdk.training.published.pooling_networks import MAX_POOLING, MIXED_POOLING, MIXED_POOLING_CONV
from cc_sdk.training.raspberry_pi.method import CHROMANET_PI

METHODS: dict[str, Method] = {
    "chromanet": CHROMANET,
    "chromanet_photo": CHROMANET_PHOTO,
    "chromanet_pi": CHROMANET_PI,
    "chromanet_map": CHROMANET_MAP,
    "chromanet_views": CHROMANET_VIEWS,
    "chromanet_points": CHROMANET_POINTS,
    "chromanet_conv": CHROMANET_CONV,
    "multires_cnn": MULTIRES_CNN,
    "bianco_cnn": BIANCO_CNN,
    "mixed_pooling": MIXED_POOLING,
    "mixed_pooling_conv": MIXED_POOLING_CONV,
    "max_pooling": MAX_POOLING,
}


def method_for(architecture: str) -> Method:
    if architecture not in METHODS:
        raise CCError(f"An architecture is one of {', '.join(METHODS)}. Received: architecture={architecture!r}.")
    return METHODS[architecture]
