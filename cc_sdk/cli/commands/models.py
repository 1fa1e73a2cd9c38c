"""cc-sdk models"""

import json
from typing import Any

import click

from cc_sdk.files import bundled_folder
from cc_sdk.modelfile import load_model, zoo_names
from cc_sdk.modelfile.record import PRECISIONS
from cc_sdk.modelfile.zoo import file_name
from cc_sdk.runtime.classical import METHODS

_TAKES = {
    "reference": "linear, with a camera",
    "any": "linear, any sensor",
    "srgb": "finished photographs",
    "native": "linear, one sensor",
}
_ROW = "{:<24}{:<23}{:<9}{:>8}  {:<16}{}"


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object per model.")
def command(as_json: bool) -> None:
    """List the networks and classical methods that --model takes."""
    networks = [_describe(name) for name in zoo_names()]
    if as_json:
        for row in (*networks, *({"name": name, "kind": "classical"} for name in METHODS)):
            click.echo(json.dumps(row))
        return
    click.echo(_ROW.format("Network", "Takes", "Input", "Size", "Expected error", "Precisions"))
    for row in networks:
        height, width = row["input_size"]
        size, error = f"{row['size_bytes'] / 1000:.0f} KB", "yes" if row["predicts_error"] else "no"
        precisions = ", ".join(row["precisions"])
        click.echo(_ROW.format(row["name"], _TAKES[row["space"]], f"{width} x {height}", size, error, precisions))
    click.echo(f"\nClassical methods, which need no camera: {', '.join(METHODS)}")
    click.echo(f"Licence of the weights: {', '.join(sorted({row['licence'] for row in networks}))}")
    click.echo(f"Model cards: {bundled_folder('models')}")


def _describe(name: str) -> dict[str, Any]:
    folder = bundled_folder("models") / name
    model = load_model(folder / file_name("tflite"))
    has_int8 = (folder / file_name("tflite", int8=True)).exists()
    return {
        "name": name,
        "kind": "network",
        "space": model.record.space,
        "input_size": model.input_size,
        "size_bytes": len(model.content),
        "predicts_error": model.predicts_error,
        "precisions": [precision for precision in PRECISIONS if has_int8 or precision != "int8"],
        "training_data": model.record.training_data,
        "licence": model.record.licence,
    }
