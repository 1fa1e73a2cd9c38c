"""A recipe: everything but the data that decides what a training run makes."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, bundled_folder

FORMAT_VERSION = 3
RECIPE_FILE = "recipe.toml"
_FINE_TUNING_STEPS = 1000
_FORMAT_1_AUGMENTATION = {"light_transfer": 0.85, "agreement": 0.5}
_FORMAT_2_AUGMENTATION = {
    **{"blur": 0.5, "paint": 0.15, "skylight": 0.5, "light_transfer": 0.5, "light_mixing": 0.3, "light_jitter": 0.028},
    **{"camera_jitter": 0.03, "saturation": 0.15, "agreement": 0.55, "lamplit_weight": 1.0},
    **dict.fromkeys(("daylight_mixing", "lamps", "colored_light", "real_photographs", "jpeg"), 0.0),
}

Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
NonNegative = Annotated[float, Meta(ge=0)]


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of a recipe. A misspelt key is an error."""


OptionsT = TypeVar("OptionsT", bound=Options)


class Stage(Options, frozen=True, kw_only=True):
    """One stage of training. The loss is the distance between the estimate and the label, both at unit length."""

    name: str = "image"
    """Unique within the recipe. "steady" adds a chromanet's `agreement` loss. `multires_cnn` and `bianco_cnn` have the
    stages "patch", "mean" and "median"."""
    steps: Count
    batch_size: Count = 64
    optimizer: Literal["adamw", "muon", "rprop"] = "adamw"
    """"adamw" and "muon" warm up for 100 steps and then decay along a cosine. "rprop" is `Rprop`."""
    learning_rate: Annotated[float, Meta(gt=0)] = 1e-3
    weight_decay: NonNegative = 0.0
    validate_every: Count = 500
    """In steps. Each validation also writes a checkpoint."""
    patience: Count | None = None
    """Stop after this many validations without improvement."""
    keep: Literal["best", "last"] = "best"
    """Which weights to keep. With "last", validation chooses nothing, so its error is a fair figure."""


class Recipe(Options, frozen=True, kw_only=True):
    """The keys of a recipe's TOML file. A misspelt key is an error."""

    format_version: int
    """It is 3. Earlier recipes keep their own defaults, and their `chromanet` means `chromanet_conv` in format 1 and
    `chromanet_points` in format 2. Those two networks need operators that some runtimes lack."""
    name: str
    architecture: str
    """`chromanet`, `chromanet_views`, `chromanet_map`, `chromanet_photo`, `chromanet_pi`, `chromanet_points`,
    `chromanet_conv`, or the name of a published network."""
    space: Literal["reference", "any", "srgb", "native"] = "reference"
    """One of "reference", "any" (simulated sensors), "srgb" (rendered photographs) and "native" (one camera's RGB)."""
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    image_size: tuple[Count, Count] = (64, 64)
    """The height and width at which training images are loaded."""
    start_from: str | None = None
    """A shipped model or a .keras file to fine-tune. A shipped recipe trains from scratch instead if `--set` changes
    the architecture, widths, texture or space. Fine-tuning keeps the starting weights' architecture, but an ensemble
    needs its own recipe."""
    network: dict[str, Any] = {}
    """The architecture's options. `Network` lists those of the chromanets."""
    augmentation: dict[str, Any] = {}
    """The options for the training images. See `Augmentation`, `Photographs` and `Mixing`."""
    stages: Annotated[tuple[Stage, ...], Meta(min_length=1)]
    """Each `[[stages]]` table is a `Stage`."""


def load_recipe(source: PathLike, overrides: Iterable[str] = ()) -> Recipe:
    """Read a TOML file, or a zoo model's recipe by name. Overrides look like `stages.0.steps=500`."""
    zoo = {path.parent.name: path for path in sorted(bundled_folder("models").glob(f"*/{RECIPE_FILE}"))}
    path = zoo.get(str(source).lower(), Path(source))
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CCError(f"A recipe is a TOML file or one of {', '.join(zoo)}. Received: recipe={source}.") from error
    except ValueError as error:
        raise CCError(f"A recipe must be TOML in UTF-8. Received: {path}: {error}.") from error
    table = migrated(table)
    if table.get("format_version") != FORMAT_VERSION:
        raise CCError(
            f"This release reads recipes with format_version = 1 to {FORMAT_VERSION}. "
            f"Received: format_version={table.get('format_version')!r} in {path}."
        )
    return with_overrides(read_options(table, Recipe, str(path)), overrides)


def migrated(table: dict[str, Any]) -> dict[str, Any]:
    """A stored recipe in today's format. In each earlier one, `chromanet` was another network with other defaults."""
    version, architecture = table.get("format_version"), table.get("architecture")
    if version not in (1, 2):
        return table
    table = table | {"format_version": FORMAT_VERSION}
    stated = table.get("augmentation", {})
    if architecture not in ("chromanet", "chromanet_conv") or not isinstance(stated, dict):
        return table
    defaults = _FORMAT_2_AUGMENTATION | (_FORMAT_1_AUGMENTATION if version == 1 else {})
    is_points = (version, architecture) == (2, "chromanet")
    return table | {
        "architecture": "chromanet_points" if is_points else "chromanet_conv",
        "augmentation": defaults | stated,
    }


def as_table(recipe: Recipe) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(recipe))


def with_overrides(recipe: Recipe, overrides: Iterable[str]) -> Recipe:
    table = as_table(recipe)
    for override in overrides:
        _apply_override(table, override)
    recipe = read_options(table, Recipe, "overrides")
    if len({stage.name for stage in recipe.stages}) < len(recipe.stages):
        raise CCError(f"Each stage needs its own name. Received: {[stage.name for stage in recipe.stages]}.")
    return recipe


def for_fine_tuning(recipe: Recipe, start_from: str) -> Recipe:
    """The recipe with short, gentle stages, starting from trained weights."""

    def gentle(stage: Stage) -> Stage:
        steps, rate = min(stage.steps, _FINE_TUNING_STEPS), stage.learning_rate / 10
        return replace(stage, steps=steps, learning_rate=rate, validate_every=max(steps // 10, 1), keep="best")

    return replace(recipe, start_from=start_from, stages=tuple(map(gentle, recipe.stages)))


def read_options(table: dict[str, Any], kind: type[OptionsT], where: str) -> OptionsT:
    """Check a table's keys, types and ranges against `kind`."""
    try:
        return msgspec.convert(table, kind, strict=False)
    except msgspec.ValidationError as error:
        raise CCError(f"The recipe is not valid ({where}): {error}.") from error


def _apply_override(table: Any, override: str) -> None:
    try:
        path, text = override.split("=", 1)
        *parents, key = path.strip().split(".")
        for parent in parents:
            table = table[int(parent)] if isinstance(table, list) else table.setdefault(parent, {})
        # Single values stay text until read_options converts them, so names need no quotes.
        table[key] = tomllib.loads(f"value = {text}")["value"] if text.startswith(("[", '"')) else text
    except (ValueError, IndexError, TypeError, AttributeError) as error:
        raise CCError(f"An override looks like stages.0.steps=500. Received: {override}.") from error
