"""Networks on disk: an ordinary .keras archive with the model's record as one more member."""

import tempfile
import zipfile
from pathlib import Path

import keras

from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, write_whole
from cc_sdk.modelfile.record import RECORD_KEY, ModelRecord
from cc_sdk.modelfile.zoo import WEIGHTS_FILE, zoo_folder, zoo_names
from cc_sdk.networks import architectures  # noqa: F401 (registers our layers with Keras)

_RECORD_MEMBER = f"{RECORD_KEY}.json"


def save_network(network: keras.Model, record: ModelRecord, path: PathLike) -> None:
    """Write a .keras file with metadata such as `ModelRecord("my_network", "native")`."""
    with tempfile.TemporaryDirectory() as folder:
        staged = Path(folder) / WEIGHTS_FILE
        network.save(staged)
        with zipfile.ZipFile(staged, "a") as archive:
            archive.writestr(_RECORD_MEMBER, record.to_json())
        write_whole(path, staged.read_bytes())


def load_network(source: PathLike, default_record: ModelRecord | None = None) -> tuple[keras.Model, ModelRecord]:
    """Load a zoo name or a .keras file, as float32. `default_record` is for a file that plain Keras saved."""
    folder = zoo_folder(source)
    path = folder / WEIGHTS_FILE if folder else Path(source)
    record = _read_record(path) or default_record
    if record is None:
        raise CCError(
            f"A network must say which colour space it was trained in. Received: {path}, which has no record. "
            "Save it with cc_sdk.networks.saving.save_network."
        )
    try:
        # Safe mode refuses Lambda layers, whose stored byte code would otherwise run.
        network = keras.saving.load_model(path.resolve(), compile=False, safe_mode=True)
    except Exception as error:  # Keras and h5py raise many kinds for a damaged archive.
        raise CCError(
            f"Keras cannot load {path} in safe mode, which takes built-in and registered layers but no Lambda: "
            f"{str(error).strip()[:300]}"
        ) from error
    # Mixed precision only speeds up training. Keras has no public walk over nested layers.
    for layer in network._flatten_layers():
        layer.dtype_policy = "float32"
    return network, record


def _read_record(path: Path) -> ModelRecord | None:
    try:
        with zipfile.ZipFile(path) as archive:
            has_record = _RECORD_MEMBER in archive.namelist()
            return ModelRecord.from_json(archive.read(_RECORD_MEMBER)) if has_record else None
    except (OSError, zipfile.BadZipFile) as error:
        raise CCError(
            f"A network is a .keras file or one of {', '.join(zoo_names())}. Received: model={path} ({error})."
        ) from error
