"""Named pixel formats, against bytes that are written out from their specifications, and against OpenCV."""

import cv2
import numpy as np
import pytest

from cc_sdk import (
    CCError,
    Estimator,
    Frame,
    apply_von_kries,
    estimate_illuminant,
    estimate_light_map,
    make_thumbnail,
    read_frame,
    render,
)
from cc_sdk.color import angle_deg, linear_to_srgb
from cc_sdk.frames.buffers.pixel_formats import PIXEL_FORMATS
from tests.frames.scenes import LIGHT, codes, mosaic_of, packed, scene

# GenICam's PFNC ("lsb packed"), GigE Vision ("Packed"), and V4L2's pixfmt-srggb10p, 12p and 14p.
FOUR_PIXELS = {
    "BayerRG8": ("01 02 FE FF", [1, 2, 254, 255]),
    "BayerRG12": ("BC 0A 23 01 EF 0D 56 04", [0xABC, 0x123, 0xDEF, 0x456]),
    "SRGGB10": ("AB 02 23 01 C0 03 54 01", [0x2AB, 0x123, 0x3C0, 0x154]),
    "BayerRG10p": ("AB 8E 04 3C 55", [0x2AB, 0x123, 0x3C0, 0x154]),
    "BayerRG12p": ("BC 3A 12 EF 6D 45", [0xABC, 0x123, 0xDEF, 0x456]),
    "BayerRG14p": ("BC EA 48 F4 DE 5B 11", [0x2ABC, 0x1123, 0x3DEF, 0x0456]),
    "BayerRG10Packed": ("AA 33 48 F0 10 55", [0x2AB, 0x123, 0x3C0, 0x155]),
    "BayerRG12Packed": ("AB 3C 12 DE 6F 45", [0xABC, 0x123, 0xDEF, 0x456]),
    "SRGGB10_CSI2P": ("80 80 80 80 E4", [512, 513, 514, 515]),
    "SRGGB12_CSI2P": ("AB 12 3C DE 45 6F", [0xABC, 0x123, 0xDEF, 0x456]),
    "SRGGB14_CSI2P": ("AA 44 F7 11 FC F8 5A", [0x2ABC, 0x1123, 0x3DEF, 0x0456]),
}
OPENCV_YUV = {
    "NV12": cv2.COLOR_YUV2RGB_NV12,
    "NV21": cv2.COLOR_YUV2RGB_NV21,
    "YUV420": cv2.COLOR_YUV2RGB_I420,
    "YVU420": cv2.COLOR_YUV2RGB_YV12,
    "YUYV": cv2.COLOR_YUV2RGB_YUYV,
    "YVYU": cv2.COLOR_YUV2RGB_YVYU,
    "UYVY": cv2.COLOR_YUV2RGB_UYVY,
}


def bit_stream(mosaic, bits):
    planes = (mosaic[..., None] >> np.arange(bits)) & 1
    return np.packbits(planes.reshape(len(mosaic), -1).astype(np.uint8), axis=1, bitorder="little")


def yuv_of(rgb, name):
    """By OpenCV, in the shape in which it takes that format back."""
    height, width = rgb.shape[:2]
    if name not in ("NV12", "NV21"):
        return cv2.cvtColor(
            rgb, getattr(cv2, f"COLOR_RGB2YUV_{ {'YUV420': 'I420', 'YVU420': 'YV12'}.get(name, name) }")
        )
    planar = yuv_of(rgb, "YUV420" if name == "NV12" else "YVU420")
    return np.vstack([planar[:height], planar[height:].reshape(2, -1).T.reshape(-1, width)])


def photograph(cast=(1, 1, 1), size=(96, 128)):
    return np.rint(255 * linear_to_srgb(1.4 * scene(*size) / LIGHT * cast)).astype(np.uint8)


@pytest.mark.parametrize("name", FOUR_PIXELS)
def test_bytes_are_read_as_their_specification_says(name):
    row, values = bytes.fromhex(FOUR_PIXELS[name][0]) * 3, FOUR_PIXELS[name][1] * 3
    frame = Frame.from_buffer((row + b"\xff\xff") * 2, 12, 2, name, len(row) + 2)
    assert frame.pixels[:, :].tolist() == [values] * 2
    assert frame.pixels[1:, 1::3].tolist() == [values[1::3]]
    assert frame.white_level == 2 ** int("".join(filter(str.isdigit, name.partition("_")[0]))) - 1


