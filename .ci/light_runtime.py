"""All that a board does, and each request for more. It runs with only NumPy, OpenCV and LiteRT, in an empty folder."""

import sys
from pathlib import Path

import cv2
import numpy as np

import cc_sdk
from cc_sdk import Camera, CCError, Estimator, Frame
from cc_sdk.cli.__main__ import run
from cc_sdk.color import angle_deg
from cc_sdk.frames.mipi import pack_mipi

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
LEVELS = {"black_level": 64, "white_level": 1023}

camera = Camera.load("sony_imx135")
light = camera.white_at(4000) / camera.white_at(4000).max()
surfaces = np.random.default_rng(0).uniform(0.05, 0.8, (12, 16, 1)) * np.ones(3)
rgb = np.rint(64 + 959 * cv2.resize(surfaces, (640, 480)) * light).astype(np.uint16)
mosaic = rgb[..., 1].copy()
mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
packed, lens = pack_mipi(mosaic, 10).tobytes(), np.full((13, 17, 4), 1.1)
Path("frame.raw").write_bytes(packed)
np.save("lens.npy", lens)
camera.save("camera.json")
cc_sdk.export_model(None, "awb.tflite", camera="camera.json")

frames = [
    Frame(rgb, **LEVELS),
    Frame.from_bayer(mosaic, "RGGB", **LEVELS, shading=cc_sdk.read_shading("lens.npy")),
    Frame.from_mipi(packed, 640, 480, 10, "RGGB", **LEVELS),
    cc_sdk.read_frame("frame.raw", size=(640, 480), bits=10, packed=True, pattern="RGGB", black_level=64),
    Frame.from_statistics(900 * surfaces * light, np.ones((12, 16)), 959),
]
estimators = [
    Estimator("awb.tflite"),
    Estimator(camera="camera.json", mode="indoor", kelvin_range=(2500, 7000)),
    Estimator("chromanet_large", "sony_imx135"),
    Estimator("gray_world", camera),
]
for estimator in estimators:
    for frame in frames:
        tracker = cc_sdk.Tracker(estimator)
        estimate = [tracker.update(frame) for _ in range(3)][-1]
        assert angle_deg(estimate.rgb, light) < 10, estimate
        assert all([estimate.cct_kelvin, estimate.to_libcamera(), estimate.to_android()])
manual = cc_sdk.Estimate.from_temperature(4000, camera=camera)
for frame in frames[:4]:
    lights = cc_sdk.estimate_light_map(frame, camera=camera)
    assert cc_sdk.apply_von_kries(frame, lights).shape == cc_sdk.render(frame, lights).shape == rgb.shape
    assert angle_deg(cc_sdk.apply_von_kries(frame, manual).mean(axis=(0, 1)), np.ones(3)) < 0.5
photograph = cc_sdk.render(frames[0], manual)
assert cc_sdk.white_balance(photograph).shape == rgb.shape
assert Estimator(camera=EXAMPLES / "cameras/tuning.json")(frames[2]).camera
assert Camera.load(EXAMPLES / "cameras/android_its.json").problem is None

for suffix in ("jpg", "png", "tif", "webp", "bmp"):
    cv2.imwrite(f"a.{suffix}", photograph)
Path("a.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
Path("a.cr3").write_bytes(b"\0\0\0\x18ftypcrx " + bytes(99))
Path("a.onnx").write_bytes(b"model")
Path("commented.json").write_text("// Ours\n" + Path("camera.json").read_text())
sys.argv = ["cc-sdk", "--help"]
requests = [
    ("pillow", cc_sdk.estimate_illuminant, "a.jpg"),
    ("imagecodecs", cc_sdk.white_balance, Path("a.webp").read_bytes()),
    ("pillow", cc_sdk.render, "a.bmp", np.ones(3)),
    ("imagecodecs", cc_sdk.read_frame, "a.png"),
    ("tifffile", cc_sdk.read_frame, "a.tif"),
    ("tifffile", cc_sdk.read_frame, "a.cr3"),
    ("'cc-sdk[heic]'", cc_sdk.estimate_light_map, "a.heic"),
    ("tifffile", cc_sdk.read_shading, EXAMPLES / "sample.dng"),
    ("tifffile", Camera.load, EXAMPLES / "sample.dng"),
    ("json5", Estimator, None, "commented.json"),
    ("onnx onnxruntime", Estimator, "a.onnx"),
    ("onnx onnxruntime", lambda: cc_sdk.export_model(None, "b.onnx", camera=camera)),
    ("click", run),
]
for package, call, *arguments in requests:
    try:
        call(*arguments)
        answer = "It worked."
    except CCError as error:
        answer = str(error)
    except SystemExit as ending:
        answer = str(ending)
    assert f"pip install {package}" in answer, (call, answer)
    assert "damaged" not in answer, answer
