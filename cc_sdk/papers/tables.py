"""The papers' tables: which models they compare, on which splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from cc_sdk.cameras import Camera
from cc_sdk.datasets import load_scenes
from cc_sdk.errors import CCError
from cc_sdk.papers import protocols
from cc_sdk.papers.reproduction import Row, classical_rows, trained_rows
from cc_sdk.runtime import classical
from cc_sdk.training.recipe import Recipe, load_recipe

PROTOCOLS = {"protocol-1": protocols.protocol_1, "protocol-2": protocols.protocol_2, "protocol-3": protocols.protocol_3}
CROSS_VALIDATION = "cross-validation"

_POOLING = ("max_pooling", "mixed_pooling", "mixed_pooling_conv")
_AUGMENTATIONS = {
    "": [],
    "+light_transfer": ["augmentation.light_transfer=1"],
    "+patch_fusion": ["network.patch_cells=[4, 6]"],
}
_CROSS_VALIDATED = (
    *classical.METHODS,
    *(name + augmentation for name in _POOLING for augmentation in _AUGMENTATIONS),
    "bianco_cnn",
    "multires_cnn",
)
_IN_PROTOCOLS = ("gray_world", "white_patch", "shades_of_gray", "gray_edge", "bianco_cnn", "multires_cnn", "chromanet")


@dataclass(frozen=True)
class Table:
    """A table to make."""

    name: str
    data: Path
    models: Sequence[str] = ()
    """Classical methods, names of shipped models or recipe files; by default the table's own list."""
    overrides: Sequence[str] = ()
    """Recipe overrides. `MODEL:key=value` is for that model only, with any augmentation."""
    profiles: Mapping[str, Camera] = field(default_factory=dict)
    """By camera name, in place of the data set's own."""
    folds: int | None = None

    def make(self, runs: Path, bfloat16: bool = False) -> list[Row]:
        """Train what `runs` does not hold yet, and test."""
        recipes, splits_at, rows = self._recipes(), cache(self._splits), []
        for name, recipe in recipes.items():
            if recipe is None:
                rows += classical_rows(name, classical.METHODS[name], splits_at(classical.THUMBNAIL_SIZE))
            else:
                rows += trained_rows(name, recipe, splits_at(recipe.image_size), runs / self.name / name, bfloat16)
        return rows

    def _recipes(self) -> dict[str, Recipe | None]:
        """By the name of the row; None for a classical method."""
        models = dict.fromkeys(self.models or (_IN_PROTOCOLS if self.name in PROTOCOLS else _CROSS_VALIDATED))
        names = [Path(model).stem.lower() for model in models]
        if len(set(names)) < len(names):
            raise CCError(f"Each model needs its own name. Received: {', '.join(models)}. Rename a recipe file.")
        overrides: dict[str, list[str]] = {name: [] for name in names}
        for override in self.overrides:
            only, _, setting = override.partition(":") if ":" in override.partition("=")[0] else ("", "", override)
            changed = [name for name in names if only.lower() in ("", name, name.partition("+")[0])]
            if not changed:
                raise CCError(f"An override's model is one of {', '.join(names)}. Received: {override}.")
            for name in changed:
                overrides[name].append(setting)
        return {name: _recipe(model, overrides[name]) for name, model in zip(names, models, strict=True)}

    def _splits(self, size: tuple[int, int]) -> list[protocols.Split]:
        if self.folds is not None and self.name in PROTOCOLS:
            raise CCError(f"Only {CROSS_VALIDATION} has folds. Received: folds={self.folds} for {self.name}.")
        scenes = load_scenes(self.data, size)
        if unknown := [name for name in self.profiles if name not in scenes.cameras]:
            raise CCError(f"The cameras are {', '.join(dict.fromkeys(scenes.cameras))}. Received: {unknown[0]}.")
        scenes = replace(scenes, profiles={**scenes.profiles, **self.profiles})
        return (
            PROTOCOLS[self.name](scenes) if self.name in PROTOCOLS else protocols.cross_validation(scenes, self.folds)
        )


def _recipe(model: str, overrides: Sequence[str]) -> Recipe | None:
    if model.lower() in classical.METHODS:
        return None
    for suffix, settings in _AUGMENTATIONS.items():
        if suffix and model.lower().endswith(suffix):
            return load_recipe(model[: -len(suffix)], [*settings, *overrides])
    return load_recipe(model, overrides)
