"""Install trained networks in the zoo: python scripts/update_zoo.py TRAINED.keras... [--scenes FOLDER]

For int8 it evens out the trunk's channels, sets its ranges on 400 training scenes (also smoothed and in flat patches),
and refuses a mean drift above 0.2 degrees on 400 others.
"""

import os
import tempfile
from pathlib import Path

import click

from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.errors import CCError
from cc_sdk.modelfile.zoo import MAP_MODEL, WEIGHTS_FILE


def refresh_light_map() -> None:
    """The map network holds a copy of chromanet, which is to be the zoo's."""
    from cc_sdk.networks.chromanet.light_map import replace_estimator
    from cc_sdk.networks.conversion import write_zoo_files
    from cc_sdk.networks.saving import load_network, save_network

    network, record = load_network(MAP_MODEL)
    replace_estimator(network, load_network("chromanet")[0])
    with tempfile.TemporaryDirectory() as folder:
        save_network(network, record, Path(folder, WEIGHTS_FILE))
        click.echo(f"Gave {write_zoo_files(Path(folder, WEIGHTS_FILE))} the new chromanet.")


@click.command()
@click.argument("trained", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--scenes", default="intel_tau", show_default=True, help="For int8 ranges.")
def main(trained: tuple[str, ...], scenes: str) -> None:
    """Write the weights and exported files of each .keras file into models/NAME, with NAME from its record."""
    try:
        require_train_extra("Updating the zoo")
        os.environ["KERAS_BACKEND"] = "tensorflow"
        from cc_sdk.networks.conversion import write_zoo_files
        from cc_sdk.networks.saving import load_network

        for keras_path in trained:
            for path in sorted(write_zoo_files(keras_path, scenes=scenes).iterdir()):
                click.echo(f"{path.stat().st_size:>9} {path}")
        if any(load_network(path)[1].model == "chromanet" for path in trained):
            refresh_light_map()
    except CCError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
