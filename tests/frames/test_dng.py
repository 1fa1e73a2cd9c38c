import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from scipy.ndimage import map_coordinates

from cc_sdk import CCError, Frame, apply_von_kries, estimate_illuminant, read_frame, read_shading, render
from cc_sdk.color import angle_deg
from cc_sdk.correction.scaling import ScaledRows
from cc_sdk.frames import resolve
from cc_sdk.frames.patterns import bayer_cfa
from tests.frames.dngs import LEVELS, NIKON, gain_map, opcode, phone_maps, polynomial, write
from tests.frames.scenes import LIGHT, X_TRANS, codes, lens, mosaic_of, scene

SHAPE = (96, 128)
RGB = codes(scene())
MOSAIC = mosaic_of(RGB, "RGGB")
PATTERNS = ["RGGB", "GBRG", "BGGR_2X2", "".join("RGB"[color] for color in X_TRANS.flat), None]


def by_the_specification(shape, image_planes, gains, spacing, origin, box, planes, pitch):
    """One GainMap's factor for each stored value, which `image_planes` gives the plane of."""
    rows, columns, _ = np.indices(image_planes.shape)
    at = [((pixel + 0.5) / shape[axis] - origin[axis]) / spacing[axis] for axis, pixel in enumerate((rows, columns))]
    factors = map_coordinates(gains, [*at, image_planes], order=1, mode="nearest")
    inside = np.isin(rows, range(box[0], box[2], pitch[0])) & np.isin(columns, range(box[1], box[3], pitch[1]))
    return np.where(inside & np.isin(image_planes, range(planes[0], sum(planes))), factors, 1)


def random_map(rng, shape):
    start = rng.integers(0, rng.choice([2, 20]), 2)
    return {
        "gains": rng.uniform(1, 1.5, (*rng.choice([1, 2, 5, 30], 2), rng.choice([1, 3]))),
        "spacing": tuple(rng.uniform(0.03, 0.6, 2)),
        "origin": tuple(rng.uniform(-0.2, 0.3, 2)),
        "box": (*start, *(shape - rng.integers(0, rng.choice([1, 20]), 2))),
        "planes": (rng.choice([0, 0, 1]), rng.integers(1, 4)),
        "pitch": tuple(rng.choice([1, 2, 2, 3], 2)),
    }


def linear(path):
    """Each stored value after black and shading, with white at 1: once at every pixel, and once as sampled."""
    frame = resolve(path, check_pixels=False)
    field, samples, values = frame.shading_for(), frame.samples, np.empty(frame.pixels.shape, np.float32)
    gains = np.full(len(frame.site_colors), 1 / frame.span)
    ScaledRows(frame, gains, field, 1, values.dtype).write(slice(0, len(values)), values)
    sites = samples.sites * (1 if field is None else field.at_periods(samples.rows, samples.columns)) / frame.span
    if frame.cfa is None:
        return values, np.moveaxis(sites, 0, -1)
    period = len(frame.cfa)
    sampled = sites.reshape(period, period, *sites.shape[1:]).transpose(2, 0, 3, 1)
    return values[..., None], sampled.reshape(len(samples.rows) * period, -1, 1)


@pytest.mark.parametrize("seed", range(40))
def test_gain_maps_in_any_layout_follow_the_specification(tmp_path, seed):
    rng = np.random.default_rng(seed)
    pattern, active = PATTERNS[seed % 5], np.array([50, 61])
    margin, corner, size = rng.integers(0, 6, 2), rng.integers(0, 8, 2), active - rng.integers(8, 12, 2)
    stored = rng.integers(1500, 3000, (*(active + margin + 3), 1 if pattern else 3))
    lists = {
        number: [random_map(rng, active) for _ in range(rng.integers(2 if number == 1 else 4))] for number in (1, 2, 3)
    }
    path = write(
        tmp_path / "a.dng",
        stored.squeeze().astype(np.uint16),
        pattern,
        BlackLevel=1000,
        WhiteLevel=65535,
        ActiveArea=(*margin, *(margin + active)),
        DefaultCropOrigin=corner[::-1],
        DefaultCropSize=size[::-1],
        **{f"OpcodeList{number}": [gain_map(**each) for each in maps] for number, maps in lists.items()},
    )

    expected = stored.astype(float)
    for each in lists[1]:
        expected *= by_the_specification(stored.shape, np.indices(stored.shape)[2], **each)
    expected = (np.rint(expected)[margin[0] :, margin[1] :][: active[0], : active[1]] - 1000) / 64535
    planes = np.indices(expected.shape)[2]
    colors = mosaic_of(np.indices((*active, 3))[2], bayer_cfa(pattern))[..., None] if pattern else planes
    for number, image_planes in ((2, planes), (3, colors)):
        for each in lists[number]:
            expected *= by_the_specification(active, image_planes, **each)
    expected = expected[corner[0] :, corner[1] :][: size[0], : size[1]]

    whole, sampled = linear(path)
    np.testing.assert_allclose(whole, expected, rtol=2e-3)
    np.testing.assert_allclose(sampled, expected[: len(sampled), : sampled.shape[1]], rtol=2e-3)


