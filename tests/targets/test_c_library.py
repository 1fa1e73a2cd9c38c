"""The C library against the Python package: under the sanitizers, and on aarch64."""

import graphlib
import re

import numpy as np
import pytest

from cc_sdk import Camera, Estimate, Frame, apply_von_kries, read_frame
from cc_sdk.frames.patterns import BAYER_PATTERNS
from tests.frames.scenes import LIGHT, codes, mosaic_of, packed, scene
from tests.targets.library import ABOVE_WHITE, ARGUMENT, BUFFER, CAMERA, FALLBACKS, LAYOUT, LEVELS, SOURCES, options_of
from tests.targets.tools import STRICT_C99, run, tool


def as_rgb_and_bayer(rgb, black=64, white=1023):
    return Frame(rgb, None, black, white), Frame.from_bayer(mosaic_of(rgb, "GRBG"), "GRBG", black, white)


def test_a_program_that_fills_every_field_in_order_builds_and_runs(tmp_path):
    program = """
        #include "cc_sdk.h"
        int main(void)
        {
            const uint16_t pixels[4] = {164, 264, 264, 214};
            const cc_frame frame = {pixels, sizeof pixels, 0, 2, 2, (cc_format)1, (cc_pattern)1, {64}, 1064};
            const cc_camera camera = {NULL, 0};
            float rgb[3];
            return camera.count || cc_thumbnail(&frame, rgb, 1, 1) != 0 || rgb[0] != 0.1f || rgb[2] != 0.15f;
        }"""
    (tmp_path / "main.c").write_text(program + "\n")
    # cc_camera has gained fields at its end.
    flags = [*STRICT_C99, "-Wno-missing-field-initializers", f"-I{SOURCES}/include"]
    run(tool("gcc"), *flags, *SOURCES.glob("src/*.c"), "main.c", "-lm", cwd=tmp_path)
    assert run(tmp_path / "a.out") == ""


def test_the_library_needs_only_libm_and_keeps_no_state(bundle, tmp_path):
    run(tool("gcc"), "-std=c99", "-fno-pie", "-c", f"-I{bundle}/include", *bundle.glob("src/*.c"), cwd=tmp_path)
    symbols = [line.split()[:2] for line in run(tool("nm"), "-P", *tmp_path.glob("*.o")).splitlines() if " " in line]
    needed = {name for name, kind in symbols if kind == "U" and not name.startswith(("cc_", "__stack_chk"))}
    libm = {
        "exp",
        "hypot",
        "atan2f",
        "log",
        "pow",
        "expf",
        "expm1",
        "floor",
        "fmax",
        "fmin",
        "ldexp",
        "logf",
        "sqrt",
        "sqrtf",
        "tanhf",
    }
    assert needed <= libm | {"memcpy", "memmove", "memset"}
    assert not [name for name, kind in symbols if kind in "BbDdC"]


