import json
import random

import numpy as np
import pytest

from cc_sdk import Camera, CCError
from cc_sdk.cameras import read_tuning
from cc_sdk.cameras.sources.spectra import simulate_chart
from cc_sdk.color import angle_deg, linear_to_srgb
from tests.cameras.sensors import EXAMPLES, NIKON_A, NIKON_D65, sensitivities, whites_apart_deg

WAVELENGTHS, CURVES = sensitivities()
TRUE = Camera.from_sensitivities(WAVELENGTHS, CURVES)
CHARTS = {light: simulate_chart(WAVELENGTHS, CURVES, light) for light in ("A", "TL84", "D65")}


def example(name):
    return json.loads((EXAMPLES / name).read_text())


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        (tmp_path / "file").write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return Camera.load(tmp_path / "file", **options)

    return load


def csv(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in np.column_stack(columns))])


@pytest.mark.parametrize("name", ["sensitivities.csv", "chart.csv", "android_its.json", "dumpsys.txt", "tuning.json"])
def test_every_route_describes_the_same_sensor(name):
    camera = Camera.load(EXAMPLES / name, camera_id="0")
    assert whites_apart_deg(camera, TRUE) < 0.9
    assert angle_deg(camera.daylight_white, TRUE.daylight_white) < 0.2
    assert Camera.from_dict(camera.to_dict()) == camera


def test_a_dump_with_two_cameras_needs_an_id(load):
    text = (EXAMPLES / "dumpsys.txt").read_text()
    for camera_id in (None, "7"):
        with pytest.raises(CCError, match="cameras 0, 1"):
            load(text, camera_id=camera_id)
    physical = text.replace(
        "== Camera HAL device device@1.1/internal/1 (v1.3) static information: ==", "Physical camera 4 characteristics:"
    )
    assert angle_deg(load(physical, camera_id=4).daylight_white, Camera.load("sony_imx135").daylight_white) < 0.1


def test_android_calibration_transforms_are_applied(load):
    its = example("android_its.json")
    plain = load({"cameraProperties": its})
    for number in "12":
        its[f"android.sensor.calibrationTransform{number}"][0] = {"numerator": 141, "denominator": 128}
    assert angle_deg(load(its).daylight_white, plain.daylight_white * [141 / 128, 1, 1]) < 0.001


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"info.colorFilterArrangement": 5}, "monochrome"),
        ({"colorTransform1": None, "colorTransform2": None}, "raw output"),
        ({"colorTransform1": [{"numerator": 1, "denominator": 0}] * 9}, "finite"),
        ({"referenceIlluminant1": 6500}, "EXIF code"),
    ],
)
def test_bad_android_characteristics(load, change, message):
    with pytest.raises(CCError, match=message):
        load(example("android_its.json") | {f"android.sensor.{key}": value for key, value in change.items()})


def test_dng_tags_as_exiftool_writes_them(load):
    tags = {"CalibrationIlluminant1": "Standard Light A", "CalibrationIlluminant2": "D65"}
    tags |= {f"ColorMatrix{n}": " ".join(map(str, m.ravel())) for n, m in ((1, NIKON_A), (2, NIKON_D65))}
    assert whites_apart_deg(load([tags]), Camera.from_color_matrices({2856: NIKON_A, 6504: NIKON_D65})) < 1e-6


def test_tuning_version_1_and_trailing_commas(load):
    version_1 = {name: block for entry in example("tuning.json")["algorithms"] for name, block in entry.items()}
    assert whites_apart_deg(load(json.dumps(version_1)[:-1] + ",\t}"), Camera.load(EXAMPLES / "tuning.json")) == 0


def test_a_tuning_files_greys_are_its_curve_over_its_sensitivities(load):
    document = example("tuning.json")
    awb = document["algorithms"][1]["rpi.awb"]
    awb["sensitivity_r"] = 1.05
    document["algorithms"].append({"rpi.nn.awb": {"enabled": False, "ct_curve": [3000, 1, 1, 6000, 1, 1]}})
    camera = load(document)
    for kelvin, red, blue in np.reshape(awb["ct_curve"], (-1, 3)):
        assert camera.temperature([red / 1.05, 1, blue])[0] == pytest.approx(kelvin, rel=0.002)


def test_tuning_data_blend_linearly_in_kelvin():
    tuning, document = read_tuning(EXAMPLES / "tuning.json")
    first, second = (entry["ccm"] for entry in document["algorithms"][2]["rpi.ccm"]["ccms"][:2])
    np.testing.assert_allclose(tuning.ccm_at(3200).ravel(), np.mean([first, second], axis=0))
    np.testing.assert_allclose(tuning.curve_at(1000)[[0, 2]], tuning.ct_curve[0, 1:])


