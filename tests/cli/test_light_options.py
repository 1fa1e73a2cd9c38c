"""--amount, --pick, --same and --like"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from click.testing import CliRunner
from PIL import Image, ImageOps
from skimage import data

from cc_sdk import estimate_illuminant, read_frame
from cc_sdk.cameras.sources.dng_tags import first_directory
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from tests.frames.dngs import LEVELS, NIKON, write
from tests.frames.scenes import LIGHT, codes, mosaic_of, scene

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"
PHOTOGRAPH = data.coffee()[::3, ::3]
BOX, PICK = np.s_[10:22, 30:50], "--pick 30,10,20,12"
INSIDE = np.s_[14:18, 36:44]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "sample.dng")
    Image.fromarray(PHOTOGRAPH).save("a.png")


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def pixels(path):
    return read_frame(path).pixels.astype(int)


def as_shot_neutral(path):
    with Path(path).open("rb") as file, first_directory(file) as tags:
        return tuple(tags.numbers("AsShotNeutral"))


def with_card(image, color):
    image = image.copy()
    image[BOX] = color
    return image


def raw_file(name, light=LIGHT, seed=0, **tags):
    rgb = with_card(scene(seed=seed) / LIGHT, 0.3) * light / max(light)
    return write(Path(name), mosaic_of(codes(rgb), "RGGB"), **LEVELS, **NIKON, **tags)


@pytest.mark.parametrize(
    "card", [(150, 110, 60), (60, 80, 130), (120, 170, 110), (215, 170, 210), (235, 215, 180), (50, 35, 20)]
)
def test_a_picked_grey_comes_out_grey_in_a_photograph(card):
    Image.fromarray(with_card(PHOTOGRAPH, card)).save("card.png")
    run(f"balance card.png {PICK} -o out.png")
    assert np.ptp(pixels("out.png")[BOX]) <= 2


@pytest.mark.parametrize("light", [(0.5, 1, 0.8), (1.4, 1, 0.1), (0.1, 1, 0.2), (1, 0.3, 1)])
def test_a_picked_grey_comes_out_grey_in_raw_and_undescribed_files(light):
    raw_file("card.dng", np.array(light))
    tifffile.imwrite(
        "card.tif", codes(with_card(scene() / LIGHT, 0.3) * light / max(light), 0, 65535), photometric="rgb"
    )
    run(f"balance card.dng card.tif {PICK} --format png --bit-depth 16 -o out")
    for path in Path("out").iterdir():
        assert np.ptp(pixels(path)[INSIDE]) <= 2 * 257


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["png", "dng"])
def test_a_box_is_in_the_upright_picture(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(with_card(np.zeros_like(PHOTOGRAPH[:96, :128]), 255)).save("marks.png", exif=exif)
    rows, columns = np.nonzero(np.asarray(ImageOps.exif_transpose(Image.open("marks.png")))[..., 0])
    pick = f"--pick {columns.min()},{rows.min()},{np.ptp(columns) + 1},{np.ptp(rows) + 1}"
    for name, code in (("plain", 1), ("turned", orientation)):
        exif[0x0112] = code
        Image.fromarray(with_card(PHOTOGRAPH[:96, :128], (90, 120, 150))).save(f"{name}.png", exif=exif)
        raw_file(f"{name}.dng", Orientation=code)
    lights = [
        json.loads(run(f"estimate {line} --json").stdout) for line in (f"plain.{kind} {PICK}", f"turned.{kind} {pick}")
    ]
    assert lights[0]["model"] == "picked"
    assert angle_deg(lights[0]["rgb"], lights[1]["rgb"]) < 1e-3


def test_one_pixel_of_a_mosaic_can_be_picked():
    raw_file("card.dng")
    assert angle_deg(json.loads(run("estimate card.dng --pick 35,15,1,1 --json").stdout)["rgb"], LIGHT) < 0.2


@pytest.mark.parametrize("kind", ["png", "tif"])
def test_the_overlap_of_a_panorama_comes_out_the_same(kind):
    Path("in").mkdir()
    for name, part in (("left", PHOTOGRAPH[:, :120]), ("right", PHOTOGRAPH[:, 80:])):
        if kind == "png":
            Image.fromarray(part).save(f"in/{name}.png")
        else:
            tifffile.imwrite(f"in/{name}.tif", part * np.uint16(257), photometric="rgb")
    for line, is_same in (("-o own", False), ("--same -j 2 -o same", True), (f"--like in/left.{kind} -o like", True)):
        run(f"balance in --model gray_world {line}")
        left, right = (pixels(f"{line.split()[-1]}/{name}.{kind}") for name in ("left", "right"))
        assert np.array_equal(left[:, 80:], right[:, :40]) == is_same


def test_dngs_share_a_light_to_which_a_black_one_adds_nothing():
    own = [estimate_illuminant(raw_file(f"{seed}.dng", seed=seed)).rgb for seed in (1, 2)]
    write(Path("3.dng"), np.full((96, 128), 64, np.uint16), **LEVELS, **NIKON)
    for name in "123":
        Path(name).mkdir()
        shutil.move(f"{name}.dng", f"{name}/shot.dng")
    run("balance 1 2 3 --same --format dng -o out")
    neutrals = [as_shot_neutral(path) for path in Path("out").iterdir()]
    assert len(neutrals) == 3
    assert len(set(neutrals)) == 1
    assert angle_deg(neutrals[0], own).sum() == pytest.approx(angle_deg(*own), abs=0.01)


def test_a_shared_light_leaves_a_dark_frame_dark():
    raw_file("lit.dng")
    write(Path("dark.dng"), np.random.default_rng(0).integers(62, 67, (96, 128), np.uint16), **LEVELS, **NIKON)
    run("balance dark.dng --like lit.dng -o dark.png")
    assert pixels("dark.png").mean() < 5


def test_like_takes_the_pick_of_its_own_file():
    raw_file("card.dng", np.array([0.9, 1, 0.3]))
    write(Path("wall.dng"), mosaic_of(codes(scene(16, 16)[..., 1:2] * (0.9, 1, 0.3)), "RGGB"), **LEVELS, **NIKON)
    assert "gains 1.111 1.000 3.3" in run(f"balance wall.dng --like card.dng {PICK} -o out.png").stdout.replace(
        "1.112", "1.111"
    )


def test_a_bad_file_does_not_stop_the_others():
    Path("bad.png").write_text("no picture")
    assert "Error: bad.png" in run("balance a.png bad.png --same -o out", 1).stderr
    assert Path("out/a.png").exists()


@pytest.mark.parametrize("local", ["", "--local"])
def test_an_amount_of_zero_keeps_every_pixel(local):
    tifffile.imwrite("b.tif", PHOTOGRAPH * np.uint16(250), photometric="rgb")
    run(f"balance a.png b.tif --amount 0 {local} -o out")
    for name in ("a.png", "b.tif"):
        np.testing.assert_array_equal(pixels(f"out/{name}"), pixels(name))


def test_an_amount_goes_into_a_dngs_copy():
    run("balance sample.dng --amount 0.5 -o half.dng")
    estimate, neutral = estimate_illuminant("sample.dng"), as_shot_neutral("half.dng")
    assert angle_deg(neutral, np.sqrt(estimate.rgb * estimate.camera.daylight_white)) < 0.01


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_undescribed_files_keep_their_depth_pages_and_look(dtype):
    pages = (np.stack([PHOTOGRAPH, PHOTOGRAPH[::-1]]) * (100.0, 80, 50)).astype(dtype)
    pages[:, *BOX] = 10000, 8000, 5000
    tifffile.imwrite("in.tif", pages, photometric="rgb")
    run(f"balance in.tif {PICK} -o out.tif")
    assert read_frame("out.tif").encoding is None
    with tifffile.TiffFile("out.tif") as file:
        balanced = np.stack([page.asarray() for page in file.pages])
    assert balanced.dtype == dtype
    np.testing.assert_allclose(balanced, pages * (0.8, 1, 1.6), atol=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.png sample.dng --same", "a.png has a finished photograph, and sample.dng has linear sensor data"),
        ("other.dng sample.dng --same", "raw files of one camera"),
        ("a.png --like sample.dng", "can share a light"),
        ("a.png --like black.png", "no light to share"),
        ("a.png --like missing.png", "missing.png"),
        ("a.png --like a.png --same", "does not go with --same"),
        ("sample.dng --like other.dng --kelvin 3000", "does not go with --like"),
        ("a.png --pick 190,0,20,20", "200 x 134"),
        ("a.png --pick 5,5,0,4", "at least one pixel"),
        ("a.png --pick 5,5", "X,Y,WIDTH,HEIGHT"),
        ("black.png --pick 0,0,4,4", "neither black nor blown"),
        ("white.png --pick 0,0,4,4", "neither black nor blown"),
        ("sample.dng --pick 0,0,4,4 --warmth 0.3", "does not go with --warmth"),
        ("a.png --same --local", "--same is for one light"),
        ("a.png --amount 50", "from 0 to 1"),
    ],
)
def test_refusals_write_nothing(line, message):
    raw_file("other.dng")
    for name in ("black", "white"):
        Image.new("RGB", (8, 8), name).save(f"{name}.png")
    assert message in run(f"balance {line} -o out", 1).stderr
    assert not list(Path().glob("out/*"))


def test_the_shot_to_go_by_is_never_overwritten():
    shutil.copy("a.png", "b.png")
    assert "must not overwrite an input" in run("balance a.png --like b.png -o b.png --overwrite", 1).stderr
