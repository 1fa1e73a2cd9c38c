"""The gate in front of commands that need Keras."""

import importlib.util
import logging
import os

from cc_sdk.errors import CCError


def require_train_extra(purpose: str) -> None:
    """Raise unless the `[train]` extra is installed; call it before importing `networks` or `training`."""
    if importlib.util.find_spec("keras") is None:
        raise CCError(f'{purpose} needs TensorFlow and Keras. In the checkout, run: pip install ".[train]"')
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)
    # oneDNN makes training on a CPU 35 to 85 % faster.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
