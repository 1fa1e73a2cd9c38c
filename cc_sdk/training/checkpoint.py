"""A run's state on disk: one .npz of plain arrays and a JSON header."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.files import write_whole
from cc_sdk.training.recipe import Recipe, as_table, migrated, read_options

FORMAT_VERSION = 1
CHECKPOINT_FILE = "checkpoint.npz"
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, StopIteration, zipfile.BadZipFile)


@dataclass
class Checkpoint:
    run: dict[str, Any]
    """The recipe and digests of the data, which a resumed run must share."""
    stage: int = 0
    step: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)
    """One entry per validation: stage, step, training loss and each validation set's mean error in degrees."""
    arrays: dict[str, list[np.ndarray]] = field(default_factory=dict)
    """The weights, the optimizer's state, and the best weights for each stage and validation set."""

    @property
    def recipe(self) -> Recipe:
        """The run's recipe. A file that it started from is named by a digest of its weights."""
        return read_options(self.run["recipe"], Recipe, "checkpoint")

    def save(self, path: Path) -> None:
        header = {
            "format_version": FORMAT_VERSION,
            "run": self.run,
            "stage": self.stage,
            "step": self.step,
            "history": self.history,
            "arrays": [[name, len(group)] for name, group in self.arrays.items()],
        }
        content = io.BytesIO()
        np.savez(content, *(array for group in self.arrays.values() for array in group), header=json.dumps(header))
        write_whole(path, content.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as stored:
                header = json.loads(stored["header"].item())
                if header["format_version"] > FORMAT_VERSION:
                    raise CCError(
                        f"This release reads checkpoints up to format_version {FORMAT_VERSION}. "
                        f"Received: format_version={header['format_version']} in {path}. Upgrade cc-sdk."
                    )
                flat = (stored[f"arr_{index}"] for index in range(len(stored.files) - 1))
                arrays = {name: [next(flat) for _ in range(count)] for name, count in header["arrays"]}
                recipe = read_options(migrated(header["run"]["recipe"]), Recipe, "checkpoint")
                run = header["run"] | {"recipe": as_table(recipe)}
                return cls(run, header["stage"], header["step"], header["history"], arrays)
        except _DAMAGE as error:
            raise CCError(f"The checkpoint {path} is damaged ({error}). Train into another folder.") from error
