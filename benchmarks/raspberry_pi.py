"""The libcamera export against libcamera's Bayesian search, on the labelled frames of raspberrypi/awb_nn.

Usage: python benchmarks/raspberry_pi.py [RUNS [TRAINING OPTION]...]

`chromanet_pi` learned from these frames. With a folder for the runs, its recipe is trained three more times, each
without some sensors, and those are measured. That needs the training extra. Finished runs are used again.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from unseen import print_table

from cc_sdk.datasets import load_scenes, scene_cameras
from cc_sdk.datasets.store import script_data
from cc_sdk.modelfile import load_model
from cc_sdk.modelfile.baking import bake
from cc_sdk.targets.libcamera import PiTuning, run_libcamera_model, write_libcamera
from cc_sdk.targets.libcamera_graph import UNKNOWN_LUX
from cc_sdk.training.raspberry_pi.frames import FILES, load_frames

MODEL = "chromanet_pi"
LEFT_OUT = (("imx219", "imx500"), ("imx477", "imx296", "ov5647"), ("imx708", "imx708_wide"))
BOARDS = {"pisp": "Pi 5", "vc4": "earlier"}
# Pairs that correlate more than this often show one scene. Most others that it catches are merely alike.
SAME_SCENE = 0.6


def baker(model):
    """A function from a camera to the model with that camera baked in."""
    if not str(model).endswith(".keras"):
        return partial(load_model, model)
    from cc_sdk.networks.conversion import export_network

    with tempfile.TemporaryDirectory() as folder:
        exported = export_network(model, f"{folder}/awb.tflite", "sony_imx135")
    return partial(bake, exported.content, "tflite", exported.record)


def exported_file(with_camera, document):
    """The bytes that the export writes for this tuning file."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sensor.json").write_text(json.dumps(document))
        tuning, path = PiTuning.read(Path(folder, "sensor.json")), Path(folder, "awb.tflite")
        write_libcamera(with_camera(tuning.camera), tuning, path, None)
        return path.read_bytes()


def nearest_kelvin(tuning, lights):
    kelvin, scores = tuning.curve_scores()
    return kelvin[(lights @ scores.T).argmax(axis=1)]


def frame_errors(frames, with_camera):
    """Each frame's error in mired, by way of measuring it."""
    tuning, ends = frames.tuning, frames.tuning.colors.ct_curve[[0, -1], 0]
    run = partial(run_libcamera_model, exported_file(with_camera, tuning.document))
    zones = frames.raw @ tuning.camera_to_zone.T
    kelvin = run(zones, frames.lux)

    def as_labelled(kelvin):
        """The temperature that Raspberry Pi's tools give to libcamera's gains for this answer."""
        light = np.insert(tuning.whites_at(kelvin), 1, 1, axis=1) / tuning.colors.sensitivity
        return nearest_kelvin(tuning, light / tuning.colors.sensitivity**2).clip(*ends)

    answers = {
        "Bayesian search": frames.search_kelvin,
        "gains": as_labelled(kelvin),
        "temperature": kelvin.clip(*ends),
        "temperature, not held to the curve's ends": kelvin,
        "temperature from the stored zones": run(frames.stored, frames.lux).clip(*ends),
        "gains, lux unknown": as_labelled(run(zones, np.full(len(zones), UNKNOWN_LUX))),
        "gains, lux ten times too low": as_labelled(run(zones, frames.lux / 10)),
        "gains, lux ten times too high": as_labelled(run(zones, frames.lux * 10)),
    }
    return {name: np.abs(1e6 / each - 1e6 / frames.kelvin) for name, each in answers.items()}


def mean_on(isp, errors, measure):
    return np.concatenate([each[measure] for frames, each in errors.items() if frames.isp == isp]).mean()


def pi_5_mired(data, with_camera):
    """The mean error over all of a Pi 5's frames."""
    parts = [frames for frames in load_frames(data / "raspberry_pi") if frames.isp == "pisp"]
    return mean_on("pisp", {frames: frame_errors(frames, with_camera) for frames in parts}, "gains")