@pytest.fixture
def phone(tmp_path):
    shaded = mosaic_of(codes(scene() / lens(), 256, 16383), "GRBG")
    maps = phone_maps(lens(13, 17), SHAPE, "GRBG")
    return write(tmp_path / "phone.dng", shaded, "GRBG", BlackLevel=256, WhiteLevel=16383, OpcodeList2=maps, **NIKON)


def test_a_phones_dng_needs_no_option(phone):
    frame = read_frame(phone)
    even = Frame.from_bayer(mosaic_of(codes(scene(), 256, 16383), "GRBG"), "GRBG", 256, 16383, frame.camera)
    assert len(frame.shading.grids) == 1
    assert angle_deg(estimate_illuminant(phone), estimate_illuminant(even)) < 0.25
    assert np.abs(render(phone, LIGHT).astype(int) - render(even, LIGHT)).mean() < 1


def test_stated_shading_replaces_a_dngs_own(phone):
    plain = apply_von_kries(Frame.from_bayer(read_frame(phone).pixels, "GRBG", 256, 16383), LIGHT)
    for shading in (False, np.ones((2, 2, 3))):
        np.testing.assert_array_equal(apply_von_kries(phone, LIGHT, shading=shading), plain)
        np.testing.assert_array_equal(apply_von_kries(read_frame(phone), LIGHT, shading=shading), plain)


def test_a_dngs_map_serves_frames_of_other_sizes_and_patterns(phone, tmp_path):
    wall = mosaic_of(0.5 * LIGHT / lens(192, 256), "BGGR")
    for shading in (read_shading(phone), read_frame(phone).shading):
        corrected = apply_von_kries(Frame.from_bayer(wall, "BGGR", 0, 1, shading=shading), LIGHT)
        np.testing.assert_allclose(corrected, 0.5, rtol=0.03)
    with pytest.raises(CCError, match="no GainMap"):
        read_shading(write(tmp_path / "a.dng", MOSAIC, **LEVELS))


def test_a_radial_vignette_is_undone(tmp_path):
    y, x = np.indices(SHAPE) + 0.5
    squared = ((x - 32) ** 2 + (y - 48) ** 2) / (96**2 + 48**2)
    wall = np.rint(30000 / (1 + 0.8 * squared + 0.3 * squared**2)).astype(np.uint16)
    vignette = opcode(3, struct.pack(">7d", 0.8, 0.3, 0, 0, 0, 0.25, 0.5))
    path = write(tmp_path / "a.dng", wall, BlackLevel=0, OpcodeList3=[vignette])
    np.testing.assert_allclose(linear(path)[0], 30000 / 65535, rtol=1e-3)


@pytest.mark.parametrize("number", [2, 3])
def test_polynomials_see_black_at_0_and_white_at_1(tmp_path, number):
    x = (RGB - 64) / 959
    curves = [
        polynomial([0.01, 0.5, 0, 0.4], planes=(0, 1)),
        polynomial([0, 2], planes=(2, 1), box=(3, 5, 96, 90), pitch=(2, 3)),
    ]
    expected = x.copy()
    expected[..., 0] = 0.01 + 0.5 * x[..., 0] + 0.4 * x[..., 0] ** 3
    expected[3::2, 5:90:3, 2] *= 2
    path = write(tmp_path / "a.dng", RGB, **LEVELS, **{f"OpcodeList{number}": curves})
    np.testing.assert_allclose(linear(path)[0], expected.clip(0, 1), atol=3e-5)
    if number == 3:
        path = write(tmp_path / "a.dng", MOSAIC, **LEVELS, OpcodeList3=curves)
        np.testing.assert_allclose(linear(path)[0][..., 0], mosaic_of(expected.clip(0, 1), "RGGB"), atol=3e-5)


