"""Where the bundled models' files are."""

from pathlib import Path

from cc_sdk.files import PathLike, bundled_folder

WEIGHTS_FILE = "weights.keras"
MAP_MODEL = "chromanet_map"


def zoo_names() -> list[str]:
    """The bundled networks."""
    return sorted(path.parent.name for path in bundled_folder("models").glob(f"*/{file_name('tflite')}"))


def zoo_folder(model: PathLike) -> Path | None:
    """The folder of the bundled network called `model`, in any letter case, or None if there is none."""
    name = str(model).lower()
    return bundled_folder("models") / name if name in zoo_names() else None


def choose_model(model: PathLike | None, *, has_camera: bool, is_photograph: bool = False) -> PathLike:
    """The model that the caller named, or else the weights that suit the data."""
    if model is not None:
        return model
    return "chromanet_srgb" if is_photograph else "chromanet" if has_camera else "chromanet_uncalibrated"


def file_name(file_format: str, int8: bool = False) -> str:
    """What a zoo folder calls an exported file. float16 has none: it is made from float32 on export."""
    return f"model_int8.{file_format}" if int8 else f"model.{file_format}"