def other_camera_errors(scenes, frames, with_camera):
    """Mired, for other cameras' scenes converted to one sensor's zones, with lux unknown."""
    tuning, cameras = frames.tuning, scene_cameras(scenes)
    matrices = np.array([cameras[name].matrix_to(tuning.camera) for name in scenes.cameras])
    zones = [
        cv2.resize(each.astype(np.float32), tuning.zones[::-1], interpolation=cv2.INTER_AREA) for each in scenes.images
    ]
    raw = np.einsum("nij,nhwj->nhwi", matrices, zones).clip(0)
    zones = 0.9 * raw / raw.max(axis=(1, 2, 3), keepdims=True) @ tuning.camera_to_zone.T
    kelvin = run_libcamera_model(exported_file(with_camera, tuning.document), zones, np.full(len(raw), UNKNOWN_LUX))
    return np.abs(1e6 / kelvin - 1e6 / nearest_kelvin(tuning, np.einsum("nij,nj->ni", matrices, scenes.illuminants)))


def likeness(zones):
    """(N, N): the best correlation between two frames' detail, over zooms and shifts."""
    green = zones[..., 1] / zones[..., 1].mean(axis=(1, 2), keepdims=True)
    logs = np.log(green + 0.05).astype(np.float32)

    def details(side, down=0, across=0):
        top, left = (32 - side) // 2 + down, (32 - side) // 2 + across
        crops = logs[:, top : top + side, left : left + side]
        small = [cv2.resize(each, (16, 16), interpolation=cv2.INTER_AREA) for each in crops]
        rows = np.array([(each - cv2.GaussianBlur(each, (0, 0), 3)).ravel() for each in small])
        rows -= rows.mean(axis=1, keepdims=True)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    middle, best, shifts = details(24), 0, range(-4, 5, 2)
    for view in ((side, down, across) for side in range(16, 33, 2) for down in shifts for across in shifts):
        if view[0] + 2 * np.abs(view[1:]).max() <= 32:
            best = np.maximum(best, middle @ details(*view).T)
    return np.maximum(best, best.T)


def trained_without(sensors, source, run, options):
    """Train the recipe without these sensors, and without other sensors' frames that look like one of theirs."""
    if not (run / "network.keras").exists():
        stored = {name: dict(np.load(source / name)) for name in FILES.values()}
        pi_5 = stored[FILES["pisp"]]
        is_left_out = np.isin(pi_5["sensor"], sensors)
        kept = ~is_left_out & (likeness(pi_5["zones"])[is_left_out].max(axis=0) <= SAME_SCENE)
        print(f"Without {', '.join(sensors)}: {kept.sum()} of the other {(~is_left_out).sum()} shots.", flush=True)
        (run / "frames").mkdir(parents=True, exist_ok=True)
        for name, arrays in stored.items():
            np.savez(run / "frames" / name, **{key: values[kept] for key, values in arrays.items()})
        train = f"-m cc_sdk.cli train {MODEL} --data intel_tau --photographs photographs --set".split()
        subprocess.run(
            [sys.executable, *train, f"augmentation.frames={run / 'frames'}", "-o", run, *options], check=True
        )
    return baker(run / "network.keras")


def main(data, runs=None, *options):
    parts = load_frames(data / "raspberry_pi")
    zoo = {f"`{name}`": baker(name) for name in ("chromanet", MODEL)}
    by_sensor = {title: dict.fromkeys(sum(LEFT_OUT, ()), model) for title, model in zoo.items()}
    for sensors in LEFT_OUT if runs else ():
        model = trained_without(sensors, data / "raspberry_pi", Path(runs, sensors[0]), options)
        by_sensor.setdefault("sensor left out", {}).update(dict.fromkeys(sensors, model))
    errors = {
        title: {frames: frame_errors(frames, models[frames.sensor]) for frames in parts}
        for title, models in by_sensor.items()
    }
    for title, found in errors.items():
        measures = list(found[parts[0]])
        rows = [[frames.sensor, BOARDS[frames.isp], str(len(frames.lux))] for frames in parts]
        for row, frames in zip(rows, parts, strict=True):
            row += [f"{found[frames][name].mean():.1f}" for name in measures]
        rows += [["all", BOARDS[isp], "", *(f"{mean_on(isp, found, name):.1f}" for name in measures)] for isp in FILES]
        print_table([title, "Board", "Frames", *measures], rows)

    rows = []
    for name in ("frames/gehler_shi", "thumbnails/nus"):
        scenes = load_scenes(data / name)
        for frames in (each for each in parts if each.sensor in ("imx219", "imx708")):
            means = (f"{other_camera_errors(scenes, frames, model).mean():.1f}" for model in zoo.values())
            rows.append([name, frames.sensor, BOARDS[frames.isp], *means])
    print_table(["Other cameras' scenes", "As seen by", "Board", *zoo], rows)


if __name__ == "__main__":
    main(script_data("raspberry_pi", "frames", "nus"), *sys.argv[1:])
