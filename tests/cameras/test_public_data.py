import json

import numpy as np
import pytest

from cc_sdk import Camera, CCError
from cc_sdk.cameras import builtin_names
from cc_sdk.color import angle_deg


def test_every_thumbnail_camera_is_built_in(real_data):
    assert sorted(file.stem for file in real_data.glob("thumbnails/*/*.npz")) == builtin_names()


@pytest.mark.parametrize(("name", "limit_deg"), [("nikon_d810", 0.7), ("sony_imx135", 1.1)])
def test_real_whites_of_shared_scenes_land_on_the_reference_cameras(real_data, name, limit_deg):
    def whites(camera):
        with np.load(real_data / f"thumbnails/intel_tau/{camera}.npz") as arrays:
            return {n[-3:]: w for n, w in zip(arrays["names"], arrays["illuminants"], strict=True) if "field3cam" in n}

    reference, seen = whites("canon_5dsr"), whites(name)
    matrix = Camera.load(name).camera_to_reference
    assert np.mean([angle_deg(matrix @ seen[n], reference[n]) for n in seen.keys() & reference.keys()]) < limit_deg


def test_every_measured_sensor_loads(real_data):
    files = [*real_data.glob("spectral/rawtoaces/camera/*.json"), *real_data.glob("spectral/[ip]*/*.csv")]
    assert len(files) == 63
    assert max(Camera.load(file).residual_deg()[0] for file in files) < 0.6
    assert sorted(file.stem.split("_380")[0] for file in files if Camera.load(file).problem) == [
        "ARRI_D21",
        "Nikon_D5100",
    ]


def test_every_published_pair_loads_and_is_caught_when_transposed(real_data):
    file = real_data / "calibration/dng_color_matrices.json"
    for name, entry in json.loads(file.read_text()).items():
        assert Camera.load(file, camera_id=name).residual_deg()[0] < 0.6
        with pytest.raises(CCError, match="transposed"):
            Camera.from_color_matrices(
                {2856: np.transpose(entry["color_matrix1"]), 6504: np.transpose(entry["color_matrix2"])}
            )


def test_every_tuning_file_loads_or_is_named(real_data):
    refusals = {"imx296_mono": "monochrome", "imx708_noir": "NoIR"}
    for file in real_data.glob("calibration/libcamera/*/*.json"):
        if file.stem in refusals:
            with pytest.raises(CCError, match=refusals[file.stem]):
                Camera.load(file)
        else:
            assert Camera.load(file).residual_deg()[0] < 1.5
