"""`Camera`: one sensor's 3x3 into the reference space, its colorimetry, and the calibration that both came from."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cc_sdk.cameras.calibration import observe
from cc_sdk.cameras.color_matrices import ColorMatrices
from cc_sdk.cameras.colorimetry import D65_KELVIN, xyz_to_temperature
from cc_sdk.cameras.fit import fit_angles
from cc_sdk.cameras.lights import parse_light
from cc_sdk.cameras.plausibility import check_invertible
from cc_sdk.cameras.reference import REFERENCE_DAYLIGHT, REFERENCE_SPACE
from cc_sdk.cameras.shading_tables import ShadingTables
from cc_sdk.cameras.sources.loading import read_source
from cc_sdk.cameras.sources.measurements import grey_readings
from cc_sdk.cameras.sources.spectra import lacks_channel_gains
from cc_sdk.cameras.values import Calibration, finite_array, matrix_3x3, positive_colors, read_only, well_formed
from cc_sdk.color import angle_deg
from cc_sdk.csv_files import read_table
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, write_whole
from cc_sdk.forking import cached_property
from cc_sdk.packages import needing_packages

FORMAT_VERSION = 2
# Version 2 adds these. They lie outside `calibration`, which exported models leave out, since those need them too.
# A profile without them is still written as version 1, which every release reads.
_TUNING_KEYS = ("modes", "shading")
_MAX_DAYLIGHT_MISS_DEG = 5
# Modules of one design differ by up to about 15 %. A ratio beyond this is a raw R/G, a percentage or a register value.
MOST_UNIT_RATIO = 1.5


@dataclass(frozen=True, eq=False, repr=False)
class Camera:
    """A camera profile: what the SDK knows about one sensor's colours. Make one with `load` or a `from_` method.

    All its matrices multiply column vectors.

    Examples:
        >>> import cc_sdk
        >>> camera = cc_sdk.Camera.load("examples/cameras/tuning.json")
        >>> kelvin, duv = camera.temperature(camera.daylight_white)
        >>> round(kelvin, -2)
        6500.0
    """

    name: str
    """Free text."""
    camera_to_reference: np.ndarray
    """The 3x3 from raw RGB to the networks' reference space, scaled to keep the green value of a white under D65."""
    color_matrices: ColorMatrices
    """The XYZ-to-camera matrix at each calibrated temperature, used for colour temperature and rendering."""
    _calibration_json: str
    reference_space: str = REFERENCE_SPACE
    shading: ShadingTables | None = None
    """A tuning file's lens-shading tables. The profile describes raw RGB after them."""
    modes: dict[str, tuple[float, float]] = field(default_factory=dict)
    """A tuning file's white-balance modes: the lowest and highest kelvin of each."""

    @classmethod
    def load(cls, source: "CameraLike", *, camera_id: str | None = None, light: float | str | None = None) -> "Camera":
        """Load a built-in camera by name, a saved profile, or any calibration file that docs/cameras.md lists.

        `camera_id` chooses one camera in a file that holds several. `light` names the light of a ColorChecker table
        that does not state it.

        From a DNG or a DCP profile, the tags `ColorMatrix`, `CameraCalibration` and `AnalogBalance` are used, for one
        to three illuminants in any order. A matrix with no stated illuminant is taken to be for D65. Android's
        `colorTransform`, `calibrationTransform` and `referenceIlluminant` are read in the same way, and a matrix of
        zeros beside a real one is ignored. Other raw files get LibRaw's D65 matrix for their camera model.

        In JSON, a rational may be an object, a pair or text such as "697/1024". A CSV file may use any wavelength step,
        scale, separator and decimal mark, and its columns `Gr` and `Gb` are averaged.

        Raises:
            CCError: If a matrix is diagonal, singular, inverted, transposed, in BGR order or meant for white-balanced
                RGB. If sensitivities cover too few wavelengths, are out of order or logarithmic, or lack an infrared
                filter. If a chart has gamma, clipped greys or white-balanced values, or its patches or lights are
                mixed up. If the calibration makes daylight neutral, or puts it outside R/G 0.18 to 1.25 and B/G 0.35
                to 1.45, as some phones' tungsten matrices do when given alone. If a text file is over 16 MB (YAML:
                2 MB) or is not UTF-8.
        """
        if isinstance(source, Camera):
            return source
        if not isinstance(source, str | os.PathLike):
            raise CCError(f"A camera is a Camera, a built-in name or a path. Received: a {type(source).__name__}.")
        with _naming(source):
            found = read_source(os.fsdecode(source), camera_id, light)
            if "format_version" in found:
                return cls.from_dict(found)
            if light is not None and found["calibration"]["kind"] != "chart":
                raise CCError(f"Only a table of chart patches takes a light. Received: light={light!r}.")
            return cls.from_calibration(**found)

    @classmethod
    def from_color_matrices(cls, xyz_to_camera: Mapping[Any, ArrayLike], name: str = "custom") -> "Camera":
        """Make a profile from one or more DNG or Android colour matrices, such as `{2856: for_a, 6504: for_d65}`.

        Each key is the light that the matrix was calibrated under. Each matrix maps XYZ to camera RGB, has one row
        for each channel, and may have any scale.

        Examples:
            >>> import cc_sdk
            >>> for_d65 = [[0.9369, -0.3195, -0.0791], [-0.4488, 1.2430, 0.2301], [-0.0893, 0.1796, 0.6872]]
            >>> cc_sdk.Camera.from_color_matrices({6504: for_d65}, name="mine").save("mine.json")
            >>> cc_sdk.Camera.load("mine.json").name
            'mine'
        """
        entries = [
            {"kelvin": parse_light(light).kelvin, "xyz_to_camera": matrix_3x3(matrix, "xyz_to_camera")}
            for light, matrix in _by_light(xyz_to_camera, "xyz_to_camera")
        ]
        return cls.from_calibration({"kind": "color_matrices", "matrices": entries}, name)

    @classmethod
    def from_sensitivities(cls, wavelengths_nm: ArrayLike, rgb: ArrayLike, name: str = "custom") -> "Camera":
        """Make a profile from (N,) wavelengths and (N, 3) responses to equal energy, all channels on one scale."""
        wavelengths = finite_array(wavelengths_nm, "wavelengths_nm", (None,))
        curves = finite_array(rgb, "rgb", (len(wavelengths), 3))
        return cls.from_calibration({"kind": "sensitivities", "wavelengths_nm": wavelengths, "rgb": curves}, name)

    @classmethod
    def from_chart(cls, patches: Mapping[Any, ArrayLike], name: str = "custom") -> "Camera":
        """Make a profile from shots of a ColorChecker, such as `{"A": warm, "D65": cool}`.

        Each value holds the (24, 3) raw patch means, with the black level subtracted, and each key names its light.

        A light is a temperature from 1800 to 15000 (a black body up to 4000 K, daylight above), `A`, `Horizon`, `D50`,
        `D55`, `D65` or `D75`; or a CIE lamp: `F1` to `F12`, `CWF`, `TL84`, `TL83`, `U30`, `LED-B1` to `LED-B5`.
        """
        charts = [
            {"light": str(light), "rgb": finite_array(rgb, "patches", (24, 3))}
            for light, rgb in _by_light(patches, "patches")
        ]
        return cls.from_calibration({"kind": "chart", "charts": charts}, name)

    @classmethod
    def from_calibration(cls, calibration: Calibration, name: str = "custom") -> "Camera":
        """Fit a profile to calibration data. `Camera.from_calibration(old.calibration)` refits a saved profile."""
        observations = observe(calibration)
        matrix = fit_angles(observations.camera, observations.reference)
        daylight = observations.color_matrices.white_at(D65_KELVIN)
        matrix *= daylight[1] / (matrix @ daylight)[1]
        if not (miss := angle_deg(matrix @ daylight, REFERENCE_DAYLIGHT)) <= _MAX_DAYLIGHT_MISS_DEG:
            raise CCError(
                "The calibration contradicts itself: no 3x3 takes its whites to the reference camera's. Received: "
                f"daylight {miss:.1f} degrees off. Check that each matrix or measurement is given with its own light."
            )
        calibration_json = canonical_json(calibration)
        # Rounding keeps profiles short, and makes the reference's own matrix exactly the identity.
        matrix, color_matrices = read_only(matrix.round(8) + 0.0), observations.color_matrices.normalized()
        return cls(str(name), matrix, color_matrices, calibration_json, **_tuning_fields(calibration))

    @classmethod
    def from_dict(cls, profile: Mapping[str, Any]) -> "Camera":
        """Restore a profile from the result of `to_dict`, without fitting it again."""
        with well_formed("The profile"):
            _check_version_and_space(profile["format_version"], profile["reference_space"])
            matrix = matrix_3x3(profile["camera_to_reference"], "camera_to_reference")
            by_kelvin = {
                parse_light(entry["kelvin"]).kelvin: matrix_3x3(entry["xyz_to_camera"], "xyz_to_camera")
                for entry in profile["color_matrices"]
            }
            name, calibration = str(profile["name"]), {**profile["calibration"]}
        calibration |= {key: profile[key] for key in _TUNING_KEYS if profile.get(key) is not None}
        check_invertible(matrix, "camera_to_reference")
        for xyz_to_camera in by_kelvin.values():
            check_invertible(xyz_to_camera, "xyz_to_camera")
        tuning = _tuning_fields(calibration)
        camera = cls(name, read_only(matrix), ColorMatrices.of(by_kelvin), canonical_json(calibration), **tuning)
        if (miss := angle_deg(matrix @ camera.daylight_white, REFERENCE_DAYLIGHT)) > _MAX_DAYLIGHT_MISS_DEG:
            raise CCError(
                f"A profile's camera_to_reference must take its daylight to the reference's. Received: {miss:.1f} "
                "degrees off. It may have been transposed or edited; make the profile again from its calibration."
            )
        return camera

    def trimmed(self, greys: ArrayLike | PathLike, lights: Sequence[float | str | None] | None = None) -> "Camera":
        """Return this profile with its red and blue gains adjusted to match readings of a grey card.

        `greys` is (N, 3) raw RGB with the black level subtracted, or a CSV file of such rows.
        `lights` names each reading's light, with None where it is unknown.
        """
        if isinstance(greys, str | os.PathLike):
            with _naming(greys):
                greys, named = grey_readings(read_table(greys))
            lights = named if lights is None else lights
        colors = positive_colors(greys, "greys", (None, 3)).tolist()
        lights = [None] * len(colors) if lights is None else lights
        if np.shape(np.array(lights, dtype=object)) != (len(colors),):
            raise CCError(
                f"lights must be a list with one entry for each of {len(colors)} greys. Received: {lights!r}."
            )
        added = [{"rgb": c, "light": None if li is None else str(li)} for c, li in zip(colors, lights, strict=True)]
        calibration = self.calibration
        calibration["grey_readings"] = [*calibration.get("grey_readings", []), *added]
        return self.from_calibration(calibration, self.name)

    def for_unit(self, red: float = 1.0, blue: float = 1.0) -> "Camera":
        """The profile of one manufactured module, given this profile of its design's golden (reference) module.

        `red` is this module's R/G divided by the golden module's under the same light, and `blue` is the same for B/G.
        A module's one-time-programmable (OTP) memory usually holds both pairs. Each ratio must be from 2/3 to 1.5.

        Examples:
            >>> import cc_sdk
            >>> golden = cc_sdk.Camera.load("sony_imx135")
            >>> ratios = golden.for_unit(red=1.04, blue=0.97).daylight_white / golden.daylight_white
            >>> (ratios / ratios[1]).round(2).tolist()
            [1.04, 1.0, 0.97]
        """
        gains = np.array([finite_array(red, "red", ()), 1, finite_array(blue, "blue", ())])
        if gains.min() < 1 / MOST_UNIT_RATIO or gains.max() > MOST_UNIT_RATIO:
            raise CCError(
                "red and blue are this module's R/G and B/G divided by the golden module's, from 2/3 to 1.5. "
                f"Received: red={red}, blue={blue}."
            )
        calibration = self.calibration
        with well_formed("The calibration"):
            calibration["unit_ratios"] = gains * positive_colors(calibration.get("unit_ratios", [1] * 3), "unit_ratios")
            # A later fit applies the ratios before these readings, so they must be what this module would have read.
            for reading in calibration.get("grey_readings", []):
                reading["rgb"] = gains * positive_colors(reading["rgb"], "grey readings")
        return with_channel_gains(self, gains, calibration)

    def matrix_to(self, other: "CameraLike") -> np.ndarray:
        """The 3x3 from this camera's raw RGB to that of `other`, by way of the reference space."""
        return np.linalg.solve(Camera.load(other).camera_to_reference, self.camera_to_reference)

    def residual_deg(self) -> tuple[float, float]:
        """The fit's mean error in degrees against the reference camera: for whites, and for coloured surfaces."""
        return observe(self.calibration).residual_deg(self.camera_to_reference)

    def to_dict(self) -> dict[str, Any]:
        """The profile, as JSON data. Loading one fits nothing, and a newer format is refused.

        Keys:
            format_version: 2 with `modes` or `shading`, else 1.
            name: Free text.
            reference_space: "canon_eos_5dsr_raw". It must match the model's.
            camera_to_reference: The 3x3, for column vectors.
            color_matrices: `xyz_to_camera` by `kelvin`, for colour temperature and rendering.
            calibration: The source's numbers: `kind` ("color_matrices", "sensitivities", "chart" or "libcamera"), that
                kind's data, and any `analog_balance`, `unit_ratios` and `grey_readings`. Exported models leave it out.
            modes: A tuning file's modes, each as its lowest and highest kelvin.
            shading: A tuning file's tables: `luminance`, and `red` and `blue` as `gains` by `kelvin`.
        """
        matrices = zip(self.color_matrices.kelvin.tolist(), self.color_matrices.xyz_to_camera.tolist(), strict=True)
        calibration = self.calibration
        tuning = {key: calibration.pop(key) for key in _TUNING_KEYS if calibration.get(key)}
        return {
            "format_version": FORMAT_VERSION if tuning else 1,
            "name": self.name,
            "reference_space": self.reference_space,
            "camera_to_reference": self.camera_to_reference.tolist(),
            "color_matrices": [{"kelvin": kelvin, "xyz_to_camera": matrix} for kelvin, matrix in matrices],
            "calibration": calibration,
            **tuning,
        }

    def save(self, path: PathLike) -> None:
        """Write the profile as JSON."""
        write_whole(path, (json.dumps(self.to_dict(), indent=1) + "\n").encode())

    @property
    def calibration(self) -> Calibration:
        """A copy of the data that the profile was fitted to."""
        return json.loads(self._calibration_json)

    @cached_property
    def problem(self) -> str | None:
        """None, or why this profile cannot be used until it is `trimmed`.

        Until then, estimates use the uncalibrated model and exports refuse the profile.
        """
        with well_formed("The calibration"):
            if not lacks_channel_gains(self.calibration):
                return None
        return (
            f"The three sensitivities must share one scale. Received: equal peaks for {self.name}, so its channel "
            "gains are lost. Trim the profile with a grey reading under a known light (--grey, or Camera.trimmed)."
        )

    @property
    def reference_to_camera(self) -> np.ndarray:
        """The inverse of `camera_to_reference`."""
        return np.linalg.inv(self.camera_to_reference)

    @property
    def daylight_white(self) -> np.ndarray:
        """The unit-length camera RGB of a white under D65."""
        return self.white_at(D65_KELVIN)

    def white_at(self, kelvin: float) -> np.ndarray:
        """The unit-length camera RGB of a white surface under a light of this temperature.

        The light is a black body up to 4000 K, CIE daylight from 5000 K, and a blend of the two in between.
        """
        if not 1500 <= (kelvin := float(finite_array(kelvin, "kelvin", ()))) <= 25000:
            raise CCError(f"A temperature must be from 1500 to 25000 kelvin. Received: kelvin={kelvin}.")
        return self.color_matrices.white_at(kelvin)

    def temperature(self, illuminant: ArrayLike) -> tuple[float, float] | tuple[None, None]:
        """A light's correlated colour temperature in kelvin and its Duv (distance from the Planckian locus).

        It uses the DNG specification's interpolation and Robertson's method. Beyond a Duv of 0.05, both are None.
        """
        rgb = finite_array(illuminant, "illuminant", (3,))
        if rgb.min() <= 0:
            return None, None
        rgb /= rgb.max()
        return xyz_to_temperature(np.linalg.solve(self.color_matrices.for_light(rgb), rgb))

    def camera_to_srgb(self, illuminant: ArrayLike) -> np.ndarray:
        """The 3x3 from camera RGB, white-balanced for that light, to linear sRGB. Its rows sum to 1."""
        rgb = positive_colors(illuminant, "illuminant")
        return self.color_matrices.camera_to_srgb(rgb / rgb.max())

    def __repr__(self) -> str:
        red, green, blue = self.daylight_white
        lights = dict.fromkeys(f"{kelvin:.0f}" for kelvin in self.color_matrices.kelvin[[0, -1]])
        return (
            f"<Camera {self.name!r}: calibrated at {' to '.join(lights)} K, "
            f"daylight R/G {red / green:.3f} and B/G {blue / green:.3f}>"
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, bytes, str]:
        return self.name, self.camera_to_reference.tobytes(), self._calibration_json


