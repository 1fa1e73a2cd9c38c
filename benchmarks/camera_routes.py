"""How much the kind of calibration matters, and what grey readings gain. Prints the tables of docs/cameras.md.

python benchmarks/camera_routes.py
"""

import json
from pathlib import Path

import numpy as np

from cc_sdk import Camera, Estimator
from cc_sdk.cameras.sources.spectra import simulate_chart
from cc_sdk.color import angle_deg
from cc_sdk.datasets import Scenes, load_scenes
from cc_sdk.datasets.store import script_data

CAMERAS = {"canon_5dsr": ("canon_eos_5dsr", "Canon EOS 5DS R"), "nikon_d810": ("nikon_d810", "Nikon D810")}
READINGS, DRAWS = 10, 5


def mean_error(camera: Camera, scenes: Scenes) -> float:
    estimator = Estimator(camera=camera)
    estimates = [estimator(image.astype(np.float32), black_level=0).rgb for image in scenes.images]
    return float(angle_deg(estimates, scenes.illuminants).mean())


def routes(data: Path, spectra_name: str, model: str) -> dict[str, Camera]:
    table = np.loadtxt(data / f"spectral/intel_tut/{spectra_name}.csv", delimiter=",", skiprows=1)
    charts = {light: simulate_chart(table[:, 0], table[:, 1:], light) for light in ("A", "D65")}
    matrices = json.loads((data / "calibration/dng_color_matrices.json").read_text())[model]
    return {
        "spectra": Camera.from_sensitivities(table[:, 0], table[:, 1:]),
        "chart, A and D65": Camera.from_chart(charts),
        "chart, D65": Camera.from_chart({"D65": charts["D65"]}),
        "matrices, A and D65": Camera.from_color_matrices(
            {"A": matrices["color_matrix1"], "D65": matrices["color_matrix2"]}
        ),
        "matrix, D65": Camera.from_color_matrices({"D65": matrices["color_matrix2"]}),
    }


def main(data: Path) -> None:
    for name, sources in CAMERAS.items():
        scenes = load_scenes(data / f"thumbnails/intel_tau/{name}.npz")
        print(
            name, *(f"{route}: {mean_error(c, scenes):.2f}" for route, c in routes(data, *sources).items()), sep=" | "
        )

    print(f"Untrimmed and trimmed, on the scenes that gave none of the {READINGS} readings; mean of {DRAWS} draws")
    rng = np.random.default_rng(0)
    for file in sorted([*data.glob("thumbnails/nus/*.npz"), *data.glob("thumbnails/gehler_shi/*.npz")]):
        camera, scenes, errors = Camera.load(file.stem), load_scenes(file), []
        for _ in range(DRAWS):
            read, rest = np.split(rng.permutation(len(scenes)), [READINGS])
            errors.append(
                [mean_error(c, scenes.select(rest)) for c in (camera, camera.trimmed(scenes.illuminants[read]))]
            )
        print(file.stem, *(f"{error:.2f}" for error in np.mean(errors, axis=0)), sep=" | ")


if __name__ == "__main__":
    main(script_data("thumbnails", "spectral", "calibration"))
