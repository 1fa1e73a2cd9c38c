"""A model for libcamera's rpi.nn.awb slot, and the tuning file that enables it.

The contract is that of src/ipa/rpi/controller/rpi/awb_nn.cpp in raspberrypi/libcamera.
"""

import copy
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Self

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from cc_sdk.cameras import Camera, Tuning, read_tuning, tuning_blocks
from cc_sdk.cameras.shading_tables import zones_of
from cc_sdk.cameras.sources.tuning import tuning_calibration, tuning_target
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike, refuse_to_overwrite, write_together
from cc_sdk.modelfile import tflite_file
from cc_sdk.modelfile.check import probe_images
from cc_sdk.modelfile.contract import CameraConstants
from cc_sdk.modelfile.loaded_model import LoadedModel
from cc_sdk.targets.libcamera_graph import UNKNOWN_LUX, wrap_for_libcamera

DEFAULT_MODEL = "chromanet_pi"
_BAYES, _NETWORK = "rpi.awb", "rpi.nn.awb"
_BAYES_ONLY = ("priors", "bayes", "min_pixels", "min_G", "min_regions", "coarse_step", "bias_proportion", "bias_ct")
_RENDERING_KELVIN = 5000
_CURVE_POINTS = 1024
# A mode may start at 0 K to mean that it has no limit.
_LOWEST_KELVIN = 1000
_ALLOWED_MIRED = 2
_INPUT_CONVENTION = "libcamera's rpi.nn.awb: zones [1, H, W, 3] rendered at 5000 K and lux [1] in, kelvin [1] out"
_CURVE_FIELDS = ("ct_curve", "sensitivity")


def stock_tunings() -> dict[str, dict[str, Any]]:
    """The curve, auto mode and colour matrices of Raspberry Pi's own sensors, by names such as "vc4/imx219".

    They are from libcamera's tuning files, copyright Raspberry Pi Ltd, BSD-2-Clause.
    """
    return json.loads(Path(__file__).with_name("libcamera_tunings.json").read_text())


@dataclass(frozen=True, eq=False)
class PiTuning:
    """A tuning file, as rpi.nn.awb will use it."""

    path: PathLike
    colors: Tuning
    document: dict[str, Any]
    zones: tuple[int, int]

    @classmethod
    def read(cls, path: PathLike) -> Self:
        try:
            colors, document = read_tuning(path)
        except CCError as error:
            raise CCError(f"--target libcamera needs a Raspberry Pi tuning file. Received: {path}. {error}") from error
        zones, (lowest, highest) = zones_of(tuning_target(document)), colors.ct_curve[[0, -1], 0]
        if not lowest <= _RENDERING_KELVIN <= highest:
            raise CCError(f"ct_curve must span {_RENDERING_KELVIN} K. Received: {lowest:g} to {highest:g} K.")
        return cls(path, colors, document, zones)

    @cached_property
    def camera(self) -> Camera:
        """The profile through which a network sees the sensor.

        Raspberry Pi calibrated its sensors again for the Pi 5. On the older curves daylight can be as warm as 4800 K,
        which a network would not believe. So a file that has one of those, unedited, gets the later profile.
        """
        colors, stock = self.colors, stock_tunings()
        for name, document in stock.items():
            older = Tuning.from_document(document)
            if all(np.array_equal(getattr(older, key), getattr(self.colors, key)) for key in _CURVE_FIELDS):
                colors = Tuning.from_document(stock[name.replace("vc4/", "pisp/")])
        return Camera.from_calibration(colors.to_calibration(), Path(self.path).stem)

    @property
    def camera_to_srgb(self) -> np.ndarray:
        """The block's `ccm`. libcamera takes an entry of exactly 0 for a missing one."""
        matrix = self.colors.ccm_at(_RENDERING_KELVIN).round(5)
        return np.where(matrix == 0, 1e-4, matrix)

    @property
    def camera_to_zone(self) -> np.ndarray:
        return self.camera_to_srgb * self.colors.sensitivity / self.colors.curve_at(_RENDERING_KELVIN)

    @property
    def kelvin_range(self) -> tuple[float, float]:
        """All that the curve and the modes cover. The modes often reach further."""
        modes = tuning_calibration(self.document).get("modes", {})
        kelvin = np.concatenate([self.colors.ct_curve[:, 0], *modes.values()])
        return kelvin.min(), kelvin.max()

    def whites_at(self, kelvin: np.ndarray) -> np.ndarray:
        """(N, 2) R/G and B/G on the curve. Its first and last segments go on without end, as in libcamera."""
        knots, whites = self.colors.ct_curve[:, 0], self.colors.ct_curve[:, 1:]
        start = np.searchsorted(knots[1:-1], kelvin)
        share = (kelvin - knots[start]) / np.diff(knots)[start]
        return whites[start] + share[:, None] * np.diff(whites, axis=0)[start]

    def curve_scores(self) -> tuple[np.ndarray, np.ndarray]:
        """Temperatures along the curve, and (N, 3) rows whose product with a light is largest at the nearest of them.

        Nearest is in R/G and B/G, the plane in which libcamera goes on to search across the curve for the tint.
        """
        lowest, highest = np.maximum(self.kelvin_range, _LOWEST_KELVIN)
        kelvin = 1e6 / np.linspace(1e6 / lowest, 1e6 / highest, _CURVE_POINTS)
        # Far beyond its ends the curve passes through 0, where libcamera would set negative gains.
        kelvin = kelvin[self.whites_at(kelvin).min(axis=1) > 0]
        red, blue = self.whites_at(kelvin).T
        return kelvin, np.column_stack([2 * red, -(red**2 + blue**2), 2 * blue]) * self.colors.sensitivity

    def enabling(self, model_path: str) -> dict[str, Any]:
        """A copy in which rpi.nn.awb takes over the calibration, modes and speed of the block that was in use."""
        document = copy.deepcopy(self.document)
        blocks = tuning_blocks(document)
        in_use = next(blocks[name] for name in (_BAYES, _NETWORK) if blocks.get(name, {"enabled": 0}).get("enabled", 1))
        lowest, highest = self.colors.ct_curve[[0, -1], 0]
        block = {"enabled": True, "modes": {"auto": {"lo": lowest, "hi": highest}}}
        block |= {key: value for key, value in in_use.items() if key not in _BAYES_ONLY}
        block |= {"ccm": self.camera_to_srgb.ravel().tolist(), "enable_nn": 1, "model": model_path}
        # libcamera runs algorithms in the file's order, so the new block goes where the old one was.
        entries = []
        for holder in document.get("algorithms", [document]):
            for name, value in holder.items():
                if name != _NETWORK:
                    entries.append({name: value | {"enabled": False} if name == _BAYES else value})
                if value is in_use:
                    entries.append({_NETWORK: block})
        if "algorithms" in document:
            return document | {"algorithms": entries}
        return {name: value for entry in entries for name, value in entry.items()}