@pytest.mark.parametrize("seed", range(12))
def test_thumbnails_of_any_layout_and_size(c, seed):
    rng = np.random.default_rng(seed)
    bits, is_packed, is_rgb = [(10, 1, 0), (12, 1, 0), (14, 0, 0), (8, 0, 0), (16, 0, 1), (8, 0, 1)][seed % 6]
    height, width = rng.integers(2, [700, 900] if seed % 4 else [40, 40])
    width = -(-width // 4) * 4 if is_packed else width
    black, white = 2 ** (bits - 4) + rng.integers(0, 4, 3 if is_rgb else 4) / 2, 2**bits - 1
    rgb = codes(
        scene(height, width, seed) * rng.uniform(1, 4) + rng.normal(0, 0.01, (height, width, 3)), black[0], white
    )
    rgb[: height // 4, : width // 4] = 0
    rgb, pattern = rgb.astype("u1" if bits == 8 else "<u2"), BAYER_PATTERNS[seed % 4]
    frame = (
        Frame(rgb, None, black, white) if is_rgb else Frame.from_bayer(mosaic_of(rgb, pattern), pattern, black, white)
    )
    rows = packed(frame.pixels, bits) if is_packed else frame.pixels.reshape(height, -1).view(np.uint8)
    # An odd stride misaligns 16-bit rows, and the last row has no padding.
    data = np.pad(rows, ((0, 0), (0, 7)), constant_values=255).tobytes()[:-7]
    layout = f"--bits {bits} --stride {rows.shape[1] + 7}" + " --packed" * is_packed
    c.assert_same_thumbnail(frame, [(48, 48), (64, 64), (12, 16)][seed % 3], data, layout)


def test_packed_bits_are_in_the_order_of_the_mipi_specification(c):
    options = "--packed --pattern RGGB --black-level 0"
    _, raw10 = c.convert("thumbnail", b"\x80\x80\x80\x80\xe4" * 2, (1, 2), f"{options} --size 4x2 --bits 10")
    _, raw12 = c.convert("thumbnail", b"\xab\x12\x3c" * 2, (1, 1), f"{options} --size 2x2 --bits 12")
    np.testing.assert_allclose(raw10 * 1023, [512, 512.5, 513, 514, 514.5, 515], atol=0.01)
    np.testing.assert_allclose(raw12 * 4095, [0xABC, (0xABC + 0x123) / 2, 0x123], atol=0.01)


# Four pixels, from GenICam's PFNC ("lsb packed") and GigE Vision, worked out by hand.
GENICAM_ROWS = {
    "BayerRG10p": ("AB 8E 04 3C 55", [0x2AB, 0x123, 0x3C0, 0x154]),
    "BayerRG12p": ("BC 3A 12 EF 6D 45", [0xABC, 0x123, 0xDEF, 0x456]),
    "BayerRG14p": ("BC EA 48 F4 DE 5B 11", [0x2ABC, 0x1123, 0x3DEF, 0x0456]),
    "BayerRG10Packed": ("AA 33 48 F0 10 55", [0x2AB, 0x123, 0x3C0, 0x155]),
    "BayerRG12Packed": ("AB 3C 12 DE 6F 45", [0xABC, 0x123, 0xDEF, 0x456]),
    "SRGGB12_CSI2P": ("AB 12 3C DE 45 6F", [0xABC, 0x123, 0xDEF, 0x456]),
}


@pytest.mark.parametrize("name", GENICAM_ROWS)
def test_named_formats_are_read_in_the_order_of_their_specification(c, name):
    row, values = GENICAM_ROWS[name]
    white = 2 ** int(re.search(r"\d+", name)[0]) - 1
    # Long enough for the loop that takes whole chunks, and for its remainder.
    mosaic, data = np.tile(np.array(values, "<u2"), (4, 35)), bytes.fromhex(row) * 4 * 35
    options = f"--size 140x4 --black-level 0 --white-level {white}"
    for action, size in (("thumbnail", (2, 70)), ("von_kries", (4, 140))):
        status, found = c.convert(action, data, size, f"{options} --pixel-format {name}")
        assert status == 0
        np.testing.assert_array_equal(found, c.convert(action, mosaic, size, f"{options} --pattern RGGB --bits 16")[1])


def test_the_librarys_files_have_no_cycle(tmp_path):
    run(tool("gcc"), "-c", f"-I{SOURCES}/include", *SOURCES.glob("src/*.c"), cwd=tmp_path)
    symbols = [line.split() for line in run(tool("nm"), "-APg", *tmp_path.glob("*.o")).splitlines()]
    homes = {name: file for file, name, kind, *_ in symbols if kind != "U"}
    order = graphlib.TopologicalSorter()
    for file, name, kind, *_ in symbols:
        if kind == "U" and name in homes:
            order.add(file, homes[name])
    assert len(list(order.static_order())) > 10


def test_a_full_scale_code_far_under_the_stated_white_is_the_clip_level(c):
    for frame in as_rgb_and_bayer(codes(8 * scene()), white=65535):
        assert not c.assert_same_thumbnail(frame).pixels.any(axis=-1).all()


def test_dim_zone_grids_are_told_from_noise_as_in_python(c):
    rng, fallbacks = np.random.default_rng(0), set()
    for top in (2, 4, 8, 16, 32):
        for light in (LIGHT, np.ones(3)):
            zones = np.rint(top * rng.random((12, 16, 1)) ** 3 * light).astype("<u2")
            fallbacks |= {
                c.assert_same_thumbnail(Frame(zones + b, None, b, w)).fallback for b, w in [(64, 1023), (0, 63)]
            }
    assert fallbacks == {None, FALLBACKS[3]}


def hard_frames():
    noise = np.random.default_rng(0).integers(-3, 4, (96, 128, 3))
    hot = np.minimum(codes(8 * scene()), 900)
    hot[10, 10] = hot[51, 70] = 1000
    yield "blown under the stated white", np.minimum(codes(8 * scene()), 900), 0
    yield "green alone clips early", np.minimum(codes(2.2 * scene()), 900), 0
    yield "hot pixels above the plateau", hot, 0
    yield "flat card", codes(np.full((96, 128, 3), 0.85 * LIGHT)), 0
    cards = codes(0.8 * scene())
    cards[32:64, 48:80], cards[:4, :8] = codes(0.9 * LIGHT), codes(np.array([0.1, 0.9, 0.6]))
    yield "two flat colours with one green", cards, 0
    yield "dim", codes(scene() / 30) + noise, 0
    yield "black", codes(0 * scene()), 1
    yield "white", codes(1 + scene()), 2
    yield "nearly white", codes(0.95 + 0 * scene()), 2
    yield "noise", 64 + noise, 3
    yield "no blue", codes(scene() * [1, 1, 0]), 4


@pytest.mark.parametrize(("rgb", "status"), [pytest.param(*case, id=name) for name, *case in hard_frames()])
def test_clipping_and_frames_with_no_signal(c, rgb, status):
    for frame in as_rgb_and_bayer(rgb.astype("<u2")):
        assert c.assert_same_thumbnail(frame).fallback == FALLBACKS[status]


def test_thumbnails_of_real_frames(c, real_data):
    frames = [read_frame(path) for path in sorted(real_data.glob("raw/dng/*.dng"))]
    for image in np.load(real_data / "thumbnails/gehler_shi/canon_5d.npz")["images"][::50]:
        frames.append(Frame(codes(image.astype(float), 128, 3600), None, 128, 4095))
    for frame in frames:
        c.assert_same_thumbnail(frame)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--size 16x17", BUFFER),
        ("--size 14x16", BUFFER),
        ("--stride 31", BUFFER),
        ("--stride 1000000000", BUFFER),
        ("--size 16x1", LAYOUT),
        ("--size 70000x70000", LAYOUT),
        ("--size 14x16 --packed --stride 32", LAYOUT),
        ("--white-level 64", LEVELS),
        ("--size 32x16 --bits 8 --white-level 4095", LEVELS),
        ("", ABOVE_WHITE),
    ],
)
def test_a_wrong_frame_is_refused_and_nothing_is_written(c, options, status):
    shifted_to_16_bits = np.full((16, 16), 500 << 6, "<u2")
    options = f"--size 16x16 --bits 10 --pattern RGGB --black-level 64 {options}"
    for action in ("thumbnail", "von_kries"):
        found, out = c.convert(action, shifted_to_16_bits, (32, 32), options)
        assert (found, set(out.tobytes())) == (status, {0x7F})


