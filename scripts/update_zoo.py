"""Install trained networks in the zoo: python scripts/update_zoo.py TRAINED.keras... [--scenes FOLDER]"""

import os
from pathlib import Path

import click

from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.errors import CCError


def training_scenes() -> Path | None:
    return Path(data, "thumbnails", "intel_tau") if (data := os.environ.get("CC_SDK_DATA")) else None


@click.command()
@click.argument("trained", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False))
@click.option("--scenes", default=training_scenes, help="For int8 ranges. Default: $CC_SDK_DATA/thumbnails/intel_tau.")
def main(trained: tuple[str, ...], scenes: str | None) -> None:
    """Write the weights and exported files of each .keras file into models/NAME, with NAME from its record."""
    try:
        require_train_extra("Updating the zoo")
        os.environ["KERAS_BACKEND"] = "tensorflow"
        from cc_sdk.networks.conversion import write_zoo_files

        for keras_path in trained:
            for path in sorted(write_zoo_files(keras_path, scenes=scenes).iterdir()):
                click.echo(f"{path.stat().st_size:>9} {path}")
    except CCError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