def test_the_first_list_works_on_stored_values_before_the_table(tmp_path):
    tags = {"OpcodeList1": [polynomial([10, 0.5])], "LinearizationTable": np.arange(1024) * 3}
    frame = read_frame(write(tmp_path / "a.dng", 2 * MOSAIC, **tags))
    np.testing.assert_array_equal(frame.pixels, (MOSAIC + 10) * 3)


def test_opcodes_run_in_their_order(tmp_path):
    double, square = gain_map(np.full((1, 1, 1), 2)), polynomial([0, 0, 1])
    for opcodes, expected in (([double, square], 0.16), ([square, double], 0.08)):
        path = write(tmp_path / "a.dng", np.full((8, 8), 200, np.uint16), WhiteLevel=1000, OpcodeList2=opcodes)
        np.testing.assert_allclose(linear(path)[0], expected, rtol=1e-3)


def test_a_map_that_went_into_the_pixels_keeps_a_cameras_tables_off(tmp_path):
    path = write(tmp_path / "a.dng", MOSAIC, OpcodeList1=[gain_map(np.full((1, 1, 1), 2))])
    assert read_frame(path).shading is False
    np.testing.assert_array_equal(read_frame(path, shading=False).pixels, MOSAIC)


def test_a_lossy_dng_is_decoded_through_its_curves(tmp_path):
    stored = np.rint(255 * np.sqrt(scene())).astype(np.uint8)
    jpeg = imagecodecs.jpeg8_encode(stored, level=100, subsampling="444")
    storage = {"data": iter([jpeg]), "shape": stored.shape, "dtype": "u1", "compression": 34892, "rowsperstrip": 96}
    path = write(tmp_path / "a.dng", stored, storage=storage, OpcodeList2=[polynomial([0, 0, 1])])
    assert np.abs(linear(path)[0] - scene()).mean() < 0.002


@pytest.mark.parametrize(
    ("code", "name"), [(7, "MapTable"), (10, "DeltaPerRow"), (13, "ScalePerColumn"), (99, "number 99")]
)
@pytest.mark.parametrize("tag", ["OpcodeList1", "OpcodeList2", "OpcodeList3"])
def test_other_opcodes_that_change_colour_are_refused_unless_optional(tmp_path, code, name, tag):
    with pytest.raises(CCError, match=f"{name} of its {tag}"):
        read_frame(write(tmp_path / "a.dng", MOSAIC, **LEVELS, **{tag: [opcode(code)]}))
    harmless = [opcode(code, optional=True), opcode(1, bytes(68)), opcode(4, bytes(8))]
    np.testing.assert_array_equal(read_frame(write(tmp_path / "a.dng", MOSAIC, **{tag: harmless})).pixels, MOSAIC)


@pytest.mark.parametrize(
    "damaged",
    [
        gain_map(lens(3, 3))[:-4],
        gain_map(lens(3, 3))[:10],
        gain_map(lens(3, 3), spacing=(0, 1)),
        gain_map(lens(3, 3), pitch=(0, 1)),
        gain_map(lens(3, 3) * np.nan),
        polynomial([np.inf]),
        polynomial([1] * 12),
    ],
    ids=["short", "no header", "spacing", "pitch", "NaN", "infinite", "degree"],
)
def test_damaged_opcodes_are_refused(tmp_path, damaged):
    with pytest.raises(CCError, match=r"OpcodeList2 is damaged|Shading gains"):
        read_frame(write(tmp_path / "a.dng", MOSAIC, OpcodeList2=[damaged]))


