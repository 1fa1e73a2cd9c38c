"""One self-contained HTML page that compares methods. It is built as an element tree, so all text is escaped."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from xml.etree.ElementTree import Element, tostring

import numpy as np

from cc_sdk.cameras import Camera
from cc_sdk.datasets import scene_cameras
from cc_sdk.errors import CCError
from cc_sdk.evaluation import figures
from cc_sdk.evaluation.formatting import HEADINGS, camera_members
from cc_sdk.evaluation.metrics import confidence_intervals, summarize
from cc_sdk.evaluation.running import Evaluation
from cc_sdk.files import PathLike, write_whole
from cc_sdk.packages import needing_packages

_WORST_SCENES = 6
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 72rem; margin: 0 auto;
       padding: 1rem 1.5rem 3rem }
h1, h3, p, figcaption { overflow-wrap: anywhere }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
small { display: block; color: #595959; font-size: 12px }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; text-align: right; border-bottom: 1px solid #e6e6e6; white-space: nowrap }
th:first-child { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 9rem }
thead th { white-space: normal; vertical-align: bottom }
tbody th { font-weight: normal }
.key { display: inline-block; width: 1.4em; margin-right: .4em; vertical-align: middle }
.legend span { margin-right: .6em }
.grid { display: grid; gap: 1rem 1.5rem; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)) }
.wide { grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)) }
figure { margin: 0 }
img { display: block; width: 100% }
.views { display: grid; grid-template-columns: repeat(3, 1fr); gap: 3px; text-align: center }
"""


@needing_packages("A report")
def write_report(evaluations: Sequence[Evaluation], path: PathLike, title: str = "White balance evaluation") -> None:
    """Write an HTML report that compares evaluations of the same scenes. It needs no scripts and no network.

    It has the statistics with 95 % confidence intervals, the errors by camera, plots, and each method's worst scenes.
    """
    if not evaluations or any(
        not np.array_equal(each.scenes.names, evaluations[0].scenes.names) for each in evaluations
    ):
        sizes = [len(each.scenes) for each in evaluations]
        raise CCError(f"A report compares one or more evaluations of the same scenes. Received: images={sizes}.")
    cameras = scene_cameras(evaluations[0].scenes)
    keys = [_key(index, each.model) for index, each in enumerate(evaluations)]
    errors = {
        "Recovery": [each.errors for each in evaluations],
        "Reproduction": [each.reproduction_errors for each in evaluations],
    }
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        _tag("title", title),
        _tag("style", _STYLE),
    )
    body = _tag(
        "body",
        _tag("h1", title),
        _tag("p", f"{len(evaluations[0].scenes)} images from {', '.join(cameras)}. Errors are angles in degrees."),
        *_statistics(keys, errors),
        *(_per_camera(keys, evaluations) if len(cameras) > 1 else ()),
        *_curves(keys, errors),
        *_chromaticities(keys, evaluations, cameras),
        *_worst_scenes(keys, evaluations, cameras),
    )
    page = tostring(_tag("html", head, body, lang="en"), "unicode", method="html")
    write_whole(path, f"<!DOCTYPE html>\n{page}\n".encode(errors="replace"))


def _statistics(keys: list[Element], errors: Mapping[str, list[np.ndarray]]) -> Iterator[Element]:
    for metric, per_method in errors.items():
        best = min(per_method, key=np.mean)
        rows = [
            [key, *_statistic_cells(each), _gap_cell(each, best)] for key, each in zip(keys, per_method, strict=True)
        ]
        yield _tag("h2", f"{metric} error")
        yield _table(["method", *HEADINGS, "mean above the best"], rows)
    yield _tag(
        "p",
        _tag(
            "small",
            "Small figures are 95 % bootstrap intervals over images; the last column's is paired, image by image. "
            "They are too narrow where many images show the same scene. A maximum has no such interval. "
            "Recovery error is the angle between estimate and label; reproduction error, between a corrected white "
            "and grey.",
        ),
    )


def _statistic_cells(errors: np.ndarray) -> list[Element]:
    *others, (largest, _, _) = zip(*map(astuple, (summarize(errors), *confidence_intervals(errors))), strict=True)
    return [*(_with_interval(*each) for each in others), _tag("td", f"{largest:.2f}")]


def _gap_cell(errors: np.ndarray, best: np.ndarray) -> Element:
    if errors is best:
        return _tag("td", "best")
    low, high = confidence_intervals(errors - best)
    return _with_interval(float(np.mean(errors - best)), low.mean, high.mean)


def _with_interval(value: float, low: float, high: float) -> Element:
    return _tag("td", f"{value:.2f}", _tag("small", f"{low:z.2f} to {high:z.2f}"))


