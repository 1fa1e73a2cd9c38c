"""Work out how real lamps change a scene for real sensors, and write it to cc_sdk/training/lamps.npz.

Usage: python scripts/make_training_lamps.py

The lamps are the CIE's fluorescent, LED and discharge illuminants (CIE 15:2018) from colour-science. The sensors are
the phones of Tominaga et al. 2021 and Burggraaff et al. 2019 and the cameras of INTEL-TUT, none of them a test camera.
"""

import colour
import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.cameras.colorimetry import table
from cc_sdk.cameras.sources.spectra import resample
from cc_sdk.datasets.store import script_data
from cc_sdk.training.simulation.lights import LAMPS_FILE

# The weight that holds a fit to the lamp's own colour.
WHITE_WEIGHT = 1000

spectral = script_data("spectral") / "spectral"
shape = colour.SpectralShape(*table("wavelengths_nm")[[0, -1]], 5)
names = [name for name in colour.SDS_ILLUMINANTS if name.startswith(("FL", "LED", "HP"))]
lamps = [colour.SDS_ILLUMINANTS[name].copy().align(shape).values for name in names]
in_daylight = table("reference_surfaces")[np.abs(table("locus_kelvin") - 5700).argmin()]
balanced = in_daylight / in_daylight[0]
weights = np.r_[WHITE_WEIGHT, np.ones(len(balanced) - 1)][:, None]

matrices = []
for file in sorted([*spectral.glob("phones/*.csv"), *spectral.glob("intel_tut/*.csv")]):
    camera, measured = Camera.load(file), np.loadtxt(file, delimiter=",", skiprows=1)
    for lamp in lamps if camera.problem is None else ():
        seen = (lamp * table("surfaces")) @ resample(measured[:, 0], measured[:, 1:]) @ camera.camera_to_reference.T
        matrices.append(np.linalg.lstsq(balanced * weights, seen / seen[0, 1] * weights)[0].T)
usable = [matrix for matrix in matrices if matrix.sum(axis=1).min() > 0.1]
np.savez_compressed(LAMPS_FILE, balanced_to_lit=np.array(usable, np.float16))
print(f"{len(usable)} pairs of a sensor and one of {len(lamps)} lamps")
