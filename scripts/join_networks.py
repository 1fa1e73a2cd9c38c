"""Join trained chromanets into one that runs each on five views: python scripts/join_networks.py OUTPUT MEMBER..."""

from dataclasses import replace
from pathlib import Path

import click

from cc_sdk.cli.train_extra import require_train_extra


@click.command()
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("members", nargs=-1, required=True)
def main(output: Path, members: tuple[str, ...]) -> None:
    """MEMBERS are .keras files or zoo names. The network is named after the folder of OUTPUT, as a run's is."""
    require_train_extra("Joining networks")
    from cc_sdk.networks.chromanet.ensemble import build_chromanet_views
    from cc_sdk.networks.saving import load_network, save_network

    networks, records = zip(*map(load_network, members), strict=True)
    first, *others = (replace(record, model=output.resolve().parent.name) for record in records)
    if any(other != first for other in others):
        raise click.ClickException("The members must share their colour space, training data and licence.")
    save_network(build_chromanet_views(networks), first, output)


if __name__ == "__main__":
    main()
