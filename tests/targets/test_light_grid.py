"""The light map in C, against Python."""

import ctypes
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import zoom

from cc_sdk import Frame, apply_von_kries, estimate_light_map
from cc_sdk.color import angle_deg
from tests.estimation.two_lights import CAMERA, given_map, raw_scene
from tests.frames.scenes import LIGHT, codes, lens, scene
from tests.targets.library import ARGUMENT, BUFFER, SHADING, SOURCES, options_of
from tests.targets.tools import STRICT_C99, export, run, tool


class Shading(ctypes.Structure):
    _fields_ = (("gains", ctypes.c_void_p), *((name, ctypes.c_int) for name in ("rows", "columns", "channels")))


@pytest.fixture(scope="module")
def light_grid(tmp_path_factory):
    path = tmp_path_factory.mktemp("grid") / "grid.so"
    sources = SOURCES.glob("src/*.c")
    run(tool("gcc"), *STRICT_C99, "-shared", "-fPIC", f"-I{SOURCES}/include", *sources, "-lm", "-o", path)

    def call(lights, size, lens_gains=None, short_by=0):
        lights, illuminant, grid = np.ascontiguousarray(lights, np.float32), np.zeros(3, np.float32), Shading()
        shading = None if lens_gains is None else ctypes.byref(Shading(lens_gains.ctypes.data, *lens_gains.shape))
        gains = np.zeros((*size, 3 if lens_gains is None else lens_gains.shape[2]), np.float32)
        room = gains.ctypes, ctypes.c_size_t(gains.size - short_by)
        status = ctypes.CDLL(path).cc_light_grid(
            lights.ctypes, *lights.shape[:2], shading, *size, *room, illuminant.ctypes, ctypes.byref(grid)
        )
        assert (grid.rows, grid.columns, grid.channels) == ((0, 0, 0) if status else gains.shape)
        assert gains.any() == (status == 0)
        return status, illuminant, gains

    return call


@pytest.mark.parametrize("cells", [(48, 48), (1, 1), (5, 9)])
@pytest.mark.parametrize("size", [(97, 97), (13, 17), (2, 2), (32, 7)])
def test_the_grid_is_pythons(light_grid, cells, size):
    lights = replace(given_map(), rgb=np.random.default_rng(0).uniform(0.3, 1, (*cells, 3)))
    _, illuminant, grid = light_grid(lights, size)
    expected = lights.to_isp_grid(*size)
    assert angle_deg(illuminant, 1 / expected.gains) < 1e-3
    np.testing.assert_allclose(grid, expected.grid, rtol=1e-4)


@pytest.mark.parametrize("colors", [[0, 1, 2], [0, 1, 1, 2]])
def test_a_lens_is_multiplied_in(light_grid, colors):
    table = np.random.default_rng(0).uniform(1, 3, (5, 7, len(colors))).astype(np.float32)
    expected = given_map().to_isp_grid(13, 19).grid[..., colors] * zoom(table, (13 / 5, 19 / 7, 1), order=1)
    np.testing.assert_allclose(light_grid(given_map(), (13, 19), table)[2], expected, rtol=1e-4)


def test_bad_calls_write_nothing(light_grid):
    for value in (0, -1, np.nan, np.inf):
        assert light_grid([[[1, value, 1]]], (3, 3))[0] == ARGUMENT
    assert light_grid(given_map(), (1, 3))[0] == ARGUMENT
    assert light_grid(given_map(), (3, 3), short_by=1)[0] == BUFFER
    assert light_grid(given_map(), (3, 3), np.zeros((2, 2, 3), np.float32))[0] == SHADING


def test_the_library_applies_a_grid_as_python_applies_the_map(c, light_grid):
    frame, lights = Frame(codes(scene(480, 640)), None, 64, 1023, check_pixels=False), given_map(cells=(48, 48))
    gains = lens(5, 7).astype(np.float32)
    _, illuminant, grid = light_grid(lights, (97, 97), gains)
    # The driver's light is fixed, so this one's gains go into the table.
    options = c.saved("shading", grid * (LIGHT / illuminant * illuminant[1]))
    status, out = c.convert("von_kries", frame.pixels, (480, 1920), f"{options_of(frame)} --bits 16 {options}")
    assert status == 0
    np.testing.assert_allclose(out, apply_von_kries(frame, lights, shading=gains).ravel(), rtol=0.01, atol=2)


def test_a_bundle_makes_the_map(tmp_path):
    assert export("--model", "chromanet_map", "--camera", CAMERA.name, "--bundle", tmp_path / "awb").exit_code == 0
    program = """
        #include <stdio.h>
        #include "cc_camera.h"
        static cc_workspace work;
        static uint16_t pixels[144 * 192 * 3];
        static float light_map[CC_MAP_HEIGHT * CC_MAP_WIDTH * 3];
        int main(void)
        {
            const cc_frame frame = {pixels, sizeof pixels, 0, 192, 144, CC_RGB16, CC_RGGB, {256}, 16383};
            while (fread(pixels, sizeof pixels, 1, stdin)) {
                printf("%d", cc_estimate_light_map(&frame, &work, light_map));
                for (size_t index = 0; index < sizeof light_map / sizeof *light_map; index++)
                    printf(" %.7f", (double)light_map[index]);
                puts("");
            }
            return cc_estimate_light_map(&frame, &work, NULL) != CC_ERROR_ARGUMENT ||
                   balance_locally(&frame, NULL, pixels, sizeof pixels / sizeof *pixels) != CC_OK;
        }"""
    guide = (Path(__file__).parents[2] / "docs/integration.md").read_text("utf-8")
    example = guide.partition("### A light map")[2].split("```")[1].removeprefix("c")
    (tmp_path / "main.c").write_text(example + program + "\n")
    sources = tmp_path.glob("awb/src/*.c")
    run(tool("gcc"), *STRICT_C99, "-fsanitize=address", "-Iawb/include", *sources, "main.c", "-lm", cwd=tmp_path)
    frames = codes(np.array([raw_scene()[0], raw_scene()[0] * 0]), 256, 16383)
    frames.tofile(tmp_path / "frames")
    with (tmp_path / "frames").open() as file:
        rows = np.array([line.split() for line in run(tmp_path / "a.out", stdin=file).splitlines()], float)
    assert rows[:, 0].tolist() == [0, 1]
    for row, pixels in zip(rows, frames, strict=True):
        expected = estimate_light_map(pixels, CAMERA, black_level=256, white_level=16383)
        assert angle_deg(row[1:].reshape(expected.rgb.shape), expected).max() < 0.05