@pytest.mark.parametrize(
    ("name", "pattern"), [("BayerGR8", "GRBG"), ("bayergb8", "GBRG"), (" BayerBG8", "BGGR"), ("SGBRG8", "GBRG")]
)
def test_the_name_gives_the_pattern(name, pattern):
    assert Frame.from_buffer(bytes(16), 4, 4, name).pattern == pattern


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("size", [(96, 128), (400, 1100)])
def test_a_packed_frame_gives_the_results_of_its_plain_mosaic(bits, size):
    mosaic = mosaic_of(codes(scene(*size), 64, 2**bits - 1), "BGGR")
    plain = Frame.from_bayer(mosaic, "BGGR", 64, 2**bits - 1)
    frame = Frame.from_buffer(bit_stream(mosaic, bits), *size[::-1], f"BayerBG{bits}p", black_level=64)
    np.testing.assert_array_equal(make_thumbnail(frame, (48, 48)).pixels, make_thumbnail(plain, (48, 48)).pixels)
    np.testing.assert_array_equal(apply_von_kries(frame, LIGHT), apply_von_kries(plain, LIGHT))


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_another_packing_of_the_same_size_is_refused_and_named(bits):
    noisy = scene() + np.random.default_rng(0).normal(0, 0.003, (96, 128, 3))
    mosaic = mosaic_of(codes(noisy, 64, 2**bits - 1), "BGGR")
    buffers = {f"BayerBG{bits}p": bit_stream(mosaic, bits), f"SBGGR{bits}_CSI2P": packed(mosaic, bits)}
    for (right, data), wrong in zip(buffers.items(), reversed(buffers), strict=True):
        assert (
            angle_deg(estimate_illuminant(Frame.from_buffer(data, 128, 96, right, None, 64), model="gray_world"), LIGHT)
            < 3
        )
        with pytest.raises(CCError, match=f"read as {right}"):
            estimate_illuminant(Frame.from_buffer(data, 128, 96, wrong, black_level=64))


@pytest.mark.parametrize("name", OPENCV_YUV)
def test_yuv_is_read_as_opencv_reads_it(name):
    data = yuv_of(photograph((1.2, 1, 0.6)), name)
    frame, expected = Frame.from_buffer(data.tobytes(), 128, 96, name), cv2.cvtColor(data, OPENCV_YUV[name])
    for index in (np.s_[:, :], np.s_[3:50:5, 1::6], np.s_[2::4, 7:9]):
        np.testing.assert_allclose(frame.pixels[index], expected[index], atol=1)
    np.testing.assert_allclose(render(frame, LIGHT), render(expected, LIGHT), atol=4)
    assert angle_deg(*map(Estimator("gray_world"), (frame, expected))) < 0.1


@pytest.mark.parametrize(
    ("matrix", "full_range", "red"),
    [("bt601", False, (81, 90, 240)), ("BT.709", False, (63, 102, 240)), ("bt601", True, (76, 85, 255))],
)
def test_the_standards_codes_for_red(matrix, full_range, red):
    luma, u, v = red
    frame = Frame.from_buffer(bytes([luma, u, luma, v]), 2, 1, "YUYV", yuv_matrix=matrix, full_range=full_range)
    np.testing.assert_allclose(frame.pixels[:, :], [[(255, 0, 0)] * 2], atol=1.5)


@pytest.mark.parametrize("name", OPENCV_YUV)
@pytest.mark.parametrize("cast", [(1.4, 1, 0.45), (0.6, 1, 1.5), (0.8, 1, 0.8)])
def test_a_yuv_correction_agrees_with_the_rgb_one_and_keeps_whites_white(name, cast):
    picture = photograph(cast, (192, 256))
    picture[100:120, 100:140] = 255
    data = yuv_of(picture, name)
    corrected = apply_von_kries(Frame.from_buffer(data, 256, 192, name), cast)
    assert (corrected.shape, corrected.dtype) == (data.shape, np.uint8)
    found, before = (cv2.cvtColor(each, OPENCV_YUV[name]) for each in (corrected, data))
    difference = np.abs(found.astype(int) - apply_von_kries(before, cast))
    assert difference.mean() < 1
    assert np.percentile(difference, 99) <= 4
    assert found[100:120, 100:140].min() >= 254


@pytest.mark.parametrize("name", ["NV12", "YUV420", "YUYV"])
def test_padding_stays_and_a_buffer_can_be_corrected_in_place(name):
    # The right-hand 32 pixels serve as padding.
    wide = yuv_of(photograph((1.3, 1, 0.6)), name)
    frame = Frame.from_buffer(data := wide.copy(), 96, 96, name)
    copy = apply_von_kries(frame, (1.3, 1, 0.6))
    np.testing.assert_array_equal(data, wide)
    assert apply_von_kries(frame, (1.3, 1, 0.6), out=data) is data
    np.testing.assert_array_equal(data, copy)
    whole = apply_von_kries(Frame.from_buffer(wide, 128, 96, name), (1.3, 1, 0.6))
    found, before, after = (cv2.cvtColor(each, OPENCV_YUV[name]) for each in (data, wide, whole))
    np.testing.assert_array_equal(found, np.hstack([after[:, :96], before[:, 96:]]))


def test_a_light_map_corrects_yuv_as_it_does_rgb():
    picture = np.hstack([photograph((1.4, 1, 0.5)), photograph((0.7, 1, 1.4))])
    frame = Frame.from_buffer(yuv_of(picture, "NV12"), 256, 96, "NV12")
    lights = estimate_light_map(frame)
    found = cv2.cvtColor(apply_von_kries(frame, lights), OPENCV_YUV["NV12"])
    assert np.abs(found.astype(int) - render(frame, lights)).mean() < 1