def test_an_odd_default_crop_moves_the_pattern_and_its_black_levels(tmp_path):
    tags = {"BlackLevelRepeatDim": (2, 2), "BlackLevel": (1, 2, 3, 4), "DefaultCropSize": (100, 80)}
    frame = read_frame(write(tmp_path / "a.dng", MOSAIC, DefaultCropOrigin=(5, 2), **tags))
    assert (frame.pattern, frame.black_level.tolist()) == ("GRBG", [2, 1, 4, 3])
    np.testing.assert_array_equal(frame.pixels, MOSAIC[2:82, 5:105])


@pytest.mark.parametrize("size", [(0, 0), (500, 500)])
def test_a_default_crop_that_says_nothing_keeps_the_image(tmp_path, size):
    assert read_frame(write(tmp_path / "a.dng", MOSAIC, DefaultCropSize=size)).shape == SHAPE


@pytest.mark.parametrize("pixels", [MOSAIC, RGB, scene().astype(np.float16)], ids=["mosaic", "linear", "half"])
@pytest.mark.parametrize("factors", [(1, 1), (2, 2), (5, 3)])
@pytest.mark.parametrize("layout", [{"tile": (48, 48)}, {"rowsperstrip": 40}], ids=["tiles", "strips"])
def test_jpeg_xl_interleaved_or_not(tmp_path, pixels, factors, layout):
    stored = np.vstack([pixels[first :: factors[0]] for first in range(factors[0])])
    stored = np.hstack([stored[:, first :: factors[1]] for first in range(factors[1])])
    storage = {"compression": 52546, "compressionargs": {"lossless": True, "effort": 1}} | layout
    tags = {"RowInterleaveFactor": factors[0], "ColumnInterleaveFactor": factors[1]}
    np.testing.assert_array_equal(read_frame(write(tmp_path / "a.dng", stored, storage=storage, **tags)).pixels, pixels)


@pytest.mark.parametrize("stream_bits", [10, 16])
def test_jpeg_xl_with_ten_bits_and_a_table(tmp_path, stream_bits):
    tile = imagecodecs.jpegxl_encode(RGB, lossless=True, effort=1, bitspersample=stream_bits)
    storage = {"data": iter([tile]), "shape": RGB.shape, "dtype": "u2", "compression": 52546, "tile": SHAPE}
    path = write(tmp_path / "a.dng", RGB, storage=storage, LinearizationTable=np.arange(1024) * 64)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages.first.tags["BitsPerSample"].overwrite((10, 10, 10))
    np.testing.assert_array_equal(read_frame(path).pixels, RGB * 64)


def test_blocks_within_tiles_are_refused(tmp_path):
    with pytest.raises(CCError, match="SubTileBlockSize"):
        read_frame(write(tmp_path / "a.dng", MOSAIC, SubTileBlockSize=(2, 2)))


@pytest.mark.parametrize(("pixels", "tags"), [(MOSAIC, {}), (MOSAIC, {"BlackLevel": 0}), (RGB, {})])
def test_a_pedestal_that_the_tags_do_not_state_is_refused(tmp_path, pixels, tags):
    path = write(tmp_path / "a.dng", pixels, WhiteLevel=1023, **tags)
    with pytest.raises(CCError, match="black_level"):
        estimate_illuminant(path)
    expected = estimate_illuminant(write(tmp_path / "b.dng", pixels - 64, WhiteLevel=959, **tags))
    assert angle_deg(estimate_illuminant(path, black_level=64), expected) < 1e-3
    assert estimate_illuminant(read_frame(path), black_level=0).fallback is None


@pytest.mark.parametrize("far_corner", [(0, 0), (2**32 - 1, 2**32 - 1)])
def test_maps_for_the_whole_image_keep_to_their_own_sites(tmp_path, far_corner):
    maps = [
        gain_map(np.full((2, 2, 1), 2.0 + site), box=(*divmod(site, 2), *far_corner), planes=(0, 1), pitch=(2, 2))
        for site in range(4)
    ]
    file = write(tmp_path / "a.dng", mosaic_of(codes(scene()), "RGGB"), **LEVELS, OpcodeList2=maps)
    np.testing.assert_allclose(read_shading(file), np.broadcast_to([2, 3, 4, 5], (65, 65, 4)), rtol=1e-5)
