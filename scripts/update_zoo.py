"""Install a trained network in the zoo: python scripts/update_zoo.py TRAINED.keras [--name NAME]"""

from pathlib import Path

import click

from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.errors import CCError

ZOO = Path(__file__).parents[1] / "models"


@click.command()
@click.argument("trained", type=click.Path(exists=True, dir_okay=False))
@click.option("--name", help="The folder under models/. Default: the name in the network's record.")
def main(trained: str, name: str | None) -> None:
    """Write the weights and the exported files of a zoo folder from the .keras file TRAINED."""
    try:
        require_train_extra("Updating the zoo")
        from cc_sdk.networks.conversion import write_zoo_files
        from cc_sdk.networks.saving import load_network

        folder = ZOO / (name or load_network(trained)[1].model)
        write_zoo_files(trained, folder)
    except CCError as error:
        raise click.ClickException(str(error)) from error
    for path in sorted(folder.iterdir()):
        click.echo(f"{path.stat().st_size:>9} {path.relative_to(ZOO)}")


if __name__ == "__main__":
    main()
