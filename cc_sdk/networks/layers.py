"""Registering our layers with Keras, so that saved networks load."""

from collections.abc import Callable

import keras


def register_as(stored_name: str | None) -> Callable:
    """Saved files know a layer by this name. They know its weights by its class name, which must never change."""
    return keras.saving.register_keras_serializable("cc_sdk", stored_name)


register = register_as(None)