def test_fields_left_at_zero_are_errors(c):
    assert c.table("forgetful")[0].tolist() == [*[ARGUMENT] * 2, *[LAYOUT] * 2, LEVELS, *[ARGUMENT] * 2, 0, BUFFER]


@pytest.mark.parametrize(("action", "clip"), [("von_kries", 1023), ("in_place", 900)])
def test_von_kries_on_rgb(c, action, clip):
    frame = Frame(np.minimum(codes(8 * scene(50, 70), 60), clip), None, [64, 62, 66], 1023)
    status, out = c.convert(action, frame.pixels, (50, 70 * 3), f"{options_of(frame)} --bits 10")
    out, blown = out.reshape(50, 70, 3).astype(int), (frame.pixels == clip).all(axis=-1)
    assert status == 0
    assert np.abs(out - apply_von_kries(frame, LIGHT)).max() <= 1
    assert np.ptp(out[blown], axis=-1).max() == 0


@pytest.mark.parametrize("is_mosaic", [False, True])
def test_a_highlight_between_the_samples_comes_out_neutral(c, is_mosaic):
    rgb = codes(0.5 * scene(1500, 2000))
    rgb[702:706, 1002:1008] = 900
    frame = as_rgb_and_bayer(rgb)[is_mosaic]
    _, out = c.convert("von_kries", frame.pixels, (1500, frame.pixels[0].size), f"{options_of(frame)} --bits 10")
    assert set(out.reshape(frame.pixels.shape)[702:706, 1002:1008].flat) == {round((900 - 64) / 959 * 65535)}
    assert apply_von_kries(frame, LIGHT).max() == out.max()


