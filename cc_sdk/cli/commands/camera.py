"""cc-sdk camera: make, inspect and list camera profiles."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from cc_sdk.cameras import Camera, builtin_names
from cc_sdk.cameras.plot import plot_locus
from cc_sdk.cameras.sources.measurements import grey_readings
from cc_sdk.cameras.values import positive_colors
from cc_sdk.csv_files import read_table
from cc_sdk.errors import CCError
from cc_sdk.files import refuse_to_overwrite

_FILE = click.Path(path_type=Path)


@click.group(context_settings={"token_normalize_func": str.lower})
def command() -> None:
    """Make, inspect and list camera profiles."""


def _source_options(function: Callable) -> Callable:
    function = click.option("--light", help="The light on a chart whose table names none, such as D65 or 3200.")(
        function
    )
    function = click.option("--camera-id", help="Which camera, in a file that holds several.")(function)
    return click.argument("source")(function)


@command.command()
@_source_options
@click.option("--grey", "--gray", type=_FILE, help="CSV of grey-card readings (r, g, b, optional light) to trim with.")
@click.option(
    "--unit", type=(float, float), metavar="RED BLUE", help="One module's R/G and B/G over its golden module's."
)
@click.option("--name", help="The camera's name in the profile.")
@click.option("-o", "--output", type=_FILE, required=True, help="The profile to write, a .json file.")
def create(
    source: str,
    camera_id: str | None,
    light: str | None,
    grey: Path | None,
    unit: tuple[float, float] | None,
    name: str | None,
    output: Path,
) -> None:
    """Make a profile from any calibration.

    SOURCE is a DNG or other raw file, a DCP profile, Android camera characteristics (JSON or dumpsys text), a libcamera
    tuning file (JSON or YAML), spectral sensitivities (CSV or rawtoaces JSON), a CSV of ColorChecker patches, a saved
    profile or a built-in name.
    """
    refuse_to_overwrite(output, [source, grey] if grey else [source])
    if output.suffix.lower() != ".json":
        raise CCError(f"A profile's name must end in .json. Received: output={output}.")
    camera = Camera.load(source, camera_id=camera_id, light=light)
    camera = camera.for_unit(*unit) if unit else camera
    camera = camera.trimmed(grey) if grey else camera
    camera = dataclasses.replace(camera, name=name or camera.name)
    _describe(camera)
    camera.save(output)
    click.echo(f"Wrote {output}")


@command.command()
@_source_options
@click.option("--plot", type=_FILE, help="Draw the white locus before and after the 3x3 (.png, .svg or .pdf).")
@click.option("--whites", type=_FILE, help="Labelled whites for the plot: a CSV with r, g, b, or a data set.")
@click.option("--json", "as_json", is_flag=True, help="Print the profile and its residuals as JSON.")
def show(
    source: str, camera_id: str | None, light: str | None, plot: Path | None, whites: Path | None, as_json: bool
) -> None:
    """Print a camera's matrix and the fit's residual. SOURCE is anything that `create` takes."""
    if whites and not plot:
        raise CCError("--whites are drawn on the plot. Add --plot FILE.png.")
    camera = Camera.load(source, camera_id=camera_id, light=light)
    if as_json:
        residuals = dict(zip(("whites", "surfaces"), camera.residual_deg(), strict=True))
        click.echo(json.dumps({**camera.to_dict(), "residual_deg": residuals}))
    else:
        _describe(camera)
    if plot:
        refuse_to_overwrite(plot, [source, whites] if whites else [source])
        readings = [reading["rgb"] for reading in camera.calibration.get("grey_readings", [])]
        plot_locus(camera, plot, np.array([*readings, *(_read_whites(whites) if whites else [])]))
        click.echo(f"Wrote {plot}", err=as_json)


@command.command("list")
def list_builtin() -> None:
    """List the built-in cameras."""
    for name in builtin_names():
        click.echo(name)


def _read_whites(path: Path) -> np.ndarray:
    if path.is_dir() or path.suffix.lower() == ".npz":
        from cc_sdk.datasets import load_scenes

        return load_scenes(path).illuminants
    return positive_colors(grey_readings(read_table(path))[0], "whites", (None, 3))


def _describe(camera: Camera) -> None:
    whites_deg, surfaces_deg = camera.residual_deg()
    calibration = camera.calibration
    trimmed = f", trimmed by {len(readings)} grey readings" if (readings := calibration.get("grey_readings")) else ""
    red, green, blue = camera.daylight_white
    click.echo(f"{camera.name}: from {calibration['kind'].replace('_', ' ')}{trimmed}")
    click.echo(f"camera_to_reference ({camera.reference_space}):")
    for row in camera.camera_to_reference:
        click.echo("".join(f"{value:z10.4f}" for value in row))
    click.echo(f"Daylight (D65): R/G {red / green:.3f}, B/G {blue / green:.3f}")
    click.echo(f"Residual of the fit: {whites_deg:.2f} degrees on whites, {surfaces_deg:.2f} on colours")
    if len(camera.color_matrices.kelvin) == 1:
        click.echo(
            f"Calibrated at {camera.color_matrices.kelvin[0]:.0f} K alone, so other lights are not in the residual."
        )
    if camera.problem:
        click.echo(f"Not usable yet. {camera.problem}")
