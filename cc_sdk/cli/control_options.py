"""The white-balance controls as options of `estimate` and `balance`."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from cc_sdk.cli.frame_options import with_options
from cc_sdk.errors import CCError
from cc_sdk.estimation.controls import MODES, Controls, Range
from cc_sdk.estimation.estimator import Estimator

_NUMBER = r"([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?)\s*k?"


def _parse_range(_context: click.Context, option: click.Parameter, text: str | None) -> Range | None:
    if text is None:
        return None
    if not (match := re.fullmatch(rf"[\s(\[]*{_NUMBER}\s*(?:[,;:\s-]|\.\.)\s*{_NUMBER}[\s)\]]*", text.lower())):
        raise CCError(f"{option.opts[0]} is LOWEST,HIGHEST, such as 2500,7000 or -0.005,0.01. Received: {text!r}.")
    return float(match[1]), float(match[2])


def _parse_kelvin(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if not (match := re.fullmatch(_NUMBER, text.strip().lower())):
        raise CCError(f"--kelvin is a temperature, such as 3200. Received: {text!r}.")
    return float(match[1])


_OPTIONS = (
    click.option("--mode", metavar="NAME", help=f"The kind of light: {', '.join(MODES)}, or a tuning file's own."),
    click.option("--warmth", type=float, default=0.0, metavar="0..1", help="Leave this share of a warm cast in."),
    click.option("--kelvin-range", callback=_parse_range, metavar="LOW,HIGH", help="Limit the result's temperature."),
    click.option("--duv-range", callback=_parse_range, metavar="LOW,HIGH", help="Limit its tint. Positive is green."),
    click.option("--kelvin", callback=_parse_kelvin, metavar="K", help="Manual white balance, at this temperature."),
    click.option("--duv", type=float, help="The tint for --kelvin. [default: 0]"),
)


def control_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the controls, and pass the command the `estimator` that they make with its `camera` and `model`."""

    @functools.wraps(command)
    def with_estimator(**options: Any) -> None:
        controls = {name: options.pop(name) for name in vars(Controls())}
        command(**options, estimator=Estimator(options["model"], options["camera"], **controls))

    return with_options(_OPTIONS, with_estimator)