@pytest.mark.parametrize(("pattern", "bits"), [("RGGB", 10), ("GRBG", 12), ("GBRG", 10), ("BGGR", 8)])
def test_von_kries_makes_a_grey_mosaic_flat(c, pattern, bits):
    black, white = np.array([[12, 14], [16, 18]]), 2**bits - 1
    mosaic = (mosaic_of(np.full((6, 52, 3), 150 * LIGHT), pattern) + np.tile(black, (3, 26))).astype(np.uint16)
    data, layout = (mosaic.astype(np.uint8), "") if bits == 8 else (packed(mosaic, bits), "--packed")
    options = f"{options_of(Frame.from_bayer(mosaic, pattern, black, white))} --bits {bits} {layout}"
    status, out = c.convert("von_kries", data, (6, 52), options)
    assert status == 0
    assert np.abs(out.astype(int) - round(150 / (white - 18) * 65535)).max() <= 1
    assert c.convert("von_kries", data, (5, 52), options)[0] == BUFFER


@pytest.mark.parametrize("black", [(0, 0, 0), (64, 62, 66), (0.25, 1024.5, 63.9)])
@pytest.mark.parametrize("white", [65535, 60001, 16383, 4200])
def test_von_kries_is_within_a_code_for_every_code_and_exact_at_both_ends(c, black, white):
    # The first rows show that the sensor reaches white.
    ramp = np.r_[np.full(64 * 256, white), np.minimum(np.arange(65536), white + 50)]
    pixels = np.repeat(ramp.reshape(-1, 256, 1), 3, axis=2).astype("<u2")
    options = f"{options_of(Frame(pixels, None, black, white))} --bits 16"
    status, out = c.convert("von_kries", pixels, (len(pixels), 256 * 3), options)
    exact = (pixels - np.array(black)) * (LIGHT.max() / LIGHT) * 65535 / (white - max(black))
    out = out.reshape(exact.shape)
    assert status == 0
    assert np.abs(out - np.rint(exact.clip(0, 65535))).max() <= 1
    assert (set(out[exact <= 0].tolist()), set(out[exact >= 65534.9].tolist())) == ({0}, {65535})


def test_gains_temperature_and_matrix(c):
    camera, rng = Camera.load(CAMERA), np.random.default_rng(0)
    lights = [camera.white_at(1e6 / mired) * rng.uniform(0.92, 1.08, 3) for mired in np.linspace(70, 500, 40)]
    lights += [[0.1, 1, 0.1], [1, 0.3, 1], [0.05, 0.2, 1], [1, 0.5, 0.001]]
    for light, row in zip(lights, c.table("colors", lights), strict=True):
        estimate = Estimate(light, "told", camera)
        np.testing.assert_allclose(row[:7], [0, *estimate.gains, *estimate.gains / estimate.gains.min()], rtol=1e-5)
        assert (row[7] == 0) == (estimate.cct_kelvin is None)
        if row[7]:
            assert 1e6 / row[7] == pytest.approx(1e6 / estimate.cct_kelvin, abs=0.2)
            assert row[8] == pytest.approx(estimate.duv, abs=1e-4)
            np.testing.assert_allclose(row[9:], camera.camera_to_srgb(light).ravel(), rtol=0.01, atol=0.005)


def test_what_is_no_colour_gives_no_gains(c):
    rows = c.table("colors", [[0, 0, 0], [1, 0, 1], [-1, 1, 1], ["nan", 1, 1], [1, "inf", 1]])
    assert (rows[:, 0] == ARGUMENT).all()
    assert not rows[:, 1:].any()


def test_fixed_point_rounds_and_clamps_instead_of_wrapping(c):
    cases = {(1.5, 8, 1023): 384, (1.999, 8, 1023): 512, (4.2, 8, 1023): 1023, (1e30, 16, 2**32 - 1): 2**32 - 1}
    cases |= {(0, 8, 1023): 1, (-2, 8, 1023): 1, ("nan", 10, 4095): 1024, ("inf", 10, 4095): 4095}
    assert c.table("fixed_points", cases).ravel().tolist() == list(cases.values())
