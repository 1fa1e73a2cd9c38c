"""Write cc_sdk/cameras/tables.npz: CIE tables, what the reference camera sees of them, and a typical sensor.

    python scripts/make_camera_tables.py

Changing the reference responses changes the reference space, and with it every trained model.
"""

import json
import subprocess
import sys
import warnings
from pathlib import Path

import colour
import numpy as np
from colour.quality.cfi2017 import load_TCS_CIE2017

OUTPUT = Path(__file__).parents[1] / "cc_sdk/cameras/tables.npz"
# Outside this range, measured sensitivities are mostly noise.
SHAPE = colour.SpectralShape(400, 700, 5)
OBSERVER = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"]
LOCUS_KELVIN = [1800, 2000, 2300, 2600, 2856, 3400, 4000, 5003, 5700, 6504, 7504, 10000, 15000]
LAMPS = {f"F{n}": f"FL{n}" for n in range(1, 13)} | {f"LED-B{n}": f"LED-B{n}" for n in range(1, 6)}


def locus_light(kelvin: float) -> colour.SpectralDistribution:
    if kelvin <= 4000:
        return colour.sd_blackbody(kelvin, colour.SpectralShape(360, 830, 5))
    return colour.sd_CIE_illuminant_D_series(colour.temperature.CCT_to_xy_CIE_D(kelvin))


def sampled(spectra) -> np.ndarray:
    return spectra.copy().align(SHAPE).values


def sensor_statistics(data: Path) -> dict[str, np.ndarray]:
    """What the plausibility check calls a typical sensor. The imports read the tables that were just written."""
    from cc_sdk.cameras.plausibility import features
    from cc_sdk.cameras.sources.spectra import observe_sensitivities

    curves = [np.loadtxt(file, delimiter=",", skiprows=1) for file in sorted(data.glob("spectral/[ip]*/*.csv"))]
    for file in sorted(data.glob("spectral/rawtoaces/camera/*.json")):
        samples = json.loads(file.read_text())["spectral_data"]["data"]["main"]
        curves.append(np.array([[float(nm), *rgb] for nm, rgb in samples.items()]))
    with warnings.catch_warnings(action="ignore"):
        fitted = [observe_sensitivities({"wavelengths_nm": c[:, 0], "rgb": c[:, 1:]}).color_matrices for c in curves]
    matrices = [camera.at(kelvin) for camera in fitted for kelvin in (2856, 6504)]
    published = json.loads((data / "calibration/dng_color_matrices.json").read_text()).values()
    # Adobe's matrices are few, and the kind that users bring, so each counts four times.
    matrices += 4 * [np.array(camera[key]) for camera in published for key in ("color_matrix1", "color_matrix2")]
    sensors = np.array([features(matrix) for matrix in matrices])
    return {"sensor_mean": sensors.mean(axis=0), "sensor_covariance": np.cov(sensors.T) + 0.01**2 * np.eye(8)}


def main(data: Path) -> None:
    lights = [locus_light(kelvin) for kelvin in LOCUS_KELVIN] + [colour.SDS_ILLUMINANTS[n] for n in LAMPS.values()]
    power = np.array([sampled(light) / sampled(light).max() for light in lights])
    surfaces = np.vstack(
        [np.ones(len(SHAPE.wavelengths)), sampled(load_TCS_CIE2017(colour.SpectralShape(380, 780, 5))).T]
    )
    chart = np.array([sampled(patch) for patch in colour.SDS_COLOURCHECKERS["BabelColor Average"].values()])
    measured = np.loadtxt(data / "spectral/intel_tut/canon_eos_5dsr.csv", delimiter=",", skiprows=1)
    reference = measured[np.isin(measured[:, 0], SHAPE.wavelengths), 1:]

    mired = np.arange(20.0, 1001.0, 2.0)
    planck_xyz = colour.colorimetry.planck_law(OBSERVER.wavelengths * 1e-9, 1e6 / mired).T @ OBSERVER.values
    tables = {
        "wavelengths_nm": SHAPE.wavelengths,
        "observer": sampled(OBSERVER),
        "locus_kelvin": LOCUS_KELVIN,
        "lights": power,
        "surfaces": surfaces,
        "chart": chart,
        "reference_surfaces": (power[: len(LOCUS_KELVIN), None] * surfaces) @ reference,
        "reference_chart": (power[:, None] * chart) @ reference,
        "reference_white": power @ reference,
        "planck_mired": mired,
    }
    tables = {name: np.asarray(table, np.float32) for name, table in tables.items()}
    tables |= {"lamp_names": list(LAMPS), "planck_uv": colour.UCS_to_uv(colour.XYZ_to_UCS(planck_xyz))}
    np.savez_compressed(OUTPUT, **tables)
    np.savez_compressed(OUTPUT, **tables, **sensor_statistics(data))


if __name__ == "__main__":
    # In a process of its own, since importing cc_sdk reads the tables that are about to be replaced.
    find = "from cc_sdk.datasets.store import script_data; print(script_data('calibration', 'spectral'))"
    found = subprocess.run([sys.executable, "-c", find], stdout=subprocess.PIPE, text=True)
    sys.exit(found.returncode or main(Path(found.stdout.strip())))
