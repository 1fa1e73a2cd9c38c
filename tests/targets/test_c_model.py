"""From a frame to the light in C, against Python: with the generated model, and around the NPU's trunk."""

import ctypes
import json
from pathlib import Path

import numpy as np
import pytest

from cc_sdk import Estimator, Frame, apply_von_kries, make_thumbnail, read_frame
from cc_sdk.color import angle_deg
from cc_sdk.frames.patterns import BAYER_PATTERNS
from cc_sdk.modelfile import load_model, tflite_graph
from cc_sdk.modelfile.check import probe_images
from cc_sdk.modelfile.tflite_file import Session
from tests.frames.scenes import LIGHT, codes, mosaic_of, scene
from tests.targets.library import ARGUMENT, CAMERA, FALLBACKS, NO_CAMERA, options_of
from tests.targets.tools import STRICT_C99, run, tool


class SharedLibrary:
    """The bundle as Clang builds it."""

    def __init__(self, bundle, folder):
        flags = [*STRICT_C99, "-O2", "-shared", "-fPIC", f"-I{bundle}/include"]
        sources = [*bundle.glob("src/*.c"), Path(__file__).with_name("exported_calls.c")]
        run(tool("clang"), *flags, *sources, "-lm", "-o", "library.so", cwd=folder)
        self.library, self.trunk = (
            ctypes.CDLL(str(folder / "library.so")),
            Session((bundle / "npu/trunk.tflite").read_bytes()),
        )
        self.work = np.zeros(ctypes.c_size_t.in_dll(self.library, "workspace_bytes").value // 4, "f4")

    def light(self, tensor, on_trunk=False):
        self.work[: tensor.size], light = tensor.ravel(), np.zeros(3, "f4")
        if not on_trunk:
            assert self.library.from_tensor(self.work.ctypes, light.ctypes) >= 0
            return light
        features = np.zeros(self.trunk.input_shape, "i1")
        assert self.library.before_trunk(self.work.ctypes, features.ctypes) >= 0
        outputs = self.trunk.run(features)
        pointers = np.array([each.ctypes.data for each in outputs], np.uintp)
        assert self.library.after_trunk(self.work.ctypes, pointers.ctypes, light.ctypes) >= 0
        return light


@pytest.fixture(scope="module")
def shared(bundle, tmp_path_factory):
    return SharedLibrary(bundle, tmp_path_factory.mktemp("shared"))


def random_frame(seed):
    """Any pattern, levels and exposure, from noise at black to clipped all over, and clipping under white."""
    rng = np.random.default_rng(seed)
    bits, (height, width) = rng.choice([10, 12, 14]), 2 * rng.integers(24, 200, 2)
    black, white = rng.choice([0, 2 ** (bits - 4), rng.integers(1, 60)]), 2**bits - 1
    exposure = rng.choice([0, 1e4, *rng.lognormal(0, 1.5, 6)])
    linear = scene(height, width, seed) * rng.lognormal(0, 0.25, 3) * exposure + rng.normal(
        0, 0.002, (height, width, 3)
    )
    rgb = np.minimum(codes(linear, black, white), rng.choice([white, rng.integers(0.8 * white, white)])).astype("<u2")
    if seed % 3 == 0:
        return Frame(rgb, None, black, white)
    return Frame.from_bayer(mosaic_of(rgb, BAYER_PATTERNS[seed % 4]), BAYER_PATTERNS[seed % 4], black, white)


def test_random_frames_and_levels(c, bundle):
    estimator, fallbacks = Estimator(bundle / "model.tflite"), set()
    for seed in range(40):
        frame = random_frame(seed)
        status, light, error_deg = c.estimate(frame)
        expected = estimator(frame, check_pixels=False)
        fallbacks.add(expected.fallback)
        assert (FALLBACKS[status], np.linalg.norm(light)) == (expected.fallback, pytest.approx(1)), seed
        assert angle_deg(light, expected) < 0.02, seed
        assert error_deg == pytest.approx(expected.expected_error_deg, rel=0.01), seed
    assert len(fallbacks) >= 3


def test_random_corrections(c):
    for seed in range(0, 60, 3):
        frame = random_frame(seed)
        size = frame.shape[0], 3 * frame.shape[1]
        status, out = c.convert("von_kries", frame.pixels, size, f"{options_of(frame)} --bits 16")
        expected = apply_von_kries(frame, LIGHT, encoding="linear", check_pixels=False)
        assert status == 0
        assert np.abs(out.astype(int) - expected.ravel()).max() <= 1, seed


def test_a_map_takes_the_place_of_the_tables_and_daylight_obeys_the_controls(c, bundle):
    estimator, gains = Estimator(bundle / "model.tflite"), np.random.default_rng(0).uniform(1, 3, (5, 7, 4))
    frame = Frame.from_bayer(mosaic_of(codes(scene()), "RGGB"), "RGGB", 64, 1023)
    for option, shading in ((c.saved("shading", gains), gains), ("--shading none", False)):
        assert angle_deg(c.estimate(frame, option)[1], estimator(frame, shading=shading)) < 0.02
    black = Frame(codes(0 * scene()), None, 64, 1023)
    status, light, error_deg = c.estimate(black, "--mode tungsten")
    assert (status, error_deg) == (1, 20)
    assert angle_deg(light, Estimator(bundle / "model.tflite", mode="tungsten")(black)) < 0.02


def test_wrong_calls(c):
    expected = [ARGUMENT] * 3 + [0] + [ARGUMENT] * 3 + [NO_CAMERA, 0, NO_CAMERA]
    assert c.table("wrong_estimates")[0].tolist() == expected


def test_real_frames(c, bundle, real_data):
    facts = json.loads((real_data / "raw/probe.json").read_text())
    frames = [read_frame(path) for path in sorted(real_data.glob("raw/dng/*.dng"))]
    frames = [
        Frame(np.asarray(f.pixels), f.cfa, f.black_level, f.white_level) for f in frames if f.pixels.dtype == "u2"
    ]
    for path in sorted(real_data.glob("raw/bayer/*.raw")):
        known = facts[f"bayer/{path.name}"]
        mosaic = np.fromfile(path, "<u2").reshape(known["height"], known["width"])
        frames.append(Frame.from_bayer(mosaic, known["pattern"], known["black"], known["white"]))
    estimator = Estimator(bundle / "model.tflite")
    for frame in frames:
        assert angle_deg(c.estimate(frame)[1], estimator(frame, check_pixels=False)) < 0.02


def test_the_workspace_is_at_most_200_kb(shared):
    assert shared.work.nbytes <= 200_000


def test_the_trunk_is_all_integers(bundle):
    model = tflite_graph.unpack((bundle / "npu/trunk.tflite").read_bytes())
    int8, int32 = 9, 2
    assert {tensor.type for tensor in model.subgraphs[0].tensors} == {int8, int32}


def test_around_the_trunk_is_the_int8_model(shared):
    whole, int8 = load_model("chromanet", CAMERA), load_model("chromanet", CAMERA, "int8")
    for probe in probe_images(*whole.input_size):
        assert angle_deg(shared.light(probe), whole.run(probe)[0]) < 0.02
        assert angle_deg(shared.light(probe, on_trunk=True), int8.run(probe)[0]) < 0.2
    assert angle_deg(shared.light(0 * probe, on_trunk=True), whole.daylight_white) < 0.001


def test_the_trunk_drifts_little_on_real_scenes(shared, real_data):
    images = np.load(real_data / "thumbnails/gehler_shi/canon_5d.npz")["images"][::3]
    tensors = [make_thumbnail(Frame(image.astype("f4"), None, 0, 1), (48, 48)).pixels for image in images]
    drifts = [angle_deg(shared.light(each), shared.light(each, on_trunk=True)) for each in tensors]
    assert 0 < np.mean(drifts) <= 0.15