def libcamera_model(model: LoadedModel, tuning: PiTuning) -> bytes:
    """Wrap a .tflite that was exported for the tuning file's camera, and check the result."""
    content = wrap_for_libcamera(
        model.content, tuning.zones, np.linalg.inv(tuning.camera_to_zone), *tuning.curve_scores()
    )
    # libcamera corrects the zones' shading itself.
    camera = model.record.camera and {key: value for key, value in model.record.camera.items() if key != "shading"}
    record = replace(model.record, camera=camera, input_convention=_INPUT_CONVENTION, probe_outputs=None)
    content = tflite_file.bake(content, {}, record.to_json())
    _check(content, model, tuning)
    return content


def run_libcamera_model(content: bytes, zones: np.ndarray, lux: np.ndarray) -> np.ndarray:
    """Kelvin for each of (N, H, W, 3) rendered zones. Like libcamera, it takes the tensors by position."""
    interpreter = Interpreter(model_content=content, num_threads=1)
    interpreter.allocate_tensors()
    (output,), kelvin = interpreter.get_output_details(), []
    for inputs in zip(zones, lux, strict=True):
        for tensor, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(tensor["index"], np.array([values], np.float32))
        interpreter.invoke()
        kelvin.append(interpreter.get_tensor(output["index"]).item())
    return np.array(kelvin)


def write_libcamera(model: LoadedModel, tuning: PiTuning, path: Path, path_on_pi: str | None) -> tuple[Path, str]:
    """Write the model and, beside it, the tuning file. Returns that file, and where it tells libcamera the model is."""
    path_on_pi = path.absolute().as_posix() if path_on_pi is None else path_on_pi
    # libcamera falls back to grey world over either, and says so only in its log.
    if path.suffix.lower() != ".tflite" or not path_on_pi.endswith(".tflite") or not PurePosixPath(path_on_pi).root:
        raise CCError(
            "libcamera needs the model's absolute path, ending in .tflite in lower case. "
            f"Received: output={path}, on the Pi {path_on_pi}. Correct -o or --path-on-pi."
        )
    copy_path = path.with_name(f"{path.stem}_tuning.json")
    refuse_to_overwrite(copy_path, [tuning.path])
    if copy_path.exists() and not _is_unedited_copy(copy_path, tuning):
        raise CCError(
            f"A tuning file is never replaced by another. Received: {copy_path}, which was edited or is not a copy of "
            f"{tuning.path}. Remove it, or choose another -o."
        )
    text = json.dumps(tuning.enabling(path_on_pi), indent=1, ensure_ascii=False) + "\n"
    write_together({path: libcamera_model(model, tuning), copy_path: text.encode(errors="surrogateescape")})
    return copy_path, path_on_pi


def _is_unedited_copy(path: Path, tuning: PiTuning) -> bool:
    """Whether an earlier export of this tuning file wrote it, for whichever path on the Pi."""
    try:
        document = read_tuning(path)[1]
        return document == tuning.enabling(tuning_blocks(document)[_NETWORK]["model"])
    except (CCError, KeyError):
        return False


def _check(content: bytes, model: LoadedModel, tuning: PiTuning) -> None:
    """Compare with the same steps done outside the graph."""
    to_camera = CameraConstants.of(model.record.space, model.camera).network_to_camera
    probes = probe_images(*tuning.zones) @ to_camera.T / 4
    found = run_libcamera_model(content, probes @ tuning.camera_to_zone.T, np.full(len(probes), UNKNOWN_LUX))
    lights = np.array([model.run(cv2.resize(probe, model.input_size[::-1]))[0] for probe in probes])
    kelvin, scores = tuning.curve_scores()
    drift = np.abs(1e6 / found - 1e6 / kelvin[(lights @ scores.T).argmax(axis=1)]).mean()
    if not drift <= _ALLOWED_MIRED:
        raise CCError(f"The libcamera file fails its check: it is {drift:.1f} mired from {model.record.model}.")
