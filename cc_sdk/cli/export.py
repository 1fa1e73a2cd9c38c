"""cc-sdk export"""

import os
from pathlib import Path

import click

from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.files import refuse_to_overwrite
from cc_sdk.modelfile import LoadedModel, export_model
from cc_sdk.modelfile.record import PRECISIONS


@click.command()
@click.option("--camera", help="A built-in name, a saved profile or any calibration file.")
@click.option(
    "--model", help="A zoo name or a .keras file. Default: chromanet, or chromanet_uncalibrated with no camera."
)
@click.option("--precision", type=click.Choice(PRECISIONS, case_sensitive=False), default="float32", show_default=True)
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="OUT.tflite or OUT.onnx.")
def command(camera: str | None, model: str | None, precision: str, output: Path) -> None:
    """Write a model with the camera baked in: camera RGB in, illuminant out."""
    refuse_to_overwrite(output, [camera] if camera else [])
    exported = _export(model, output, camera, precision)
    record, (height, width) = exported.record, exported.input_size
    target = exported.camera.name if exported.camera else "no camera"
    click.echo(
        f"Wrote {output}: {record.model} ({record.space} space), {target}, {record.precision}, "
        f"input {width} x {height}, {len(exported.content) / 1000:.0f} KB. It gives the numbers that Keras gave."
    )


def _export(model: str | None, output: Path, camera: str | None, precision: str) -> LoadedModel:
    if model is None or Path(model).suffix.lower() != ".keras":
        return export_model(model, output, camera, precision)
    # The converters are TensorFlow's, whichever back end trained the network. oneDNN would only add a banner.
    os.environ.update(KERAS_BACKEND="tensorflow", TF_ENABLE_ONEDNN_OPTS="0")
    require_train_extra("Exporting a .keras file")
    from cc_sdk.networks.conversion import export_network

    return export_network(model, output, camera, precision)