def test_no_amount_changes_no_byte():
    data = np.random.default_rng(0).integers(0, 256, (144, 128), np.uint8)
    np.testing.assert_array_equal(apply_von_kries(Frame.from_buffer(data, 128, 96, "NV12"), LIGHT, amount=0), data)


@pytest.mark.parametrize("name", ["BayerBG12p", "SRGGB16", "NV12"])
def test_a_dump_is_read_by_its_formats_name(name):
    layout, levels = PIXEL_FORMATS[name], {} if name == "NV12" else {"black_level": 64}
    data = np.random.default_rng(0).bytes(layout.row_bytes(8) * layout.stored_rows(4))
    frame = read_frame(data, size=(8, 4), pixel_format=name, **levels)
    np.testing.assert_array_equal(frame.pixels[:, :], Frame.from_buffer(data, 8, 4, name).pixels[:, :])
    with pytest.raises(CCError, match="leave"):
        read_frame(data, size=(8, 4), pixel_format=name, packed=True, **levels)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((48, 8, 4, "MJPEG"), {}, "pixel_format='MJPEG'"),
        ((32, 8, 4, "Mono8"), {}, "monochrome"),
        ((32, 8, 4, "RGGB_PISP_COMP1"), {}, "compressed"),
        ((47, 8, 4, "NV12"), {}, "47 bytes"),
        ((60, 8, 4, "NV12"), {}, "the stride is 10"),
        ((58, 8, 4, "YUV420"), {"stride_bytes": 10}, "58 bytes"),
        ((54, 8, 4, "YUV420"), {"stride_bytes": 9}, "even"),
        ((48, 7, 4, "NV12"), {}, "width=7"),
        ((48, 8, 3, "NV12"), {}, "height=3"),
        ((30, 6, 4, "BayerRG10p"), {}, "multiple of 4"),
        ((48, 8, 4, "NV12"), {"yuv_matrix": "rec"}, "yuv_matrix='rec'"),
        ((48, 8, 4, "NV12"), {"black_level": 16}, "finished photograph"),
        ((48, 8, 4, "NV12"), {"camera": "nikon_d810"}, "finished photograph"),
        ((32, 8, 4, "BayerRG8"), {"full_range": True}, "describe YUV"),
    ],
)
def test_a_wrong_layout_names_its_cause(arguments, options, cause):
    with pytest.raises(CCError, match=cause):
        Frame.from_buffer(bytes(arguments[0]), *arguments[1:], **options)


def test_a_yuv_frame_is_never_sensor_data_and_needs_an_output_of_its_own_size():
    frame = Frame.from_buffer(yuv_of(photograph(), "NV12"), 128, 96, "NV12")
    for wrong in (lambda: Estimator(camera="nikon_d810")(frame), lambda: Estimator()(frame, encoding="linear")):
        with pytest.raises(CCError, match="finished photograph"):
            wrong()
    with pytest.raises(CCError, match="18432 bytes"):
        apply_von_kries(frame, LIGHT, out=np.empty((96, 128, 3), np.uint8))


@pytest.mark.parametrize(
    ("shape", "dtype", "name", "stride", "cause"),
    [
        ((4, 8), np.uint16, "BayerRG12p", None, "already unpacked"),
        ((4, 8), np.uint16, "SRGGB10_CSI2P", None, "already unpacked"),
        ((4, 8), np.uint16, "BayerRG8", None, "already unpacked"),
        ((4, 8, 3), np.uint8, "YUYV", None, "or RGB"),
        ((4, 8, 3), np.uint8, "BayerRG12", None, "or RGB"),
        ((6, 12), np.uint8, "NV12", 8, "rows have 12 bytes"),
    ],
)
def test_an_array_in_another_layout_does_not_pass_for_padded_rows(shape, dtype, name, stride, cause):
    with pytest.raises(CCError, match=cause):
        Frame.from_buffer(np.zeros(shape, dtype), 8, 4, name, stride)


@pytest.mark.parametrize(
    ("shape", "dtype", "name"),
    [((4, 10), np.uint16, "SRGGB12"), ((4, 10, 2), np.uint8, "YUYV"), ((4, 5, 3), np.uint8, "BayerRG12p")],
)
def test_an_array_of_the_formats_own_elements_may_be_padded(shape, dtype, name):
    assert Frame.from_buffer(np.zeros(shape, dtype), 8, 4, name).shape == (4, 8)


@pytest.mark.parametrize("name", ["NV12", "YUV420"])
def test_chroma_is_not_read_from_the_rows_that_pad_the_luma(name):
    with pytest.raises(CCError, match="where the chroma starts"):
        Frame.from_buffer(bytes(1920 * 1088 * 3 // 2), 1920, 1080, name, 1920)
    assert Frame.from_buffer(bytes(8 * 4096), 160, 120, name, 160).shape == (120, 160)
