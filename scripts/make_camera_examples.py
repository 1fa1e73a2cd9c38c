"""Write examples/cameras: one simulated sensor, described in every way that cc-sdk reads.

python scripts/make_camera_examples.py
"""

import json
from pathlib import Path

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.cameras.sources.spectra import simulate_chart

FOLDER = Path(__file__).parents[1] / "examples/cameras"
WAVELENGTHS = np.arange(400, 701, 10.0)
# How one unit differs from the data sheet.
UNIT_GAINS = np.array([1.05, 1, 0.97])


def bump(centre_nm: float, left_nm: float, right_nm: float) -> np.ndarray:
    offset = WAVELENGTHS - centre_nm
    return np.exp(-0.5 * (offset / np.where(offset < 0, left_nm, right_nm)) ** 2)


def sensitivities() -> np.ndarray:
    red = 0.66 * bump(597, 17, 36) + 0.04 * bump(520, 60, 30)
    return np.stack([red, bump(530, 42, 45), 0.82 * bump(458, 28, 33) + 0.03 * bump(560, 40, 50)], axis=1)


def write(name: str, lines: list[str]) -> None:
    (FOLDER / name).write_text("\n".join(lines) + "\n")


def characteristics(camera: Camera) -> dict:
    """Android's entries, with matrices as numerators over 1024."""
    entries: dict = {"info.colorFilterArrangement": 0}
    for number, (code, kelvin) in enumerate([(21, 6504), (17, 2856)], 1):
        entries[f"referenceIlluminant{number}"] = code
        entries[f"calibrationTransform{number}"] = [1024, 0, 0, 0, 1024, 0, 0, 0, 1024]
        entries[f"colorTransform{number}"] = [round(1024 * x) for x in camera.color_matrices.at(kelvin).ravel()]
    return {f"android.sensor.{name}": value for name, value in entries.items()}


def write_android(back: Camera, front: Camera) -> None:
    its = {
        key: [{"numerator": n, "denominator": 1024} for n in value] if isinstance(value, list) else value
        for key, value in characteristics(back).items()
    }
    write("android_its.json", ["{", ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in its.items()), "}"])

    tags = ["f0002", "e0003", "e0005", "e0007", "e0004", "e0006", "e0008"]
    names = {"android.sensor.info.colorFilterArrangement": "RGGB", "android.sensor.referenceIlluminant1": "D65"}
    lines = ["Number of camera devices: 2"]
    for camera_id, camera in enumerate([back, front]):
        lines += [f"== Camera HAL device device@1.1/internal/{camera_id} (v1.3) static information: =="]
        for tag, (key, value) in zip(tags, characteristics(camera).items(), strict=True):
            if isinstance(value, list):
                lines += [f"      {key} ({tag}): rational[9]"]
                lines += [f"        [{''.join(f'({n} / 1024) ' for n in value[i : i + 2])}]" for i in range(0, 9, 2)]
            else:
                lines += [f"      {key} ({tag}): byte[1]", f"        [{names.get(key, value)} ]"]
    write("dumpsys.txt", lines)


def write_tuning(camera: Camera) -> None:
    whites = {kelvin: camera.white_at(kelvin) for kelvin in (2800, 3600, 4600, 5800, 7500)}
    curve = [x for kelvin, (r, g, b) in whites.items() for x in (kelvin, round(r / g, 4), round(b / g, 4))]
    ccms = [{"ct": k, "ccm": camera.camera_to_srgb(white).round(5).ravel().tolist()} for k, white in whites.items()]
    blocks = [{"rpi.black_level": {"black_level": 4096}}, {"rpi.awb": {"bayes": 1, "ct_curve": curve}}]
    tuning = {"version": 2.0, "target": "pisp", "algorithms": [*blocks, {"rpi.ccm": {"ccms": ccms}}]}
    write("tuning.json", [json.dumps(tuning, indent=1)])


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    curves = sensitivities().round(4)
    camera = Camera.from_sensitivities(WAVELENGTHS, curves)
    rows = [f"{nm:.0f},{r},{g},{b}" for nm, (r, g, b) in zip(WAVELENGTHS, curves, strict=True)]
    write("sensitivities.csv", ["wavelength_nm,r,g,b", *rows])
    rows = [
        f"{light},{patch},{r:.1f},{g:.1f},{b:.1f}"
        for light in ("A", "D65")
        for patch, (r, g, b) in enumerate(800 * simulate_chart(WAVELENGTHS, curves, light), 1)
    ]
    write("chart.csv", ["light,patch,r,g,b", *rows])
    greys = {light: 600 * UNIT_GAINS * camera.white_at(k) for light, k in [("A", 2856), ("D50", 5003), ("D65", 6504)]}
    write("greys.csv", ["light,r,g,b", *(f"{light},{r:.1f},{g:.1f},{b:.1f}" for light, (r, g, b) in greys.items())])
    write_android(camera, Camera.load("sony_imx135"))
    write_tuning(camera)


if __name__ == "__main__":
    main()
