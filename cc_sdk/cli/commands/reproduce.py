"""cc-sdk reproduce"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from cc_sdk.cameras import Camera
from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.datasets.store import locate, require_data
from cc_sdk.errors import CCError

_TABLES = ("cross-validation", "protocol-1", "protocol-2", "protocol-3")


@click.command()
@click.argument("table", type=click.Choice(_TABLES, case_sensitive=False))
@click.option("--data", type=click.Path(path_type=Path), help="[default: intel_tau, or gehler_shi to cross-validate]")
@click.option("-o", "--output", "runs", required=True, type=click.Path(path_type=Path), help="The folder of runs.")
@click.option(
    "-m",
    "--model",
    "models",
    multiple=True,
    help="A classical method, or a zoo name or recipe file to train afresh, perhaps ending in +light_transfer or "
    "+patch_fusion. May be repeated. [default: the table's own list]",
)
@click.option("--set", "overrides", multiple=True, metavar="[MODEL:]KEY=VALUE", help="Change all recipes, or one.")
@click.option("--profile", "profiles", multiple=True, metavar="CAMERA=FILE", help="A calibration for the conversion.")
@click.option("--folds", type=int, help="Make this many folds. [default: the data set's own]")
@click.option("--bfloat16", is_flag=True, help="Train in mixed precision, which is faster on processors that have it.")
@click.option("--json", "as_json", is_flag=True, help="Print every statistic as JSON in place of the table.")
def command(
    table: str,
    data: Path | None,
    runs: Path,
    models: Sequence[str],
    overrides: Sequence[str],
    profiles: Sequence[str],
    folds: int | None,
    bfloat16: bool,
    as_json: bool,
) -> None:
    """Remake one of the papers' tables: train, test and print mean / median errors in degrees.

    Runs are kept, so the same command goes on where it stopped.
    """
    cameras = dict(map(_read_profile, profiles))
    usual = "gehler_shi" if table == "cross-validation" else "intel_tau"
    data = locate(data) if data else require_data(usual) / "thumbnails" / usual
    require_train_extra("Reproducing a table")
    from cc_sdk.papers.reproduction import format_rows
    from cc_sdk.papers.tables import Table

    rows = Table(table, data, models, overrides, cameras, folds).make(runs, bfloat16)
    click.echo(json.dumps({"format_version": 1, "rows": list(map(asdict, rows))}) if as_json else format_rows(rows))


def _read_profile(text: str) -> tuple[str, Camera]:
    name, _, source = text.partition("=")
    if not source:
        raise CCError(f"A profile is given as CAMERA=FILE. Received: profile={text}.")
    return name.lower(), Camera.load(source)
