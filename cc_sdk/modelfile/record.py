"""The versioned JSON record that every saved network and exported model carries."""

import json
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

from cc_sdk.cameras import REFERENCE_SPACE
from cc_sdk.errors import CCError

FORMAT_VERSION = 2
RECORD_KEY = "cc_sdk"
SPACES = ("reference", "any", "srgb", "native")
PRECISIONS = ("float32", "float16", "int8")
INPUT_CONVENTION = (
    "[1, H, W, 3] float32: the whole frame area-averaged to H x W; linear RGB, black at 0, white at 1, "
    "clipped and masked pixels 0"
)
CLIPPED_INPUT_CONVENTION = INPUT_CONVENTION.replace("clipped and masked pixels 0", "clipped pixels kept, masked ones 0")


@dataclass(frozen=True)
class ModelRecord:
    """A model's metadata: its name, its input and its origin.

    An exported file carries it as JSON under the metadata key `cc_sdk`. A `format_version` above 2 is refused.
    """

    model: str
    """The name of the weights."""
    space: str
    """The RGB that the network was trained on: "reference" (needs a camera), "any" (any sensor's raw RGB),
    "srgb" (a finished photograph in linear light) or "native" (the raw RGB of one camera without a profile)."""
    training_data: str = "not stated"
    licence: str = "not stated"
    reference_space: str = REFERENCE_SPACE
    """The name of the reference colour space, which a camera's profile must match."""
    camera: dict[str, Any] | None = None
    """The profile that it was exported for, as `Camera.to_dict` gives it but without the calibration data."""
    precision: str = "float32"
    input_convention: str = INPUT_CONVENTION
    """A description of the input."""
    probe_outputs: list[list[float]] | None = None
    """Keras's R, G, B and any expected error for each built-in test image. An exported file is checked against them."""
    probe_maps: list[float] | None = None
    """For a light-map model, samples of Keras's maps for the test images."""
    sees_clipped: bool = False
    """Whether the input keeps clipped pixels, as that of `chromanet_srgb` does."""
    format_version: int = 1
    """1, or 2 with `sees_clipped`, since a reader of format 1 would give such a model the wrong input."""

    def __post_init__(self) -> None:
        for name, allowed in (("space", SPACES), ("precision", PRECISIONS)):
            if (value := getattr(self, name)) not in allowed:
                raise CCError(f"A model's {name} is one of {', '.join(allowed)}. Received: {name}={value!r}.")

    def seeing_clipped(self) -> Self:
        """The record of a network whose input keeps clipped pixels."""
        return replace(self, sees_clipped=True, input_convention=CLIPPED_INPUT_CONVENTION, format_version=2)

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a record. Unknown keys are ignored, so that a key can be added without a new version."""
        try:
            stored = json.loads(text)
            if stored["format_version"] > FORMAT_VERSION:
                raise CCError(
                    f"This release reads models up to format_version {FORMAT_VERSION}. "
                    f"Received: format_version={stored['format_version']}. Upgrade cc-sdk."
                )
            return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})
        except (ValueError, KeyError, TypeError) as error:
            raise CCError(f"The model's record is damaged ({error!r}). Export or save the model again.") from error
