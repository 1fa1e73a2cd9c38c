"""Write the built-in profiles in cc_sdk/cameras/profiles.

python scripts/make_builtin_profiles.py
"""

import json
from pathlib import Path

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.cameras.sources.spectra import simulate_chart
from cc_sdk.datasets.store import script_data

FROM_MATRICES = {
    "canon_5dsr": "Canon EOS 5DS R",
    "canon_5d": "Canon EOS 5D",
    "canon_1ds": "Canon EOS-1Ds",
    "canon_1ds_mark3": "Canon EOS-1Ds Mark III",
    "canon_600d": "Canon EOS 600D",
    "fujifilm_xm1": "Fujifilm X-M1",
    "nikon_d5200": "Nikon D5200",
    "olympus_epl6": "Olympus E-PL6",
    "panasonic_gx1": "Panasonic DMC-GX1",
    "samsung_nx2000": "Samsung NX2000",
    "sony_a57": "Sony SLT-A57",
}
# Their measured curves carry no licence, so the profiles keep a chart simulated from them.
FROM_SPECTRA = ["nikon_d810", "sony_imx135"]
CHART_LIGHTS = ["A", "4000", "D50", "D65", "D75"]


def main(data: Path) -> None:
    folder = Path(__file__).parents[1] / "cc_sdk/cameras/profiles"
    published = json.loads((data / "calibration/dng_color_matrices.json").read_text())
    for name, model in FROM_MATRICES.items():
        matrices = {2856: published[model]["color_matrix1"], 6504: published[model]["color_matrix2"]}
        Camera.from_color_matrices(matrices, name=name).save(folder / f"{name}.json")
    for name in FROM_SPECTRA:
        table = np.loadtxt(data / f"spectral/intel_tut/{name}.csv", delimiter=",", skiprows=1)
        charts = {light: simulate_chart(table[:, 0], table[:, 1:], light).round(5) for light in CHART_LIGHTS}
        Camera.from_chart(charts, name=name).save(folder / f"{name}.json")


if __name__ == "__main__":
    main(script_data("calibration", "spectral"))
