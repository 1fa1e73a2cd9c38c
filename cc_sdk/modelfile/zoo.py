"""Where the bundled models' files are."""

from pathlib import Path

from cc_sdk.files import PathLike, bundled_folder

WEIGHTS_FILE = "weights.keras"


def zoo_names() -> list[str]:
    """The bundled networks."""
    return sorted(path.parent.name for path in bundled_folder("models").glob(f"*/{file_name('tflite')}"))


def zoo_folder(model: PathLike) -> Path | None:
    """The folder of the bundled network called `model`, in any letter case, or None if there is none."""
    name = str(model).lower()
    return bundled_folder("models") / name if name in zoo_names() else None


def file_name(file_format: str, precision: str = "float32") -> str:
    """What a zoo folder calls an exported file."""
    return f"model.{file_format}" if precision == "float32" else f"model_{precision}.{file_format}"