@pytest.mark.parametrize(
    ("block", "change", "message"),
    [
        ("rpi.awb", {"bayes": 0}, "bayes is 0.*NoIR"),
        ("rpi.awb", {"ct_curve": None}, "lacks a curve of whites.*ct_curve.*chart"),
        ("rpi.ccm", {"enabled": False}, "lacks colour matrices"),
        ("rpi.awb", {"enabled": False}, "monochrome"),
        ("rpi.awb", {"ct_curve": [3000, 0.7, 0.4, 6000, 0.4]}, "triples"),
        ("rpi.awb", {"ct_curve": [6000, 0.4, 0.7, 3000, 0.7, 0.4]}, "rise"),
        ("rpi.awb", {"ct_curve": [3000, 1.4, 2.5, 6000, 2.5, 1.4]}, "daylight"),
        ("rpi.ccm", {"ccms": [{"ct": 4000, "ccm": [1, 0, 0, 0, 1, 0, 0, 0, 1]}]}, "identity"),
        ("rpi.ccm", {"ccms": [{"ct": 4000, "ccm": [1.6, -0.2, 0, -0.4, 1.6, -0.4, -0.2, -0.4, 1.4]}]}, "transposed"),
    ],
)
def test_bad_tuning_files(load, block, change, message):
    document = example("tuning.json")
    next(entry[block] for entry in document["algorithms"] if block in entry).update(change)
    with pytest.raises(CCError, match=message):
        load(document)


FINE = np.arange(380, 781)
SPECTRA = {
    "no header": csv("", WAVELENGTHS, CURVES),
    "another order and scale": csv("Blue,Green,Red,Wavelength (nm)", 4000 * CURVES[::-1, ::-1], WAVELENGTHS[::-1]),
    "micrometres": csv("lambda,R,G,B", WAVELENGTHS / 1000, CURVES),
    "two greens": csv("nm,R,Gr,Gb,B", WAVELENGTHS, CURVES[:, [0, 1, 1, 2]] * [1, 1.02, 0.98, 1]),
    "quantum efficiency": csv("nm,QE red,QE green,QE blue", WAVELENGTHS, CURVES / WAVELENGTHS[:, None]),
    "1 nm": csv("nm,r,g,b", FINE, *(np.interp(FINE, WAVELENGTHS, curve) for curve in CURVES.T)),
    "rawtoaces": {
        "spectral_data": {
            "index": {"main": ["B", "G", "R"]},
            "data": {"main": {f"{nm:.0f}": rgb[::-1].tolist() for nm, rgb in zip(WAVELENGTHS, CURVES, strict=True)}},
        }
    },
}


@pytest.mark.parametrize("form", SPECTRA)
def test_forms_of_sensitivities(load, form):
    assert whites_apart_deg(load(SPECTRA[form]), TRUE) < 0.02


@pytest.mark.parametrize(
    ("wavelengths", "curves", "message"),
    [
        (WAVELENGTHS[8:], CURVES[8:], "cover"),
        (WAVELENGTHS, CURVES[:, ::-1], "red, green, blue order"),
        (WAVELENGTHS, CURVES[:, [1, 1, 1]], "colour sensor"),
        (WAVELENGTHS, np.log10(CURVES + 1e-3), "logarithmic"),
        (WAVELENGTHS, CURVES + np.outer(WAVELENGTHS > 640, [0.5, 0, 0]), "infrared"),
        (WAVELENGTHS, CURVES[1:], "31 x 3"),
    ],
)
def test_bad_sensitivities(wavelengths, curves, message):
    with pytest.raises(CCError, match=message):
        Camera.from_sensitivities(wavelengths, curves)


def test_curves_scaled_one_by_one_are_named_and_one_grey_mends_them():
    camera = Camera.from_sensitivities(WAVELENGTHS, CURVES / CURVES.max(axis=0) * [0.99, 1, 0.995])
    assert "equal peaks" in Camera.from_dict(camera.to_dict()).problem
    mended = camera.trimmed([TRUE.daylight_white], ["D65"])
    assert mended.problem is None
    assert whites_apart_deg(mended, TRUE) < 0.1


@pytest.mark.parametrize(
    "spoil", [lambda p: 900 * p + 64, lambda p: np.minimum(p, 0.8)], ids=["black", "clipped white"]
)
def test_a_chart_may_have_its_black_level_or_a_clipped_white(spoil):
    spoiled = Camera.from_chart({light: spoil(patches) for light, patches in CHARTS.items()})
    assert whites_apart_deg(spoiled, Camera.from_chart(CHARTS)) < 0.001