CameraLike = Camera | PathLike


def with_channel_gains(camera: Camera, gains: np.ndarray, calibration: Calibration) -> Camera:
    """The camera whose raw RGB is this one's times `gains`, which have green at 1. `calibration` must say so."""
    matrices = camera.color_matrices
    return replace(
        camera,
        camera_to_reference=read_only(camera.camera_to_reference / gains),
        color_matrices=ColorMatrices(matrices.kelvin, gains[:, None] * matrices.xyz_to_camera).normalized(),
        _calibration_json=canonical_json(calibration),
    )


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    try:
        with needing_packages("Reading this calibration"):
            yield
    except CCError as error:
        if str(path) in str(error):
            raise
        raise CCError(f"{path}: {error}") from error


def canonical_json(calibration: Calibration) -> str:
    """With the tuning keys last, as they are after loading, so that a camera equals its saved self."""
    in_order = dict(sorted(calibration.items(), key=lambda item: item[0] if item[0] in _TUNING_KEYS else ""))
    return json.dumps(in_order, default=lambda array: array.tolist())


def _tuning_fields(calibration: Calibration) -> dict[str, Any]:
    with well_formed("The profile's shading"):
        shading = None if calibration.get("shading") is None else ShadingTables.from_dict(calibration["shading"])
    with well_formed("The profile's list of modes"):
        modes = {
            name.lower(): tuple(finite_array(kelvin, f"The mode {name}", (2,)).tolist())
            for name, kelvin in calibration.get("modes", {}).items()
        }
    return {"shading": shading, "modes": modes}


def _by_light(values: Mapping[Any, ArrayLike], name: str) -> list[tuple[Any, ArrayLike]]:
    if not isinstance(values, Mapping) or not values:
        raise CCError(f"{name} must be a dict by light, such as {{6504: ...}}. Received: {name}={values!r:.80}.")
    return sorted(values.items(), key=lambda item: parse_light(item[0]).kelvin)


def _check_version_and_space(version: object, reference_space: object) -> None:
    if str(version).removesuffix(".0") not in map(str, range(1, FORMAT_VERSION + 1)):
        raise CCError(
            f"This release reads profiles up to format {FORMAT_VERSION}. Received: format_version={version!r}. "
            "Upgrade cc-sdk."
        )
    if reference_space != REFERENCE_SPACE:
        raise CCError(
            f"A profile must be for the reference space {REFERENCE_SPACE}. Received: reference_space="
            f"{reference_space!r}. Make it again from its calibration."
        )
