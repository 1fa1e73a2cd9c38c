"""What `estimate` and `balance` share: their options, the list of files and the loop over it."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from cc_sdk.cameras import SensorMode
from cc_sdk.errors import CCError
from cc_sdk.frames import HEADERLESS_SUFFIXES, IMAGE_SUFFIXES, Frame, read_frame, read_shading
from cc_sdk.frames.option_files import read_curve
from cc_sdk.runtime import Estimate, Estimator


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


def _parse_crop(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if not (match := re.fullmatch(r"[\s(\[]*(\d{1,9})" + r"[\s,;]+(\d{1,9})" * 3 + r"[\s)\]]*", text)):
        raise CCError(f"--sensor-crop is X,Y,WIDTH,HEIGHT, such as 680,692,1920,1080. Received: {text!r}.")
    return tuple(map(int, match.groups()))


def _parse_shading(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    return None if text is None else False if text.strip().lower() == "none" else read_shading(text)


def _parse_curve(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    return None if text is None else read_curve(text)


_FILE_OPTIONS = (
    click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)),
    click.option("--camera", help="A built-in name, a profile or a calibration file. [default: the file's own]"),
    click.option("--model", help="A zoo name, a classical method or an exported file. [default: suits each file]"),
)
_READING_OPTIONS = (
    click.option("--black-level", callback=_parse_levels, help="One value, R,G,B, or four by position in the mosaic."),
    click.option("--white-level", callback=_parse_levels, help="The value at which the sensor clips, black included."),
    click.option("--encoding", metavar="linear|srgb", help="For a file whose type suggests the other one."),
    click.option("--pattern", metavar="RGGB", help="Of a headerless file or a one-channel image. Quad: RGGB_2X2."),
    click.option("--size", callback=parse_size, metavar="WxH", help="The size of a headerless file, in pixels."),
    click.option("--bits", type=int, help="Its bits per sample, 8 to 16. Use 16 for a Pi 5's left-shifted data."),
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
    click.option("--sensor-crop", callback=_parse_crop, metavar="X,Y,W,H", help="The part that the frame shows."),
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
    """Add `files`, `camera`, `model` and the keyword arguments of `read_frame`."""
    return _with(_FILE_OPTIONS, reading_options(command))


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

    return _with(_READING_OPTIONS, with_keywords)


def _with(options: Sequence[Callable[..., Any]], command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command


def list_files(paths: Sequence[Path], reading: dict[str, Any]) -> list[Path]:
    """The files named, with each folder replaced by the images directly in it."""
    suffixes = IMAGE_SUFFIXES | (HEADERLESS_SUFFIXES if reading["size"] else {".raw"})
    files: list[Path] = []
    for path in paths:
        try:
            if not path.is_dir():
                files.append(path)
                continue
            found = [file for file in path.iterdir() if file.suffix.lower() in suffixes and file.is_file()]
        except OSError as error:
            raise CCError(f"{path}: {error.strerror}.") from error
        files += sorted(file for file in found if not file.name.startswith("."))
    if not files:
        raise CCError(f"No images directly in {', '.join(map(str, paths))}. Subfolders are not searched.")
    return files


def for_each_estimate(
    files: Sequence[Path], estimator: Estimator, reading: dict[str, Any], use: Callable[[Path, Frame, Estimate], str]
) -> None:
    """Print the line that `use` gives for each file. A bad one is reported, the rest go on, and the exit code is 1."""
    failed = False
    for path in tqdm(files, unit="file", leave=False, disable=None if len(files) > 1 else True):
        problem = line = None
        try:
            with _decoders_silenced():
                frame = estimator.resolve(read_frame(path, **reading))
            estimate = estimator(frame)
            line = use(path, frame, estimate)
            if estimate.camera is None and (reason := estimator.camera_problem or frame.camera_problem):
                problem = f"Note: no camera profile was used. {reason}"
        except (CCError, MemoryError) as error:
            failed, cause = True, " ".join(str(error).split()) or "Not enough memory."
            problem = f"Error: {cause}" if cause.startswith(f"{path}:") else f"Error: {path}: {cause}"
        with tqdm.external_write_mode():
            if problem:
                click.echo(problem, err=True)
            if line:
                click.echo(line)
    if failed:
        raise click.exceptions.Exit(1)


@contextmanager
def _decoders_silenced() -> Iterator[None]:
    """LibRaw and tifffile print their own lines about a damaged file before they raise."""
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def describe(estimate: Estimate) -> str:
    """An estimate on one line."""
    parts = ["rgb {:.4f} {:.4f} {:.4f}".format(*estimate.rgb), "gains {:.3f} {:.3f} {:.3f}".format(*estimate.gains)]
    if estimate.fallback:
        parts.append(f"FALLBACK: {estimate.fallback}")
    else:
        if estimate.cct_kelvin is not None:
            parts.append(f"{estimate.cct_kelvin:.0f} K, Duv {estimate.duv:+.4f}")
        if estimate.expected_error_deg is not None:
            parts.append(f"expected error {estimate.expected_error_deg:.1f} deg")
    return ", ".join(parts) + f" ({estimate.model})"