def _per_camera(keys: list[Element], evaluations: Sequence[Evaluation]) -> Iterator[Element]:
    rows = []
    for camera, members in camera_members(evaluations[0].scenes).items():
        summaries = [summarize(each.errors[members]) for each in evaluations]
        cells = [_tag("td", f"{summary.mean:.2f} / {summary.median:.2f}") for summary in summaries]
        rows.append([_tag("span", camera), _tag("td", str(members.sum())), *cells])
    yield _tag("h2", "Per camera")
    yield _tag("p", "Recovery error, mean / median.")
    yield _table(["camera", "images", *keys], rows)


def _curves(keys: list[Element], errors: Mapping[str, list[np.ndarray]]) -> Iterator[Element]:
    curves = [_image(figures.error_curves(each, name.lower()), f"{name} error curves") for name, each in errors.items()]
    yield _tag("h2", "Error curves")
    yield _tag("p", *keys, class_="legend")
    yield _tag("div", *curves, class_="grid wide")


def _chromaticities(
    keys: list[Element], evaluations: Sequence[Evaluation], cameras: Mapping[str, Camera | None]
) -> Iterator[Element]:
    scenes = evaluations[0].scenes
    matrices = {name: camera.camera_to_reference for name, camera in cameras.items() if camera}
    convert = len(matrices) == len(cameras) > 1
    to_plot = np.array([matrices[name] if convert else np.eye(3) for name in scenes.cameras])
    labels, *estimates = (
        np.einsum("nij,nj->ni", to_plot, rgb) for rgb in (scenes.illuminants, *(e.estimates for e in evaluations))
    )
    panels = [
        _tag("figure", _tag("figcaption", key), _image(plot, "Estimates and labels in chromaticity"))
        for key, plot in zip(keys, figures.chromaticity_plots(labels, estimates), strict=True)
    ]
    space = "the reference space, so that the cameras line up" if convert else "camera RGB"
    yield _tag("h2", "Estimates against labels")
    yield _tag("p", f"Chromaticity in {space}. A line joins each estimate to its label.")
    yield _tag("div", *panels, class_="grid")


def _worst_scenes(
    keys: list[Element], evaluations: Sequence[Evaluation], cameras: Mapping[str, Camera | None]
) -> Iterator[Element]:
    yield _tag("h2", "Worst scenes")
    yield _tag(
        "p",
        "The images are shown at the size that the method got. Black areas are masked. If the camera has a profile, "
        "the corrected images are converted to sRGB.",
    )
    for key, evaluation in zip(keys, evaluations, strict=True):
        worst = np.argsort(-evaluation.errors)[:_WORST_SCENES]
        yield _tag("h3", key)
        yield _tag("div", *(_scene(evaluation, index, cameras) for index in worst), class_="grid")


def _scene(evaluation: Evaluation, index: int, cameras: Mapping[str, Camera | None]) -> Element:
    scenes = evaluation.scenes
    camera = scenes.cameras[index]
    pictures = figures.previews(
        scenes.images[index], evaluation.estimates[index], scenes.illuminants[index], cameras[camera]
    )
    views = [
        _tag("div", _image(picture, view), _tag("small", view))
        for picture, view in zip(pictures, ("input", "with the estimate", "with the label"), strict=True)
    ]
    caption = _tag("figcaption", f"{evaluation.errors[index]:.1f}°  {scenes.names[index]}", _tag("small", camera))
    return _tag("figure", caption, _tag("div", *views, class_="views"))


def _key(index: int, name: str) -> Element:
    color, line = figures.method_style(index)
    return _tag("span", _tag("i", class_="key", style=f"border-top: 3px {line} {color}"), _tag("bdi", name))


def _table(headings: Sequence[str | Element], rows: list[list[Element]]) -> Element:
    head = _tag("thead", _tag("tr", *(_tag("th", heading, scope="col") for heading in headings)))
    body = _tag("tbody", *(_tag("tr", _tag("th", first, scope="row"), *cells) for first, *cells in rows))
    return _tag("div", _tag("table", head, body), class_="scroll")


def _image(png: bytes, description: str) -> Element:
    return _tag("img", src=f"data:image/png;base64,{base64.b64encode(png).decode()}", alt=description)


def _tag(tag: str, *content: str | Element, **attributes: str) -> Element:
    """An element with its text first and then its children."""
    element = Element(tag, {name.rstrip("_"): value for name, value in attributes.items()})
    element.text = "".join(part for part in content if isinstance(part, str))
    element.extend(part for part in content if isinstance(part, Element))
    return element
