"""The options that say which files to read, and how."""

import functools
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from cc_sdk.cameras import SensorMode
from cc_sdk.errors import CCError
from cc_sdk.frames import read_shading
from cc_sdk.frames.readers.option_files import read_curve


def parse_size(_context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    """The callback of an option written as WxH."""
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX*\u00d7]\s*(\d{1,9})\s*", text)):
        raise CCError(f"{option.opts[0]} is WIDTHxHEIGHT, such as 1920x1080. Received: {text!r}.")
    return int(match[1]), int(match[2])


def _parse_levels(_context: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in re.split(r"[\s,;]+", text.strip())]
    except ValueError:
        raise CCError(f"{option.opts[0]} takes numbers, such as 64 or 63.5. Received: {text!r}.") from None


def parse_box(_context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    """The callback of an option written as X,Y,W,H."""
    if text is None:
        return None
    if not (match := re.fullmatch(r"[\s(\[]*(\d{1,9})" + r"[\s,;]+(\d{1,9})" * 3 + r"[\s)\]]*", text)):
        raise CCError(f"{option.opts[0]} is X,Y,WIDTH,HEIGHT, such as 680,692,1920,1080. Received: {text!r}.")
    return tuple(map(int, match.groups()))


def _parse_shading(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    return None if text is None else False if text.strip().lower() == "none" else read_shading(text)


def _parse_curve(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    return None if text is None else read_curve(text)


_FILE_OPTIONS = (
    click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)),
    click.option("-r", "--recursive", is_flag=True, help="Search subfolders too."),
    click.option("--camera", help="A built-in name, a profile or a calibration file. [default: the file's own]"),
    click.option("--model", help="A zoo name, a classical method or an exported file. [default: suits each file]"),
)
_READING_OPTIONS = (
    click.option("--black-level", callback=_parse_levels, help="One value, R,G,B, or four by position in the mosaic."),
    click.option("--white-level", callback=_parse_levels, help="The value at which the sensor clips, black included."),
    click.option(
        "--encoding", metavar="linear|srgb", help="Sensor data, or a finished photograph. [default: by the file]"
    ),
    click.option("--pattern", metavar="RGGB", help="Of a headerless file or a one-channel image. Quad: RGGB_2X2."),
    click.option("--size", callback=parse_size, metavar="WxH", help="The size of a headerless file, in pixels."),
    click.option("--pixel-format", metavar="NAME", help="Its format, such as BayerRG12p, SRGGB10_CSI2P or NV12."),
    click.option("--yuv-matrix", metavar="bt601|bt709|bt2020", help="Of a YUV format. [default: bt601]"),
    click.option("--full-range/--limited-range", default=None, help="Luma is 0 to 255. [default: 16 to 235]"),
    click.option("--bits", type=int, help="Or its bits per sample, 8 to 16. A Pi 5's shifted data have 16."),
    click.option("--packed", is_flag=True, help="It is packed as MIPI RAW10, RAW12 or RAW14."),
    click.option("--stride", "stride_bytes", type=int, metavar="BYTES", help="Its row length, padding included."),
    click.option("--byte-order", metavar="little|big", help="Of its 16-bit words. [default: little]"),
    click.option("--curve", callback=_parse_curve, metavar="FILE", help="From companded codes to linear values."),
    click.option(
        "--shading",
        callback=_parse_shading,
        metavar="FILE|none",
        help="Lens-shading gains: .npy, a DNG or an Android capture result. [default: the file's, or the camera's]",
    ),
    click.option("--sensor-size", callback=parse_size, metavar="WxH", help="The whole sensor, for --sensor-crop."),
    click.option("--sensor-crop", callback=parse_box, metavar="X,Y,W,H", help="The part that the frame shows."),
    click.option(
        "--flip",
        type=click.Choice(["h", "v", "hv"], case_sensitive=False),
        help="The sensor's flips. A tuning file's shading tables follow them and the crop.",
    ),
    click.option("--balanced/--unbalanced", default=None, help="Whether a DNG's pixels are white-balanced already."),
    click.option(
        "--no-pixel-checks", is_flag=True, help="Trust the stated layout and levels, whatever the pixels say."
    ),
)


def frame_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `files`, `recursive`, `camera`, `model` and the keyword arguments of `read_frame`."""
    return with_options(_FILE_OPTIONS, reading_options(command))


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the keyword arguments of `read_frame`."""

    @functools.wraps(command)
    def with_keywords(
        *, sensor_size: Any, sensor_crop: Any, flip: str | None, no_pixel_checks: bool, **options: Any
    ) -> None:
        if sensor_crop and not sensor_size:
            raise CCError("--sensor-crop needs the size of the whole sensor, as --sensor-size WxH.")
        if sensor_crop or flip:
            options["sensor_mode"] = SensorMode(sensor_crop, sensor_size, "h" in (flip or ""), "v" in (flip or ""))
        command(**options, **({"check_pixels": False} if no_pixel_checks else {}))

    return with_options(_READING_OPTIONS, with_keywords)


def refuse_options_for_video(names: Collection[str]) -> None:
    """Raise if the command line has one of these options, by their parameters' names."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise CCError(f"{option.opts[-1]} does not apply to a video file.")


def with_options(options: Sequence[Callable[..., Any]], command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command
