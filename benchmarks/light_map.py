"""The light map's accuracy on relit scenes, and its harm under one light. See docs/light-map.md.

Usage: python benchmarks/light_map.py [accuracy|harm]...
"""

import json
import sys

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt
from unseen import print_table

import cc_sdk
from cc_sdk.color import angle_deg, linear_to_srgb, srgb_to_linear, unit_length
from cc_sdk.datasets.store import script_data
from cc_sdk.training.simulation.real_photographs import read_photograph, split_photographs

DATA = script_data("frames", "mixed_light", "photographs", "raw")
LEAST_APART_DEG = 8
RELIGHTINGS_OF_OWN_SCENES = 5
# As a share of the frame's width. Each row takes the best, which flatters Gray World.
WINDOW_SIGMAS = (0.03, 0.06, 0.12, 0.24)


def gehler_shi():
    """(camera, image, its light, all that camera's lights) for each frame."""
    for path in sorted((DATA / "frames" / "gehler_shi").glob("*.npz")):
        with np.load(path) as stored:
            camera, images, lights = cc_sdk.Camera.load(path.stem), stored["images"], stored["illuminants"]
        for image, light in zip(images, lights, strict=True):
            yield camera, image.astype(np.float32), light, lights


def real_patterns():
    """(balanced scene, one light's share, where it is labelled) for each MIMO scene. Gaps take the nearest share."""
    with np.load(DATA / "mixed_light" / "mimo.npz") as stored:
        images, all_lights = stored["images"].astype(np.float32), stored["lights"].astype(np.float32)
    for image, lights in zip(images, all_lights, strict=True):
        labelled = lights.min(axis=-1) > 0
        logs = np.log(lights[labelled])
        chroma = logs[:, ::2] - logs[:, 1:2]
        along = chroma @ np.linalg.svd(chroma - chroma.mean(axis=0), full_matrices=False)[2][0]
        share = np.zeros(labelled.shape, np.float32)
        share[labelled] = np.interp(along, np.percentile(along, [2, 98]), [0, 1])
        share = share[tuple(distance_transform_edt(~labelled, return_distances=False, return_indices=True))]
        yield image / np.maximum(lights, 1e-6) * labelled[..., None], share, labelled


def relit(rng, scene, share, lights):
    while angle_deg(*(pair := lights[rng.integers(len(lights), size=2)])) < LEAST_APART_DEG:
        pass
    truth = pair[0] + share[..., None] * (pair[1] - pair[0])
    return scene * truth / (scene * truth).max(), truth


def relit_photograph(rng, picture, share, camera, lights):
    """Under two lights, and balanced by the camera for their mean."""
    _, truth = relit(rng, 1, cv2.resize(share, picture.shape[1::-1]), lights)
    mean = truth.mean(axis=(0, 1))
    casts = np.maximum((truth / mean) @ camera.camera_to_srgb(mean).T, 0.02)
    linear = srgb_to_linear(picture / 255) * casts / casts.max(axis=-1, keepdims=True)
    return np.uint8(linear_to_srgb(linear) * 255 + 0.5), casts


def kept_photographs():
    return [read_photograph(path) for path in split_photographs(DATA / "photographs")[1]]


