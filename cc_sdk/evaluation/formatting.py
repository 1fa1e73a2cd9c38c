"""Evaluations as plain data and as text."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from cc_sdk.datasets import Scenes
from cc_sdk.evaluation.metrics import summarize
from cc_sdk.evaluation.running import Evaluation

FORMAT_VERSION = 1
METRICS = ("recovery", "reproduction")
HEADINGS = ("mean", "median", "trimean", "best 25 %", "worst 25 %", "max")


def camera_members(scenes: Scenes) -> dict[str, np.ndarray]:
    """For each camera, a mask of its scenes."""
    return {camera: scenes.cameras == camera for camera in dict.fromkeys(scenes.cameras.tolist())}


def results_as_dict(evaluations: Sequence[Evaluation], per_image: bool = False) -> dict[str, Any]:
    """The results as plain data, which `cc-sdk evaluate --json` prints.

    It has `format_version` (1) and `results`: for each `model`, a group under `overall`, and one for each name under
    `cameras`. A group has `images` (a count), `weights`, `fallbacks`, and the fields of a `Summary` under `recovery`
    and `reproduction`. With `per_image`, each result also has `images`: a list of `name`, `camera`, `label`, `rgb`,
    `recovery`, `reproduction` and `expected_error_deg`.
    """
    return {"format_version": FORMAT_VERSION, "results": [_result(each, per_image) for each in evaluations]}


def format_table(evaluations: Sequence[Evaluation], metric: str = "recovery") -> str:
    """A text table with a row for each model and camera. With several cameras, a further row pools all images."""
    rows: list[tuple[str, ...]] = [("model", "camera", "images", *HEADINGS)]
    notes = []
    for result in results_as_dict(evaluations)["results"]:
        overall = [("overall", result["overall"])] if len(result["cameras"]) > 1 else []
        for camera, group in [*result["cameras"].items(), *overall]:
            model = group["weights"] if " + " in result["overall"]["weights"] else result["model"]
            rows.append((model, camera, str(group["images"]), *(f"{value:.2f}" for value in group[metric].values())))
        if fallbacks := result["overall"]["fallbacks"]:
            notes.append(f"{result['model']}: {fallbacks} of the images gave no usable signal; fallbacks count too.")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell:{'<' if column < 2 else '>'}{widths[column]}}" for column, cell in enumerate(row))
        for row in rows
    ]
    return "\n".join([f"{metric.capitalize()} angular error in degrees", *lines, *notes])


def _result(evaluation: Evaluation, per_image: bool) -> dict[str, Any]:
    result = {
        "model": evaluation.model,
        "overall": _group(evaluation, np.ones(len(evaluation.scenes), bool)),
        "cameras": {name: _group(evaluation, members) for name, members in camera_members(evaluation.scenes).items()},
    }
    if per_image:
        return result | {"images": [_image(evaluation, index) for index in range(len(evaluation.scenes))]}
    return result


def _group(evaluation: Evaluation, members: np.ndarray) -> dict[str, Any]:
    return {
        "images": int(members.sum()),
        "weights": " + ".join(dict.fromkeys(evaluation.weights[members])),
        "fallbacks": int(evaluation.fallbacks[members].sum()),
        "recovery": asdict(summarize(evaluation.errors[members])),
        "reproduction": asdict(summarize(evaluation.reproduction_errors[members])),
    }


def _image(evaluation: Evaluation, index: int) -> dict[str, Any]:
    expected = evaluation.expected_errors[index].item()
    return {
        "name": evaluation.scenes.names[index].item(),
        "camera": evaluation.scenes.cameras[index].item(),
        "label": evaluation.scenes.illuminants[index].tolist(),
        "rgb": evaluation.estimates[index].tolist(),
        "recovery": evaluation.errors[index].item(),
        "reproduction": evaluation.reproduction_errors[index].item(),
        "expected_error_deg": None if np.isnan(expected) else expected,
    }
