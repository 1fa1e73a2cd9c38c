import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageOps

import cc_sdk
from cc_sdk.cli.main import main
from cc_sdk.pictures.orientation import stored_view
from tests.estimation.two_lights import photograph, raw_scene

PICTURE = photograph()[0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(PICTURE).save("room.png")
    np.save("raw.npy", raw_scene()[0])


def balance(line):
    return CliRunner().invoke(main, ["balance", *line.split()], catch_exceptions=False)


def written(line, name="out.png"):
    result = balance(f"{line} -o {name} --overwrite")
    assert result.exit_code == 0, result.output
    return np.asarray(ImageOps.exif_transpose(Image.open(name))).astype(int)


def test_it_writes_what_python_gives():
    lights = cc_sdk.estimate_light_map(PICTURE)
    assert np.array_equal(written("room.png --local"), cc_sdk.apply_von_kries(PICTURE, lights))
    assert np.array_equal(written("room.png --local --strength 0.5"), cc_sdk.render(PICTURE, lights.with_strength(0.5)))
    assert np.array_equal(written("room.png --local --strength 0"), written("room.png"))
    assert f"spread {lights.spread_deg:.1f} deg" in balance("room.png --local -o other.png").output


def test_linear_data():
    assert balance("raw.npy --camera nikon_d5200 --local --linear -o out.npy").exit_code == 0
    raw = np.load("raw.npy")
    assert np.load("out.npy") == pytest.approx(
        cc_sdk.apply_von_kries(raw, cc_sdk.estimate_light_map(raw, "nikon_d5200"))
    )


@pytest.mark.parametrize("source", ["room.png", "raw.npy --camera nikon_d5200"])
def test_side_by_side_shows_before_one_light_the_map_and_after(source):
    before, one, wall, after = np.split(written(f"{source} --local --side-by-side"), 4, axis=1)
    assert np.array_equal(np.hstack([before, one]), written(f"{source} --side-by-side"))
    assert np.array_equal(after, written(f"{source} --local"))
    warmth = wall[..., 0] - wall[..., 2]
    assert warmth[:, :40].mean() > warmth[:, -40:].mean() + 30


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_picture_that_is_stored_turned_comes_out_the_same(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    Image.fromarray(stored_view(PICTURE, orientation)).save("turned.png", exif=tags)
    assert np.abs(written("turned.png --local") - written("room.png --local")).max() <= 1


def test_each_page_gets_its_own_map():
    pages = [Image.fromarray(each) for each in (PICTURE, PICTURE[:, ::-1])]
    pages[0].save("pages.tif", save_all=True, append_images=pages[1:])
    assert balance("pages.tif --local -o out.tif").exit_code == 0
    with Image.open("out.tif") as result:
        result.seek(1)
        assert np.array_equal(result, cc_sdk.apply_von_kries(pages[1], cc_sdk.estimate_light_map(pages[1])))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("room.png --strength 0.5 -o out.png", "goes with --local"),
        ("room.png --local --strength 50 -o out.png", "from 0 to 1"),
        ("room.png --local --strength nan -o out.png", "from 0 to 1"),
        ("room.png --local -o out.dng", "one light"),
        ("raw.npy --camera nikon_d5200 --local --warmth 0.3 -o out.png", "--warmth is for one light"),
        ("raw.npy --camera nikon_d5200 --local --kelvin 3000 -o out.png", "--kelvin is for one light"),
        ("moving.webp --local -o out.webp", "animation"),
    ],
)
def test_what_does_not_go_with_a_map_is_refused(line, message, tmp_path):
    Image.fromarray(PICTURE).save("moving.webp", save_all=True, append_images=[Image.fromarray(PICTURE[::-1])])
    result = balance(line)
    assert result.exit_code
    assert message in result.output
    assert not list(tmp_path.glob("out.*"))