def errors_deg(image, truth, camera):
    """Over a quarter of the pixels that have a signal: the single lights, the maps, and then Gray World's windows."""
    scored = image.any(axis=-1)
    scored[::2] = scored[:, ::2] = False
    size, true = image.shape[1::-1], unit_length(truth[scored]).astype(np.float32)

    def error(lights):
        lights = np.float32(lights) if np.ndim(lights) == 1 else cv2.resize(np.float32(lights), size)[scored]
        cosines = np.einsum("...c,...c", lights, true) / np.sqrt(np.einsum("...c,...c", lights, lights))
        return np.degrees(np.arccos(np.minimum(cosines, 1))).mean()

    # Along the line between two lights, the median is the best.
    best = true[np.argsort(true[:, np.ptp(true, axis=0).argmax()])[len(true) // 2]]
    if image.dtype == np.uint8:
        maps, image = [cc_sdk.estimate_light_map(image)] * 2, srgb_to_linear(image / np.float32(255))
    else:
        options = {"encoding": "linear", "check_pixels": False}
        maps = [cc_sdk.estimate_light_map(image, each, **options) for each in (camera, None)]
    small = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    windows = [cv2.GaussianBlur(small, (0, 0), sigma * small.shape[1]) + 1e-9 for sigma in WINDOW_SIGMAS]
    return [error(each) for each in (best, maps[0].estimate.rgb, maps[0].rgb, maps[1].rgb, *windows)]


def accuracy(step=1):
    rng, patterns, frames = np.random.default_rng(0), list(real_patterns()), list(gehler_shi())[::step]
    tests = {"Gehler-Shi's scenes": [], "The same, masked where MIMO has no label": [], "MIMO's own scenes": []}
    whole, masked, own = tests.values()
    for index, (camera, image, light, lights) in enumerate(frames):
        _, share, labelled = patterns[index % len(patterns)]
        image, truth = relit(rng, image / light, share, lights)
        whole.append(errors_deg(image, truth, camera))
        masked.append(errors_deg(image * labelled[..., None], truth, camera))
    for scene, share, _ in patterns * RELIGHTINGS_OF_OWN_SCENES:
        camera, _, _, lights = frames[rng.integers(len(frames))]
        own.append(errors_deg(*relit(rng, scene, share, lights), camera))
    photographs = tests["Flickr photographs, in sRGB"] = []
    for index, picture in enumerate(kept_photographs()[::step]):
        camera, _, _, lights = frames[rng.integers(len(frames))]
        share = patterns[index % len(patterns)][1]
        photographs.append(errors_deg(*relit_photograph(rng, picture, share, camera, lights), None))
    rows = []
    for title, errors in tests.items():
        best, one, with_camera, without, *windows = np.mean(errors, axis=0)
        others = [f"{each:.2f} ({each / best:.2f})" for each in (one, min(windows), with_camera, without)]
        rows.append([title, f"{best:.2f}", *others])
    print_table(["Relit", "Best single light", "One estimate", "Local Gray World", "Map", "Map, no camera"], rows)


def as_photograph(image, light, camera):
    linear = (image / light) @ camera.camera_to_srgb(light).T
    return np.uint8(linear_to_srgb(linear / np.quantile(linear.max(axis=-1), 0.98)) * 255 + 0.5)


def harm(step=1):
    frames, grey = list(gehler_shi())[::step], np.ones(3)
    tests = {
        "Gehler-Shi": ((image, camera, light) for camera, image, light, _ in frames),
        "Gehler-Shi, no camera": ((image, None, light) for _, image, light, _ in frames),
        "Gehler-Shi as photographs": ((as_photograph(each, light, c), None, grey) for c, each, light, _ in frames),
        "Flickr photographs, taken as balanced": ((picture, None, grey) for picture in kept_photographs()),
    }
    rows = []
    for title, cases in tests.items():
        found = []
        for image, camera, light in cases:
            lights = cc_sdk.estimate_light_map(image, camera, encoding=None if image.dtype == np.uint8 else "linear")
            found.append([angle_deg(lights.estimate, light), angle_deg(lights, light).mean(), lights.spread_deg])
        one, local, spread = np.transpose(found)
        means = (f"{each.mean():.2f}" for each in (one, local, spread))
        rows.append([title, *means, f"{np.mean(spread < 0.01):.0%}", f"{np.mean(local > one + 2):.1%}"])
    print_table(["One light", "One estimate", "Map", "`spread_deg`", "Flat", "2 degrees worse"], rows)

    frame = cc_sdk.read_frame(DATA / "raw" / "dng" / "canon_550d_chart.dng")
    probe = json.loads((DATA / "raw" / "probe.json").read_text())["dng/canon_550d_chart.dng"]
    lights, row = cc_sdk.estimate_light_map(frame), []
    for each in (lights.estimate, lights):
        balanced = cc_sdk.apply_von_kries(frame, each)
        greys = [balanced[y : y + h, x : x + w].mean(axis=(0, 1)) for x, y, w, h in probe["chart_boxes_xywh"]]
        row.append(f"{angle_deg(np.mean(greys, axis=0), grey):.1f}")
    print_table(["The chart's greys, from neutral", "One estimate", "Map"], [["`canon_550d_chart.dng`", *row]])


if __name__ == "__main__":
    for name in sys.argv[1:] or ("accuracy", "harm"):
        {"accuracy": accuracy, "harm": harm}[name]()
