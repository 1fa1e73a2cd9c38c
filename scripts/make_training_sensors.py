"""Fit the sensors that uncalibrated weights are trained for, and write them to cc_sdk/training/sensors.json.

Usage: python scripts/make_training_sensors.py
"""

import json
import re

from cc_sdk.cameras import Camera
from cc_sdk.datasets.store import script_data
from cc_sdk.training.simulation.sensors import SENSORS_FILE

# Cameras that accuracy is reported on must stay unseen.
TEST_CAMERAS = re.compile(r"Canon_EOS(-1Ds_Mark_III|_5D|_600D)_380")
CREDIT = (
    "Fitted to the sensitivities of rawtoaces-data (Academy Software Foundation), Tominaga et al. 2021, "
    "Burggraaff et al. 2019 and INTEL-TUT."
)

spectral = script_data("spectral") / "spectral"
files = [*spectral.glob("rawtoaces/camera/*.json"), *spectral.glob("phones/*.csv"), *spectral.glob("intel_tut/*.csv")]
cameras = {file.stem.split("_380")[0]: Camera.load(file) for file in sorted(files) if not TEST_CAMERAS.match(file.name)}
rows = [
    f"  {json.dumps(name)}: {camera.reference_to_camera.round(4).tolist()}"
    for name, camera in cameras.items()
    if camera.problem is None
]
table = ",\n".join(rows)
SENSORS_FILE.write_text(f'{{\n "credit": {json.dumps(CREDIT)},\n "reference_to_camera": {{\n{table}\n }}\n}}\n')
