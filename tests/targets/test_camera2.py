"""The Camera2 classes against stand-ins for Android's, on a bundle for any camera, held to Python."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from cc_sdk import Camera, Estimate, Frame, estimate_illuminant
from cc_sdk.cameras.sources.stated_matrices import stated_calibration
from cc_sdk.color import angle_deg
from cc_sdk.frames.patterns import bayer_cfa
from tests.cameras.sensors import NIKON_A, NIKON_D65
from tests.cameras.test_phones import PHONES
from tests.frames.scenes import mosaic_of, scene
from tests.targets.tools import build_java, run, tool

RAW_SENSOR, ULTRA_HIGH_RESOLUTION, MAXIMUM_RESOLUTION = 32, 16, 1
BLACKS, WHITE = (60, 64, 66, 70), 1023
MAP = np.random.default_rng(0).uniform(1, 1.6, (5, 7, 4)).astype("f4")


def rationals(matrix):
    return [term for value in np.ravel(matrix) for term in (round(10000 * value), 10000)]


SENSOR = {"colorFilterArrangement": 1, "blackLevelPattern": BLACKS, "whiteLevel": WHITE, "availableCapabilities": 3}
LIGHTS = {"referenceIlluminant1": 21, "referenceIlluminant2": 17}
WIDE = SENSOR | LIGHTS | {"colorTransform1": rationals(NIKON_D65), "colorTransform2": rationals(NIKON_A)}
TELE = WIDE | {f"colorTransform{n}": rationals(np.divide(PHONES["imx378"][2 - n], 128)) for n in (1, 2)}


def in_python(characteristics):
    stated = {key: value for key, value in characteristics.items() if "Transform" in key or "Illuminant" in key}
    return Camera.from_calibration(stated_calibration(stated))


def command(name, *values, **metadata):
    def text(value):
        return ",".join(map(str, np.ravel(value)))

    return [name, *map(text, values), *(f"{key}={text(value)}" for key, value in metadata.items() if value is not None)]


@pytest.fixture(scope="module")
def android(any_camera_bundle, tmp_path_factory):
    return build_java(any_camera_bundle, tmp_path_factory.mktemp("camera2"), "Camera2Driver")


@pytest.fixture
def capture(tmp_path):
    def capture(pattern="GRBG", blacks=BLACKS, white=WHITE, time_ms=0, to_camera=None, **result):
        """The command for one capture, and its frame."""
        cfa, linear = bayer_cfa(pattern), 0.3 * scene()
        linear = linear if to_camera is None else linear @ to_camera.T
        black = np.kron(np.reshape(blacks, (2, 2)), np.ones((len(cfa) // 2,) * 2))
        mosaic = mosaic_of(linear * (white - max(blacks)), cfa) + np.tile(black, (96 // len(cfa), 128 // len(cfa)))
        mosaic = np.rint(mosaic).astype("<u2")
        mosaic.tofile(path := tmp_path / str(len(list(tmp_path.iterdir()))))
        frame = Frame.from_bayer(mosaic, pattern, blacks, white)
        return command("update", path, (RAW_SENSOR, 128, 96, 256, time_ms), **result), frame

    return capture


def test_a_capture_gives_pythons_request(android, capture):
    update, frame = capture(lensShadingMap=[5, 7, *MAP.ravel()])
    _, found = android([command("open", 36, **WIDE), update])
    request = estimate_illuminant(frame, in_python(WIDE), shading=MAP).to_android()
    transform = [number for each in request["android.colorCorrection.transform"] for number in each.values()]
    np.testing.assert_allclose(found["gains"], request["android.colorCorrection.gains"], rtol=1e-3)
    np.testing.assert_allclose(found["transform"], transform, atol=20)
    assert (found["awbMode"], found["mode"], found["lensShadingMapMode"]) == (0, 0, 1)


def test_what_phones_leave_out_of_their_matrices(android):
    unit, zeros = rationals([[1.08, 0.02, 0], [0, 1, 0], [0, 0.01, 0.93]]), [0, 1] * 9
    changes = [
        {"calibrationTransform1": unit, "calibrationTransform2": unit},
        {"calibrationTransform1": unit, "calibrationTransform2": zeros},
        {"colorTransform2": None, "referenceIlluminant2": None},
        {"colorTransform2": zeros},
        {"colorTransform1": zeros},
        {"referenceIlluminant2": 21},
        {"referenceIlluminant1": 0},
        {"referenceIlluminant1": None, "referenceIlluminant2": None},
        *({"referenceIlluminant2": code} for code in (1, 2, 3, 4, *range(9, 25))),
    ]
    answers = android([command("manual", 4500, **WIDE | change) for change in changes])
    for change, found in zip(changes, answers, strict=True):
        assert angle_deg(found["rgb"], Estimate.from_temperature(4500, in_python(WIDE | change))) < 0.002, change


def test_what_phones_leave_out_of_their_results(android, capture):
    quad, own = {"binningFactor": (2, 2)}, {"blacks": (100, 104, 106, 110), "white": 4095}
    ultra = quad | {"availableCapabilities": (3, ULTRA_HIGH_RESOLUTION)}
    cases = [
        (21, {}, capture()),
        (30, {}, capture(dynamicBlackLevel=own["blacks"], dynamicWhiteLevel=own["white"], **own)),
        (36, {}, capture(dynamicBlackLevel=(0, 0, 0, 0), dynamicWhiteLevel=0, lensShadingMap=[1, 1, 0, 0, 0, 0])),
        (31, ultra, capture("GRBG_2X2", rawBinningFactorUsed=1, pixelMode=MAXIMUM_RESOLUTION)),
        (31, ultra, capture(rawBinningFactorUsed=0, pixelMode=MAXIMUM_RESOLUTION)),
        (31, ultra, capture(pixelMode=MAXIMUM_RESOLUTION)),
        (31, quad, capture("GRBG_2X2", pixelMode=MAXIMUM_RESOLUTION)),
        (31, quad, capture(pixelMode=0)),
        (31, ultra, capture("GRBG_2X2", rawBinningFactorUsed=1)),
        # Phones by Samsung and Honor, among others, set the flag on binned captures, which are plain Bayer.
        (31, ultra, capture(rawBinningFactorUsed=1, pixelMode=0)),
        (31, quad, capture(rawBinningFactorUsed=1, pixelMode=0)),
        (31, quad, capture(rawBinningFactorUsed=1)),
        (31, {}, capture(rawBinningFactorUsed=1)),
    ]
    commands = [each for level, more, (update, _) in cases for each in (command("open", level, **WIDE | more), update)]
    for (level, more, (_, frame)), found in zip(cases, android(commands)[1::2], strict=True):
        assert "rgb" in found, (level, more, found)
        assert angle_deg(found["rgb"], estimate_illuminant(frame, in_python(WIDE))) < 0.02, (level, more)


@pytest.mark.parametrize(
    ("between", "pattern", "result"),
    [
        ([], "GRBG", {"pixelMode": MAXIMUM_RESOLUTION, "rawBinningFactorUsed": 1}),
        ([], "GRBG_2X2", {"pixelMode": 0, "rawBinningFactorUsed": 1}),
        ([command("zoom", **WIDE)], "GRBG_2X2", {"pixelMode": 0}),
    ],
)
def test_a_misstated_pattern_is_refused_also_after_a_change_of_mode_or_lens(android, capture, between, pattern, result):
    start = [command("open", 36, **WIDE, binningFactor=(2, 2)), capture(pixelMode=0)[0]]
    _, first, *_, misstated = android([*start, *between, capture(pattern, time_ms=2000, **result)[0]])
    assert "rgb" in first
    assert "blocks" in misstated["error"]


def test_a_capture_without_a_map_keeps_the_last_one(android, capture):
    updates = [capture(lensShadingMap=[5, 7, *MAP.ravel()])[0], *(capture(time_ms=500 * n)[0] for n in range(1, 6))]
    _, first, *_, last = android([command("open", 36, **WIDE), *updates])
    assert angle_deg(first["rgb"], last["rgb"]) < 0.001


@pytest.mark.parametrize("is_locked", [False, True])
def test_a_zoom_keeps_the_light(android, capture, is_locked):
    wide_to_tele = in_python(WIDE).matrix_to(in_python(TELE))
    start = [command("open", 36, **WIDE), capture(time_ms=5000)[0], command("convert", **TELE)]
    zoomed = [command("zoom", **TELE), capture(to_camera=wide_to_tele)[0]]
    _, before, converted, *_, after = android([*start, *[["lock"]] * is_locked, *zoomed])
    assert angle_deg(before["rgb"], after["rgb"]) > 1
    assert angle_deg(converted["rgb"], wide_to_tele @ before["rgb"]) < 0.005
    assert angle_deg(after["rgb"], converted["rgb"]) < 0.05


def test_a_unit(android, capture):
    update, frame = capture()
    *_, found = android([command("open", 36, **WIDE), command("unit", (1.1, 0.9), **WIDE), update])
    assert angle_deg(found["rgb"], estimate_illuminant(frame, in_python(WIDE).for_unit(1.1, 0.9))) < 0.02


def test_what_cannot_work_names_its_cause(android, capture):
    unbinned = capture(rawBinningFactorUsed=1, pixelMode=MAXIMUM_RESOLUTION)[0]
    wrong = [
        ([command("open", 36, **SENSOR)], "colour matrices"),
        ([command("open", 36, **WIDE | {"colorTransform1": rationals(np.eye(3))})], "placeholder"),
        ([command("open", 36, **WIDE | {"colorTransform2": [1, 0] * 9})], "no sensor's"),
        ([command("unit", (0.5, 1), **WIDE)], "ratios"),
        ([command("open", 36, **WIDE | {"blackLevelPattern": None}), capture()[0]], "blackLevelPattern=null"),
        ([command("open", 36, **WIDE | {"colorFilterArrangement": 5}), capture()[0]], "arrangement=5"),
        ([command("open", 36, **WIDE), unbinned], "binningFactor=null"),
        ([command("open", 36, **WIDE, binningFactor=(2, 1)), unbinned], "square"),
    ]
    answers = android([command("open", 36, **WIDE), *(each for commands, _ in wrong for each in commands)])
    errors = [answer["error"] for answer in answers if answer]
    for (_, cause), error in zip(wrong, errors, strict=True):
        assert cause in error, json.dumps(errors)


def test_the_guides_example_compiles(any_camera_bundle, tmp_path):
    here = Path(__file__).parent
    example = re.search(r"^```java\n(.*?)^```", (here / "../../docs/integration.md").read_text("utf-8"), re.M | re.S)[1]
    imports = "import android.hardware.camera2.*; import android.media.Image; import ccsdk.*;"
    (tmp_path / "Example.java").write_text(f"{imports} class Example {{ {example} }}")
    sources = [*any_camera_bundle.glob("android/**/*.java"), *here.glob("android_stand_ins/**/*.java")]
    run(tool("javac"), "-d", tmp_path, tmp_path / "Example.java", *sources)
    assert (tmp_path / "Example.class").exists()
