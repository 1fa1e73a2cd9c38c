"""Size and drift from float32 of the chromanet networks at each precision, as a Markdown table.

python benchmarks/precisions.py [THUMBNAILS]
"""

import tempfile
from pathlib import Path

import click
import numpy as np

from cc_sdk.color import angle_deg
from cc_sdk.datasets import load_scenes
from cc_sdk.datasets.store import script_data
from cc_sdk.modelfile import LoadedModel, export_model, load_model
from cc_sdk.networks.export.quantization import sample_images


def estimates(model: LoadedModel, images: np.ndarray) -> list[np.ndarray]:
    return [model.run(image)[0] for image in images]


@click.command()
@click.argument("thumbnails", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(thumbnails: Path | None) -> None:
    """THUMBNAILS is the .npz of one built-in camera. By default it is Gehler-Shi's Canon 5D."""
    thumbnails = thumbnails or script_data("frames") / "frames/gehler_shi/canon_5d.npz"
    click.echo("| Model | Precision | .tflite size | .tflite drift, mean / max | .onnx drift, mean / max |")
    click.echo("|---|---|---|---|---|")
    for name, camera in (("chromanet", thumbnails.stem), ("chromanet_uncalibrated", None), ("chromanet_srgb", None)):
        full = load_model(name, camera)
        scenes = load_scenes(thumbnails, full.input_size)
        images = sample_images(scenes, "srgb") if full.record.space == "srgb" else scenes.images
        expected = estimates(full, images)
        for precision in ("float32", "float16", "int8"):
            with tempfile.TemporaryDirectory() as folder:
                files = [export_model(name, f"{folder}/awb.{kind}", camera, precision) for kind in ("tflite", "onnx")]
            drifts = (angle_deg(estimates(file, images), expected) for file in files)
            cells = " | ".join(f"{drift.mean():.3f} / {drift.max():.3f}" for drift in drifts)
            click.echo(f"| `{name}` | {precision} | {len(files[0].content) / 1000:.0f} KB | {cells} |")


if __name__ == "__main__":
    main()