def test_a_chart_table_is_sorted_by_patch_and_may_take_its_light_from_outside(load):
    order = np.random.default_rng(0).permutation(24)
    text = csv("patch,r,g,b", order + 1, CHARTS["TL84"][order])
    assert whites_apart_deg(load(text, light="tl84"), Camera.from_chart({"F11": CHARTS["TL84"]})) < 1e-6
    with pytest.raises(CCError, match="needs its light"):
        load(text)


@pytest.mark.parametrize(
    ("charts", "message"),
    [
        ({"D65": linear_to_srgb(CHARTS["D65"])}, "gamma"),
        ({"D65": CHARTS["D65"][::-1]}, "row by row"),
        ({"D65": CHARTS["D65"][[*range(13), 14, 13, *range(15, 24)]]}, "degrees from its colour"),
        ({"D65": CHARTS["D65"] / CHARTS["D65"][20]}, "before white balance"),
        ({"D65": CHARTS["A"]}, "stated lights"),
        ({"A": CHARTS["D65"], "D65": CHARTS["A"]}, "stated lights"),
        ({"D65": np.ones((24, 3))}, "greys"),
        ({"D65": np.zeros((24, 3))}, "greys"),
    ],
)
def test_bad_charts(charts, message):
    with pytest.raises(CCError, match=message):
        Camera.from_chart(charts)


def test_greys_under_known_lights_find_a_units_gains():
    unit = Camera.from_sensitivities(WAVELENGTHS, CURVES * [1.05, 1, 0.97])
    assert whites_apart_deg(TRUE, unit) > 1
    assert whites_apart_deg(TRUE.trimmed(EXAMPLES / "greys.csv"), unit) < 0.02


def test_a_grey_under_a_lamp_mends_large_errors_and_makes_no_small_ones():
    grey = CHARTS["TL84"][20]
    assert whites_apart_deg(TRUE.trimmed([grey], ["TL84"]), TRUE) < 0.3
    wrong = Camera.from_sensitivities(WAVELENGTHS, CURVES * [1.5, 1, 1.3])
    assert whites_apart_deg(wrong.trimmed([grey], ["TL84"]), TRUE) < 1.2


def test_greys_under_unknown_lights_find_the_tint_despite_a_stray_one():
    unit = Camera.from_sensitivities(WAVELENGTHS, CURVES * [1.08, 1, 1.08])
    greys = [*(unit.white_at(kelvin) for kelvin in (3000, 5200, 5600, 6500)), (0.3, 1, 0.3)]
    assert whites_apart_deg(TRUE.trimmed(greys), unit) < 0.15


@pytest.mark.parametrize(
    ("greys", "lights", "message"),
    [
        ([[1, 1, 1]], None, "raw RGB"),
        ([[0, 1, 1]], None, "above zero"),
        ([[0.4, 1, 0.6]], "D65", "one entry"),
        ([[0.4, 1, 0.6], [0.7, 1, 0.3]], ["A", "D65"], "agree"),
        ([[1, 1, 1]], ["D65"], "daylight"),
    ],
)
def test_bad_greys(greys, lights, message):
    with pytest.raises(CCError, match=message):
        TRUE.trimmed(greys, lights)


def places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value[:2]):
        yield value, key
        if isinstance(child, dict | list):
            yield from places(child)


@pytest.mark.parametrize("name", ["android_its.json", "tuning.json", "profile", "rawtoaces"])
def test_a_wrong_value_anywhere_gives_a_camera_or_a_clear_error(load, name):
    made = {
        "profile": Camera.from_chart(CHARTS).trimmed(EXAMPLES / "greys.csv").to_dict(),
        "rawtoaces": SPECTRA["rawtoaces"],
    }
    text, rng = json.dumps(made[name] if name in made else example(name)), random.Random(0)
    for _ in range(60):
        document = json.loads(text)
        holder, key = rng.choice(list(places(document)))
        holder[key] = rng.choice([None, 0, -1, 1e30, "x", [], {}, [[]], True])
        try:
            camera = load(document)
            residual = camera.residual_deg()
        except CCError:
            continue
        assert np.isfinite([*residual, *camera.camera_to_reference.ravel()]).all()


def test_a_title_in_brackets_does_not_make_a_table_json(tmp_path):
    (tmp_path / "a.csv").write_text("[Data]\n" + (EXAMPLES / "sensitivities.csv").read_text())
    assert whites_apart_deg(Camera.load(tmp_path / "a.csv"), TRUE) < 1e-6
