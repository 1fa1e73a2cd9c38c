"""Cameras that are made, changed and mixed at run time in C, against Python; and bundles that share a program."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from cc_sdk import Camera, CCError, Estimator, Frame
from cc_sdk.cameras import builtin_names
from cc_sdk.color import angle_deg
from tests.cameras.sensors import EXAMPLES, NIKON_A, NIKON_D65
from tests.cameras.test_other_tools import PINEPHONE
from tests.cameras.test_phones import PHONES
from tests.frames.scenes import LIGHT, codes, mosaic_of, scene
from tests.targets.library import ARGUMENT, CAMERA, NO_CAMERA, shaded_camera
from tests.targets.tools import SANITIZERS, STRICT_C99, export, run, tool

CALIBRATION, MATRIX, MATRIX_ORDER = -16, -17, -18
NIKON = {2856: NIKON_A, 6504: NIKON_D65}
PHONE_PAIRS = [dict(zip((2856, 6504), np.reshape(pair, (2, 3, 3)), strict=True)) for pair in PHONES.values()]


def make(matrices, slot=0):
    return ["m", slot, len(matrices), *(n for kelvin, matrix in matrices.items() for n in (kelvin, *np.ravel(matrix)))]


def two_matrices(camera):
    return {kelvin: camera.color_matrices.at(kelvin) for kelvin in (2856, 6504)}


def frame_under(light):
    return Frame.from_bayer(mosaic_of(codes(0.5 * scene() / LIGHT * light), "RGGB").astype("<u2"), "RGGB", 64, 1023)


@pytest.fixture(scope="module")
def device(any_camera_bundle, tmp_path_factory):
    """Takes commands and frames. Returns a row for each: status, light, kelvin, Duv and the matrix to sRGB."""
    folder = tmp_path_factory.mktemp("cameras")
    shaded_camera().save(folder / "camera.json")
    assert "&cc_camera_wide_angle" in export("--camera", folder / "camera.json", "-o", folder / "wide-angle.h").output
    sources = [*any_camera_bundle.glob("src/*.c"), Path(__file__).with_name("camera_driver.c")]
    run(tool("gcc"), *STRICT_C99, *SANITIZERS, f"-I{any_camera_bundle}/include", "-I.", *sources, "-lm", cwd=folder)

    def call(steps):
        lines = []
        for number, step in enumerate(steps):
            if isinstance(step, Frame):
                step.pixels.tofile(folder / f"frame{number}")
            lines.append(f"f 0 {number}" if isinstance(step, Frame) else " ".join(map(str, step)))
        printed = run(folder / "a.out", input="\n".join(lines), cwd=folder)
        return np.array([line.split() for line in printed.splitlines()], float)

    return call


def assert_same(row, estimate):
    assert row[0] == (estimate.fallback is not None)
    assert angle_deg(row[1:4], estimate) < 0.02
    assert 1e6 / row[4] == pytest.approx(1e6 / estimate.cct_kelvin, abs=0.3)
    assert row[5] == pytest.approx(estimate.duv, abs=1e-4)
    np.testing.assert_allclose(row[6:], estimate.camera.camera_to_srgb(estimate.rgb).ravel(), atol=0.01)


def assert_made_as_in_python(device, matrices):
    camera = Camera.from_color_matrices(matrices)
    warm, cool = (frame_under(camera.white_at(kelvin)) for kelvin in (3000, 6000))
    rows = device([make(matrices), warm, ("e", 0), cool, ("e", 0), ("c", 0), frame_under(0), ("e", 0)])
    estimator = Estimator(camera=camera)
    assert_same(rows[2], estimator(warm))
    assert_same(rows[4], estimator(cool))
    assert_same(rows[5], Estimator(camera=camera, mode="tungsten", warmth=0.3, duv_range=(-0.002, 0.004))(cool))
    assert_same(rows[7], estimator(frame_under(0)))


@pytest.mark.parametrize(
    "matrices",
    [NIKON, {6504: 1e4 * NIKON_D65, 2856: NIKON_A}, {2856: NIKON_A}, {6504: PINEPHONE}, *PHONE_PAIRS[1:4]],
    ids=["two", "reversed and scaled", "tungsten", "pinephone", "whites only", "phone", "another phone"],
)
def test_a_camera_from_matrices_is_pythons(device, matrices):
    assert_made_as_in_python(device, matrices)


def test_every_published_calibration_is_pythons(device, real_data):
    for entry in json.loads((real_data / "calibration/dng_color_matrices.json").read_text()).values():
        assert_made_as_in_python(device, {2856: entry["color_matrix1"], 6504: entry["color_matrix2"]})
    for path in real_data.glob("calibration/libcamera/*/*.json"):
        if not path.stem.endswith(("mono", "noir")):
            assert_made_as_in_python(device, two_matrices(Camera.load(path)))


def test_c_refuses_what_python_refuses(device):
    rng, cases = np.random.default_rng(0), []
    pairs = [*PHONE_PAIRS, *(two_matrices(Camera.load(name)) for name in builtin_names()[::2])]
    for pair in pairs:
        slips = [np.transpose, np.linalg.inv, np.flipud, np.fliplr, lambda m: m + rng.normal(0, 0.12 * m.max(), (3, 3))]
        cases += [{kelvin: slip(matrix) for kelvin, matrix in pair.items()} for slip in slips]
        cases += [pair | {2856: pair[2856].T}, {6504: pair[6504].T}, {2856: pair[6504], 6504: pair[2856]}]
    statuses = device(list(map(make, cases)))[:, 0]
    for matrices, status in zip(cases, statuses, strict=True):
        if status:
            with pytest.raises(CCError):
                Camera.from_color_matrices(matrices)
        else:
            Camera.from_color_matrices(matrices)
    assert set(statuses) == {0, MATRIX, MATRIX_ORDER}


def test_a_wrong_call_gives_a_status_and_no_camera(device):
    impossible = [np.eye(3), np.zeros(9), np.ones(9), -NIKON_D65, np.nan * NIKON_D65, np.inf * NIKON_D65]
    wrong = [(make({6504: matrix}), MATRIX) for matrix in impossible] + [
        (make(NIKON | {2856: np.zeros(9)}), MATRIX),
        (make({6504: NIKON_D65.T}), MATRIX_ORDER),
        (make({17: NIKON_A, 21: NIKON_D65}), CALIBRATION),
        (make({"nan": NIKON_A}), CALIBRATION),
        (make({6504: NIKON_A, "6504.0": NIKON_D65}), CALIBRATION),
        (make({}), ARGUMENT),
        (("u", 0, 1.1, 1), NO_CAMERA),
        *(((letter, 0), NO_CAMERA) for letter in "de2sto"),
    ]
    rows = device(
        [frame_under(LIGHT), *(step for step, _ in wrong), make(NIKON), ("u", 0, 0.55, 1), ("u", 0, 1, "nan")]
    )
    assert rows[:, 0].tolist() == [0, *(status for _, status in wrong), 0, CALIBRATION, CALIBRATION]


def test_two_cameras_share_a_workspace_in_every_form_of_the_call(device):
    frame, cameras = frame_under(LIGHT), [NIKON, PHONE_PAIRS[2]]
    calls = [(letter, slot) for letter in "e2s" for slot in (0, 1)]
    rows = device([frame, *map(make, cameras, (0, 1)), *calls, ("o", 0)])
    expected = [Estimator(camera=Camera.from_color_matrices(each))(frame) for each in cameras]
    assert angle_deg(*expected) > 0.2
    for row, estimate in zip(rows[3:], [*expected * 3, expected[1].for_camera(expected[0].camera)], strict=True):
        assert_same(row, estimate)


def test_a_tensor_of_the_callers_does_not_inherit_the_last_frames_camera(device):
    first, second = frame_under(LIGHT), frame_under(LIGHT * [1.3, 1, 0.7])
    rows = device([make(NIKON), first, ("e", 0), second, ("n", 0), ("s", 0), first, ("n", 0)])
    assert rows[[2, 4, 5, 7], 0].tolist() == [0, NO_CAMERA, 0, 0]


def test_a_camera_from_a_header_and_a_unit_of_it(device):
    """Its shading tables go with it."""
    frame = frame_under(LIGHT)
    rows = device([frame, ("h", 0), ("e", 0), ("u", 0, 1.25, 0.8), ("e", 0)])
    assert_same(rows[2], Estimator(camera=shaded_camera())(frame))
    assert_same(rows[4], Estimator(camera=shaded_camera().for_unit(1.25, 0.8))(frame))


@pytest.mark.parametrize("letter", ["t", "l"], ids=["free", "locked"])
def test_the_tracker_carries_its_light_to_another_camera(device, letter):
    wide, tele = Camera.from_color_matrices(NIKON), Camera.from_color_matrices(PHONE_PAIRS[2])
    # The second lens has another view, in which the model sees another light.
    views = frame_under(wide.white_at(4000)), frame_under(tele.white_at(4500))
    rows = device([make(NIKON), make(PHONE_PAIRS[2], 1), views[0], *[("t", 0)] * 30, views[1], (letter, 1)])
    before, after = rows[-3, 1:4], rows[-1, 1:4]
    assert angle_deg(before, after) > 2
    assert angle_deg(wide.matrix_to(tele) @ before, after) < 0.05


def test_a_header_needs_a_usable_camera_and_a_name_of_its_own(tmp_path):
    for arguments, cause in (
        (["-o", tmp_path / "a.h"], "--camera"),
        (["--camera", CAMERA, "-o", "cc_camera.h"], "name"),
        (["--camera", CAMERA, "-o", tmp_path / "for-unit.h"], "name"),
    ):
        result = export(*arguments)
        assert result.exit_code != 0
        assert cause in result.output
    for folder, camera in (("a", CAMERA), ("b", EXAMPLES / "tuning.json")):
        (tmp_path / folder).mkdir()
        assert export("--camera", camera, "-o", tmp_path / folder / "main.h").exit_code == 0
    include = f"-I{Path(__file__).parents[2]}/export/include"

    def compiles(language, *folders):
        text = "".join(f'#include "{folder}/main.h"\n' for folder in folders)
        command = [tool("clang"), "-Wall", "-Wextra", "-Werror", include, "-fsyntax-only", f"-x{language}", "-"]
        return subprocess.run(command, input=text.encode(), cwd=tmp_path, capture_output=True).returncode == 0

    assert [compiles("c", "b", "b"), compiles("c++", "b"), compiles("c", "a", "b")] == [True, True, False]


PART = """
#include <stdio.h>
#include "cc_camera.h"
void NAME(void)
{
    static cc_workspace work;
    float light[3];
    for (int index = 0; index < CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3; index++)
        work.tensor[index] = (float)(index % 3 == 1 ? 8 : 4 + index % 5) / 10;
    if (cc_estimate_from_tensor(NULL, &work, light, NULL) == CC_OK)
        printf("%f %f %f\\n", light[0], light[1], light[2]);
}
"""


def test_bundles_in_one_program_keep_their_cameras_or_fail_to_link(tmp_path):
    bundles = {"sony": ["--camera", CAMERA], "nikon": ["--camera", "nikon_d810"], "other": []}
    for name, arguments in bundles.items():
        assert export(*arguments, "--bundle", tmp_path / name).exit_code == 0
        steps = (
            f"gcc -Iinclude -c src/*.c && ar rc ../{name}.a *.o && gcc -Iinclude -DNAME={name} -xc -c - -o ../{name}.o"
        )
        run("bash", "-c", steps, input=PART, cwd=tmp_path / name)

    def link(*names):
        main = "".join(f"void {name}(void);" for name in names) + f"int main(void) {{ {'();'.join(names)}(); }}"
        files = [f"{name}.{kind}" for kind in "oa" for name in names]
        command = ["gcc", "-xc", "-", "-xnone", *files, "-lm"]
        linked = subprocess.run(command, input=main, cwd=tmp_path, capture_output=True, text=True)
        return linked.stderr if linked.returncode else run(tmp_path / "a.out")

    assert link("sony", "nikon") == link("sony") + link("nikon") != 2 * link("sony")
    assert "need_the_same_model_and_release" in link("sony", "other")

    def complaints(*names):
        text = "".join(f'#include "{name}/include/cc_camera.h"\n' for name in names)
        command = ["gcc", "-fsyntax-only", "-xc", "-"]
        return subprocess.run(command, input=text, cwd=tmp_path, capture_output=True, text=True).stderr

    assert not complaints("sony", "sony")
    assert "another bundle's" in complaints("sony", "nikon")


def test_a_bundle_for_any_camera_has_the_same_library_and_passes_its_vectors(bundle, any_camera_bundle, tmp_path):
    for path in (*bundle.glob("src/*"), bundle / "npu/trunk.tflite"):
        assert path.read_bytes() == (any_camera_bundle / path.relative_to(bundle)).read_bytes()
    assert not list(any_camera_bundle.glob("model.*"))
    run(tool("cmake"), "-S", any_camera_bundle, "-B", tmp_path, "-DCMAKE_BUILD_TYPE=Debug")
    run("cmake", "--build", tmp_path)
    assert "ok     camera" in run(tmp_path / "cc_check_vectors", cwd=any_camera_bundle)
    frame = frame_under(LIGHT)
    frame.pixels.tofile(tmp_path / "frame")
    command = [tmp_path / "cc_estimate", tmp_path / "frame", "--size", "128x96", "--bits", "10", "--pattern", "RGGB"]
    command += ["--black-level", "64"]
    assert "no default camera" in subprocess.run(command, capture_output=True, text=True).stderr
    matrices = [word for k, m in NIKON.items() for word in ("--matrix", f"{k}:{','.join(map(str, m.ravel()))}")]
    light = np.array(run(*command, *matrices, "--unit", "1.1,0.9").split()[1:4], float)
    assert angle_deg(light, Estimator(camera=Camera.from_color_matrices(NIKON).for_unit(1.1, 0.9))(frame)) < 0.02
