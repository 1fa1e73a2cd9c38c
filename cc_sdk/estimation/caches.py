"""Cameras and models, loaded once and kept while their files do not change."""

import os
from functools import cache, lru_cache
from pathlib import Path

from cc_sdk.cameras import Camera, CameraLike, builtin_names
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.modelfile import LoadedModel, load_model, zoo_names

cached_zoo_names = cache(zoo_names)
_cached_builtin_names = cache(builtin_names)


def cached_camera(source: CameraLike) -> Camera:
    """`Camera.load`, remembered."""
    if not isinstance(source, str | os.PathLike):
        return Camera.load(source)
    return _camera(os.fspath(source), None if source in _cached_builtin_names() else _stamp(source))


def cached_model(model: PathLike, camera: Camera | None) -> LoadedModel:
    """`load_model`, remembered."""
    if not isinstance(model, str | os.PathLike):
        raise CCError(f"A model is a name or the path of an exported file. Received: model={model!r}.")
    return _model(os.fspath(model), camera, None if model in cached_zoo_names() else _stamp(model))


def _stamp(source: PathLike) -> tuple[int, ...] | None:
    try:
        status = Path(source).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=32)
def _camera(source: str, _stamp: object) -> Camera:
    return Camera.load(source)


@lru_cache(maxsize=16)
def _model(model: str, camera: Camera | None, _stamp: object) -> LoadedModel:
    return load_model(model, camera)
