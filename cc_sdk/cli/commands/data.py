"""cc-sdk data"""

import json
from collections.abc import Sequence
from dataclasses import asdict

import click

from cc_sdk.datasets.catalogue import SETS, sets_named
from cc_sdk.datasets.store import data_folder, is_current, is_whole, require_data

_ROW = "{:<14}{:<9}{:>6}  {:<36}{}"


@click.group()
def command() -> None:
    """Fetch the public data sets on which the models were trained and measured."""


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per set, with its credit and commits.")
def list_sets(as_json: bool) -> None:
    """List the sets, their licences, and which are fetched."""
    if as_json:
        for each in SETS.values():
            facts = {**asdict(each), "folder": str(data_folder() / each.folder), "fetched": is_whole(each)}
            click.echo(json.dumps(facts))
        return
    click.echo(_ROW.format("Name", "Fetched", "Size", "Holds", "Licence"))
    for each in SETS.values():
        size, contents = f"{each.megabytes} MB", f"{each.count:,} {each.contents}"
        state = "yes" if is_current(each) else "older" if is_whole(each) else "no"
        click.echo(_ROW.format(each.name, state, size, contents, each.licence))
    click.echo(f"\nFolder: {data_folder()}")


@command.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def fetch(names: Sequence[str]) -> None:
    """Build sets from their git repositories, by default all of them.

    `cc-sdk data list` gives the names. An interrupted run resumes, and a set that an earlier release built in
    another way is built again.
    """
    from cc_sdk.datasets.fetching import fetch_sets

    fetch_sets(sets_named(names or SETS), click.echo)


@command.command()
@click.argument("name")
def path(name: str) -> None:
    """Print the folder of a fetched set."""
    folder = require_data(name)
    [first, *others] = sets_named([name])
    click.echo((folder / first.folder).parent if others else folder / first.folder)
