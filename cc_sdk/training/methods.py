"""The architectures that a recipe can name."""

from cc_sdk.errors import CCError
from cc_sdk.training.method import Method

METHODS: dict[str, Method] = {}


def method_for(architecture: str) -> Method:
    if architecture not in METHODS:
        raise CCError(f"An architecture is one of {', '.join(METHODS)}. Received: architecture={architecture!r}.")
    return METHODS[architecture]
