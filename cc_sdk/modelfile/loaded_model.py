"""An exported model in memory."""

import importlib
from pathlib import Path
from types import ModuleType

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.modelfile.contract import INPUT_NAME, OUTPUT_NAMES, CameraConstants
from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.packages import needing_packages

FILE_FORMATS = ("tflite", "onnx")


def format_of(path: PathLike) -> str:
    """One of `FILE_FORMATS`, from the file's name."""
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in FILE_FORMATS:
        raise CCError(f"An exported model's name ends in .tflite or .onnx. Received: path={path}.")
    return file_format


def format_module(file_format: str) -> ModuleType:
    """`tflite_file` or `onnx_file`, which have the same functions. Only the one in use is imported."""
    with needing_packages(f"A .{file_format} model"):
        return importlib.import_module(f"cc_sdk.modelfile.{file_format}_file")


def read_record(content: bytes, file_format: str) -> ModelRecord:
    """The record of an exported file."""
    module = format_module(file_format)
    try:
        text = module.read_record(content)
    except Exception as error:  # Neither parser has one exception for a foreign or damaged file.
        raise CCError(
            f"The file is damaged, or is not a .{file_format} that `cc-sdk export` wrote: it has no readable record."
        ) from error
    return ModelRecord.from_json(text)


class LoadedModel:
    """An exported model, ready to run. One instance may be shared between threads.

    Attributes:
        content: The file's bytes.
        record: Its `ModelRecord`.
        camera: The profile that it was exported for, or None.
        input_size: The input's (height, width).
        sees_clipped: Whether the input is a thumbnail that keeps clipped pixels.
    """

    def __init__(self, content: bytes, file_format: str, record: ModelRecord, camera: Camera | None) -> None:
        self.content, self.file_format, self.record, self.camera = content, file_format, record, camera
        self.daylight_white = CameraConstants.of(record.space, camera).daylight_white
        try:
            self._session = format_module(file_format).Session(content)
        except Exception as error:  # ONNX Runtime's exceptions share no root.
            raise CCError(f"The .{file_format} runtime cannot load the model: {error}") from error
        names = self._session.names
        if len(names) < 2 or names != [INPUT_NAME, *OUTPUT_NAMES][: len(names)]:
            raise CCError(f"A model maps {INPUT_NAME} to {', '.join(OUTPUT_NAMES)}, in order. Received: {names}.")
        self.input_size: tuple[int, int] = self._session.input_shape[1:3]
        self.sees_clipped = record.sees_clipped
        self.predicts_error = OUTPUT_NAMES[1] in names
        self.map_size = self.input_size if OUTPUT_NAMES[2] in names else None

    def run(self, thumbnail: np.ndarray) -> tuple[np.ndarray, float | None]:
        """Return the unit-length illuminant and any expected error in degrees, for an (H, W, 3) linear thumbnail."""
        illuminant, *others = self._outputs(thumbnail)
        return illuminant[0].astype(np.float64), others[0].item() if others else None

    def run_map(self, thumbnail: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the illuminant and the (H, W, 3) light map of a model that has one."""
        illuminant, _, lights = self._outputs(thumbnail)
        return illuminant[0].astype(np.float64), lights[0].astype(np.float64)

    def _outputs(self, thumbnail: np.ndarray) -> list[np.ndarray]:
        if thumbnail.shape != (*self.input_size, 3):
            raise CCError(f"This model takes {(*self.input_size, 3)}. Received: shape={thumbnail.shape}.")
        try:
            return self._session.run(np.ascontiguousarray(thumbnail[None], np.float32))
        except Exception as error:
            raise CCError(f"The .{self.file_format} runtime cannot run the model: {error}") from error
