"""What each set holds once it is fetched."""

import csv
import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from cc_sdk.cli.main import main
from cc_sdk.datasets import catalogue, load_scenes
from tests.datasets.mirrors import INTEL_TAU, NUS, calibration_sources, png, scene, thumbnail_sources, zipped


@pytest.fixture
def fetch(mirrors):
    def run(sources, *names):
        for source, files in sources.items() if isinstance(sources, dict) else sources:
            mirrors.serve(source, files)
        result = CliRunner().invoke(main, ["data", "fetch", *names], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


def test_thumbnails_have_their_scenes_order_subsets_and_folds(fetch, data):
    sources = thumbnail_sources()
    values = np.random.default_rng(0).uniform(1e-3, 0.5, (64, 64, 3))
    sources[catalogue.PCC] |= scene("CC2018", "9_8D5U5532", values)
    output = fetch(sources, "gehler_shi", "INTEL-TAU", "thumbnails")

    assert all(words in output for words in ("CC BY-SA 4.0", "none stated", "Laakom", catalogue.DMCC.commit[:12]))
    assert "Left out: field scenes whose number" in output
    assert "it holds 16, and the published figures rest on 1,736" in output
    gehler_shi, nus, intel_tau = map(load_scenes, ("gehler_shi", "nus", "intel_tau"))
    assert list(gehler_shi.names) == ["9_8D5U5532", "10_8D5U5533", "87_IMG_0281", "100_IMG_0296"]
    assert list(gehler_shi.cameras) == ["canon_1ds", "canon_1ds", "canon_5d", "canon_5d"]
    assert list(gehler_shi.folds) == [1, 2, 2, 1]
    np.testing.assert_allclose(gehler_shi.illuminants, [[3 / 13, 12 / 13, 4 / 13]] * 4, rtol=1e-6)
    np.testing.assert_allclose(gehler_shi.images[0], values / values.max(), rtol=0.0025)
    assert not (np.frexp(gehler_shi.images[0].astype(float))[0] * 2**9 % 1).any()
    assert set(nus.cameras) == set(NUS) - {"nikon_d40"}
    assert list(nus.folds) == [3, 1] * 8
    canon = ["field3cam_001", "field_025", "field_031", "field_175", "field_1000", "lab_printouts_001"]
    assert list(intel_tau.names[:6]) == [f"C_5DSR_{name}" for name in canon]
    assert list(intel_tau.subsets[:6]) == [name.rpartition("_")[0] for name in canon]
    assert [name[16:] for name in intel_tau.names[12:]] == [name for name in canon if name != "field_025"]
    assert (data / "thumbnails/index.csv").read_text().splitlines()[:2] == [
        "dataset,camera,name,subset,fold",
        "nus,canon_1ds_mark3,Canon1DsMkIII_0001,,3",
    ]
    assert len(load_scenes(data / "thumbnails")) == 4 + 16 + 17
    assert [path.name for path in (data / ".fetching").iterdir()] == ["lock"]


def test_a_camera_with_no_scenes_gets_no_file_and_a_set_with_none_fails(fetch, mirrors):
    left_out = {}
    for folder, prefix in INTEL_TAU.values():
        left_out |= scene(folder, f"{prefix}_field_001")
    mirrors.serve(catalogue.DMCC, left_out)
    assert "hold nothing that belongs" in CliRunner().invoke(main, ["data", "fetch", "intel_tau"]).output
    folder = "data/shi_gehler/preprocessed/GehlerShi"
    frame = {f"{folder}/000001.png": png(np.ones((256, 384, 3), np.uint16)), f"{folder}/000001.txt": b"1 2 1"}
    fetch(
        {catalogue.DMCC: left_out | scene("TAU_N_D810", "N_D810_field_025"), catalogue.FFCC: frame},
        "intel_tau",
        "frames",
    )
    assert [list(load_scenes(name).cameras) for name in ("intel_tau", "frames")] == [["nikon_d810"], ["canon_1ds"]]


def test_real_thumbnails_come_back_bit_for_bit(real_data, fetch, data):
    rows = list(csv.DictReader((real_data / "thumbnails/index.csv").read_text().splitlines()))[::40]
    folders = {camera: facts[0] for camera, facts in (NUS | INTEL_TAU).items()}
    sources, expected = {catalogue.DMCC: {}, catalogue.PCC: {}, catalogue.FOLDS: {}}, {}
    for file in real_data.glob("thumbnails/*/*.npz"):
        with np.load(file) as stored:
            chosen = np.isin(stored["names"], [row["name"] for row in rows])
            own = expected[file.relative_to(real_data)] = {key: array[chosen] for key, array in stored.items()}
        for name, image, label in zip(own["names"], own["images"], own["illuminants"], strict=True):
            source = catalogue.DMCC if file.stem in folders else catalogue.PCC
            sources[source] |= scene(folders.get(file.stem, "CC2018"), name, image, label)
    for row in filter(lambda row: row["fold"], rows):
        is_nus = row["dataset"] == "nus"
        path = f"data/{'nus/splits/any' if is_nus else 'shi_gehler/splits'}/fold{row['fold']}.txt"
        line = f"{row['name'] if is_nus else row['name'].partition('_')[2]}.png\n"
        sources[catalogue.FOLDS][path] = sources[catalogue.FOLDS].get(path, b"") + line.encode()
    fetch(sources, "thumbnails")

    assert list(csv.DictReader((data / "thumbnails/index.csv").read_text().splitlines())) == rows
    for path, arrays in expected.items():
        with np.load(data / path) as built:
            np.testing.assert_array_equal(built["images"], arrays["images"], strict=True)
            np.testing.assert_array_equal(built["names"], arrays["names"])
            np.testing.assert_allclose(built["illuminants"], arrays["illuminants"], atol=1e-7, strict=True)


def test_frames_mask_the_charts_rim_and_turn_upright_pictures_left(fetch, data):
    wide, upright = (np.full((*shape, 3), (16384, 32768, 8192), np.uint16) for shape in ((256, 384), (384, 256)))
    wide[:2, :3] = 0
    wide[2, :2] = (32768, 32768, 8192)
    wide[2, 2] = 0
    upright[:2] = 0
    folder = "data/shi_gehler/preprocessed/GehlerShi"
    files = {f"{folder}/000086.png": png(wide), f"{folder}/000087.png": png(upright), f"{folder}Thumb/000001.png": b""}
    files |= {f"{folder}/0000{number}.txt": b"   3.0e-01\n   1.2e+00\n   4.0e-01\n" for number in (86, 87)}
    fetch({catalogue.FFCC: files}, "frames")

    scenes = load_scenes("frames")
    assert (list(scenes.names), list(scenes.cameras)) == (["000086", "000087"], ["canon_1ds", "canon_5d"])
    assert scenes.images[0][:2, :2].tolist() == [
        [[0, 0, 0], [0, 0, 0]],
        [[0.375, 0.5, 0.125], [0.25, 0.5, 0.125]],
    ]
    assert scenes.images[1].any(axis=(0, 2)).tolist() == [False] + [True] * 191
    np.testing.assert_allclose(scenes.illuminants[0], [3 / 13, 12 / 13, 4 / 13], rtol=1e-6)


def test_a_set_of_an_earlier_revision_opens_and_is_built_again_on_request(fetch, data):
    folder = "data/shi_gehler/preprocessed/GehlerShi"
    files = {f"{folder}/000001.png": png(np.ones((256, 384, 3), np.uint16)), f"{folder}/000001.txt": b"1 2 1"}
    fetch({catalogue.FFCC: files}, "frames")
    receipt = json.loads((path := data / "frames/gehler_shi/.fetched.json").read_text())
    del receipt["revision"]
    path.write_text(json.dumps(receipt))

    assert len(load_scenes("frames")) == 1
    assert "older" in CliRunner().invoke(main, ["data", "list"]).output
    assert "Wrote" in fetch({}, "frames")
    assert "Already" in fetch({}, "frames")


def test_without_scipy_a_matlab_file_names_the_extra(mirrors, monkeypatch):
    for source, files in calibration_sources().items():
        mirrors.serve(source, files)
    monkeypatch.setitem(sys.modules, "scipy.io", None)
    assert "pip install 'cc-sdk[datasets]'" in CliRunner().invoke(main, ["data", "fetch", "spectral"]).output


def test_mixed_light_is_zero_where_it_has_no_label(fetch, data):
    image, light = np.full((260, 452, 3), (100, 400, 200), np.uint16), np.full((260, 452, 3), (30, 120, 40), np.uint8)
    mask = np.ones((260, 452), np.uint8)
    light[:130], mask[:, :226], image[:130] = 0, 0, 60000
    lab = [f"{name}_b_r" for name in ("bmug", "bymug", "lion", "pmug", "ymug")]
    world = [
        "bike",
        "compressor",
        "detergents",
        "extinguisher",
        "leafs",
        "metal_glass",
        "orange",
        "printer_paper",
        "revistes",
        "smile",
    ]
    kinds = {"img": png(image), "groundtruth": png(light), "masks": png(mask)}
    files = {
        f"data/dataset_crf/{part}/{kind}/{name}.png": content
        for part, names in (
            ("lab", [*lab[:4], "bpmug_b_r"]),
            ("valid", [lab[4], "spdif_r_w"]),
            ("realworld", [*world, "cameras"]),
        )
        for name in names
        for kind, content in kinds.items()
    }
    fetch({catalogue.MIMO: files}, "mixed_light")

    with np.load(data / "mixed_light/mimo.npz") as built:
        assert list(built["names"]) == [f"lab_{name}" for name in lab] + [f"world_{name}" for name in world]
        for key, colour in (("images", (0.25, 1, 0.5)), ("lights", (3 / 13, 12 / 13, 4 / 13))):
            expected = np.zeros((15, 128, 192, 3), np.float16)
            expected[:, 64:, 96:] = colour
            np.testing.assert_allclose(built[key], expected, rtol=1e-3, strict=True)


def test_every_other_photograph_is_kept_with_its_credit(fetch, data):
    table = 'ImageId,OriginalLandingURL,License,Author,,\r\nc,u1,by,"Doe, J",,\r\nb,u2,by,B,,\r\na,u3,by,A,,\r\n'
    table = table.replace(",A,", r",\303\201d\303\241m O&#x27;Neil,")
    files = {f"dataset/images/{name}.png": png(np.full((9, 9, 3), (200, 100, 50), np.uint8)) for name in "abc"}
    fetch({catalogue.FLICKR: {**files, "dataset/images.csv": table.encode()}}, "photographs")

    assert sorted(path.name for path in data.glob("photographs/[!.]*")) == ["a.jpg", "c.jpg", "credits.csv"]
    credits = (data / "photographs/credits.csv").read_text("utf-8").splitlines()
    assert credits == ["name,author,source,licence", 'c,"Doe, J",u1,by', "a,Ádám O'Neil,u3,by"]
    with Image.open(data / "photographs/a.jpg") as picture:
        np.testing.assert_allclose(picture.getpixel((4, 4)), (200, 100, 50), atol=2)


def test_raspberry_pi_labels_come_from_the_file_names(fetch, data):
    zones = np.random.default_rng(0).integers(65536, size=(2, 32, 32, 3), dtype=np.uint16)
    archive = {
        "set/b,imx219,00001,2860,45,2900.png": png(zones[1]),
        "set/a,imx708_wide,00007,5292,744,5073.png": png(zones[0]),
        "__MACOSX/set/._a.png": b"",
    }
    earlier = {"a,imx219,00007,4431,1527,4408.png": png(zones[0, :12, :16])}
    archives = {"Datasets/dataset-pisp.zip": zipped(archive), "Datasets/dataset-vc4.zip": zipped(earlier)}
    fetch({catalogue.AWB_NN: archives | {"LICENSE": b"BSD"}}, "raspberry_pi")

    with np.load(data / "raspberry_pi/zones_vc4.npz") as vc4:
        assert (vc4["zones"].shape, vc4["true_kelvin"].tolist()) == ((1, 12, 16, 3), [4431])
    built = dict(np.load(data / "raspberry_pi/zones.npz"))
    np.testing.assert_array_equal(built.pop("zones"), zones, strict=True)
    assert {key: array.tolist() for key, array in built.items()} == {
        "sensor": ["imx708_wide", "imx219"],
        "true_kelvin": [5292, 2860],
        "lux": [744, 45],
        "camera_kelvin": [5073, 2900],
    }
    assert (data / "raspberry_pi/LICENSE").read_text() == "BSD"


def test_calibrations_and_spectra(fetch, data):
    fetch(calibration_sources(), "calibration", "spectral")

    assert len(list(data.glob("calibration/libcamera/*/*.json"))) == 10
    assert (data / "calibration/libcamera/vc4/imx219.json").read_bytes() == b'"vc4/imx219"\n'
    matrices = json.loads((data / "calibration/dng_color_matrices.json").read_text())
    nikon, canon = matrices["Nikon D810"], matrices["Canon EOS-1Ds"]
    assert (nikon["illuminant1"], nikon["color_matrix1"][0]) == (17, [0, 1, 2])
    assert (nikon["illuminant2"], nikon["color_matrix2"][0]) == (21, [10, 11, 12])
    assert (canon["color_matrix1"][0], canon["color_matrix2"][0]) == ([1, 2, 3], [2, 2, 3])
    for name in ("canon_eos_5dsr", "nikon_d810", "sony_imx135"):
        lines = (data / f"spectral/intel_tut/{name}.csv").read_text().splitlines()
        assert lines[::81] == ["wavelength_nm,r,g,b", "780,0.200000,0.850000,0.100000"]
    phones = [path.read_text() for path in data.glob("spectral/phones/*")]
    assert phones == ["wavelength_nm,r,g,b\n400.0,0.1,0.2,0.3\n"] * 8
    assert {path.name for path in data.glob("spectral/rawtoaces/*")} == {"LICENSE", "camera", "illuminant", "training"}
    reflectances = np.loadtxt(data / "spectral/sfu/reflectances.csv", delimiter=",")
    assert reflectances[:, ::100].tolist() == [[380, 780], [0.074541] * 2, [0, 0]]


def test_raw_files_come_unchanged_even_from_two_commits_of_one_repository(fetch, data):
    sources = [
        (catalogue.TINYDNG, {"colorchart.dng": b"a\nb\r\n"}),
        (catalogue.PI_DARK, {"image.dng": b"dark"}),
        (catalogue.PI_CHECKERBOARD, {"image.dng": b"checkerboard"}),
        (catalogue.IMAGEIO, {"Nikon_uncompressed.nef": b"scan"}),
        (catalogue.ROSE, {f"images/DSC_1339_768x512_{each}.raw": each.encode() for each in ("rggb", "bggr", "grbg")}),
        (catalogue.INFINITE_ISP, {"in_frames/normal/ColorCheckerRAW_1920x1080_12bit_BGGR.raw": b"chart"}),
        (catalogue.SIMPLECUBE, {"data/SimpleCube++/train/PNG/00_0007.png": b"cube"}),
    ]
    assert "Warning" not in fetch(sources, "raw")

    probe = json.loads((data / "raw/probe.json").read_text())
    expected = [b"a\nb\r\n", b"dark", b"checkerboard", b"scan", b"rggb", b"bggr", b"grbg", b"chart", b"cube"]
    assert [(data / "raw" / name).read_bytes() for name in probe] == expected
