"""Raspberry Pi's libcamera tuning files, versions 1 and 2."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import D65_XYZ, adaptation, table, white_xyz
from cc_sdk.cameras.plausibility import check_camera_to_srgb
from cc_sdk.cameras.shading_tables import stated_shading
from cc_sdk.cameras.sources.json_file import parse_json
from cc_sdk.cameras.values import Calibration, finite_array, matrix_3x3, positive_colors, well_formed
from cc_sdk.color import SRGB_TO_XYZ
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike
from cc_sdk.text_files import read_text

# Lamps this close in temperature differ in tint, which would make the curve zigzag.
_SAME_MIRED = 15
OTHER_ROUTES = "Describe the camera with a colour chart or a DNG, or give no camera: the uncalibrated weights then run."


@dataclass(frozen=True, eq=False)
class Tuning:
    """What a tuning file says about colour."""

    ct_curve: np.ndarray
    """(N, 3): rising kelvin, and a grey's R/G and B/G, as written."""
    sensitivity: np.ndarray
    """`sensitivity_r`, 1, `sensitivity_b`. Raw RGB times these lies on the curve."""
    ccm_kelvin: np.ndarray
    ccms: np.ndarray
    """(M, 3, 3) `camera_to_srgb`, one for each of `ccm_kelvin`."""

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        """From a parsed file. It must have a curve of whites and colour matrices."""
        with well_formed("The tuning file"):
            blocks = _enabled_blocks(document)
            awb = _awb_block(blocks)
            if awb is None:
                raise CCError("The tuning file has no enabled rpi.awb block. A monochrome sensor has no white balance.")
            _require_colour_data(awb, blocks.get("rpi.ccm", {}))
            sensitivity = [awb.get("sensitivity_r", 1), 1, awb.get("sensitivity_b", 1)]
            ccms = blocks["rpi.ccm"]["ccms"]
            return cls.from_calibration({"ct_curve": awb["ct_curve"], "sensitivity": sensitivity, "ccms": ccms})

    @classmethod
    def from_calibration(cls, calibration: Calibration) -> Self:
        curve = positive_colors(calibration["ct_curve"], "ct_curve", (None,))
        if len(curve) % 3 or len(curve) < 6:
            raise CCError(f"ct_curve must be at least two triples of kelvin, R/G, B/G. Received: {len(curve)} numbers.")
        ccm_kelvin = finite_array([entry["ct"] for entry in calibration["ccms"]], "ct", (None,))
        for name, kelvin in (("ct_curve", curve[::3]), ("rpi.ccm", ccm_kelvin)):
            if (np.diff(kelvin) <= 0).any():
                raise CCError(f"The temperatures in {name} must rise. Received: kelvin={kelvin.tolist()}.")
        ccms = np.array([matrix_3x3(entry["ccm"], "ccm") for entry in calibration["ccms"]])
        for ccm in ccms:
            check_camera_to_srgb(ccm)
        return cls(curve.reshape(-1, 3), positive_colors(calibration["sensitivity"], "sensitivity"), ccm_kelvin, ccms)

    def to_calibration(self) -> Calibration:
        ccms = [{"ct": kelvin, "ccm": ccm.ravel()} for kelvin, ccm in zip(self.ccm_kelvin, self.ccms, strict=True)]
        return {"kind": "libcamera", "ct_curve": self.ct_curve.ravel(), "sensitivity": self.sensitivity, "ccms": ccms}

    def curve_at(self, kelvin: float) -> np.ndarray:
        """(R/G, 1, B/G) on the curve. Like `ccm_at`, it is linear in kelvin and holds its ends."""
        curve_kelvin, red, blue = self.ct_curve.T
        return np.array([np.interp(kelvin, curve_kelvin, red), 1, np.interp(kelvin, curve_kelvin, blue)])

    def ccm_at(self, kelvin: float) -> np.ndarray:
        return np.array([np.interp(kelvin, self.ccm_kelvin, entry) for entry in self.ccms.reshape(-1, 9).T]).reshape(
            3, 3
        )

    def color_matrices(self) -> ColorMatrices:
        """At each point of the curve, the `xyz_to_camera` that gives that grey and renders as `rpi.ccm` does."""
        lowest, highest = table("locus_kelvin")[[0, -1]]
        kelvin = self.ct_curve[(lowest <= self.ct_curve[:, 0]) & (self.ct_curve[:, 0] <= highest), 0]
        if not len(kelvin):
            raise CCError(f"ct_curve must be in kelvin. Received: kelvin={self.ct_curve[:, 0].tolist()}.")
        groups: dict[float, list[np.ndarray]] = {}
        first = kelvin[0]
        for point in kelvin:
            first = first if 1e6 / first - 1e6 / point < _SAME_MIRED else point
            groups.setdefault(first, []).append(self._xyz_to_camera(point))
        return ColorMatrices.of({start: np.mean(group, axis=0) for start, group in groups.items()}).normalized()

    def _xyz_to_camera(self, kelvin: float) -> np.ndarray:
        srgb_to_balanced = np.linalg.inv(self.ccm_at(kelvin))
        gains = self.curve_at(kelvin) / self.sensitivity / srgb_to_balanced.sum(axis=1)
        return gains[:, None] * srgb_to_balanced @ np.linalg.solve(SRGB_TO_XYZ, adaptation(white_xyz(kelvin), D65_XYZ))


def tuning_calibration(document: dict[str, Any]) -> Calibration:
    """All that a profile keeps of a tuning file: its colour data, and any modes and lens-shading tables."""
    calibration = Tuning.from_document(document).to_calibration()
    blocks = _enabled_blocks(document)
    with well_formed("The tuning file's list of modes"):
        if modes := (_awb_block(blocks) or {}).get("modes"):
            calibration["modes"] = {name: [mode["lo"], mode["hi"]] for name, mode in modes.items()}
    with well_formed("The tuning file's rpi.alsc"):
        shading = stated_shading(blocks.get("rpi.alsc", {}), tuning_target(document))
    return calibration if shading is None else calibration | {"shading": shading}


def tuning_target(document: dict[str, Any]) -> object:
    """The ISP that the file is for. Version 1 names none."""
    return document.get("target", "bcm2835")


def read_tuning(path: PathLike) -> tuple[Tuning, dict[str, Any]]:
    """A tuning file's colour data, and the whole parsed file."""
    document = parse_json(read_text(path))
    return Tuning.from_document(document), document


def tuning_blocks(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The algorithms by name, disabled ones included. They are the document's own dicts, not copies."""
    holders = document.get("algorithms", [document])
    return {name: block for holder in holders for name, block in holder.items() if name.startswith("rpi.")}


def _require_colour_data(awb: dict[str, Any], ccm: dict[str, Any]) -> None:
    if not awb.get("ct_curve") or not awb.get("bayes", awb.get("enable_nn", True)):
        fault = "turns its curve of whites off (bayes is 0)" if awb.get("ct_curve") else "lacks a curve of whites"
        raise CCError(
            f"The tuning file {fault}: a profile needs ct_curve in rpi.awb. {OTHER_ROUTES} "
            "A NoIR sensor has no such curve, since infrared moves its whites: use the model gray_world for one."
        )
    if not ccm.get("ccms"):
        raise CCError(f"The tuning file lacks colour matrices: a profile needs ccms in rpi.ccm. {OTHER_ROUTES}")


def _awb_block(blocks: dict[str, dict[str, Any]]) -> dict[str, Any] | None:
    return blocks.get("rpi.awb", blocks.get("rpi.nn.awb"))


def _enabled_blocks(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {name: block for name, block in tuning_blocks(document).items() if block.get("enabled", True)}
