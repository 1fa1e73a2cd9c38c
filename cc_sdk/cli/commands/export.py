"""cc-sdk export"""

import os
import tempfile
from pathlib import Path

import click

from cc_sdk.cameras import Camera, CameraLike
from cc_sdk.cli.train_extra import require_train_extra
from cc_sdk.files import refuse_to_overwrite
from cc_sdk.modelfile import LoadedModel, export_model
from cc_sdk.modelfile.check import DRIFT_LIMITS_DEG
from cc_sdk.modelfile.loaded_model import FILE_FORMATS, read_record
from cc_sdk.modelfile.record import PRECISIONS
from cc_sdk.modelfile.zoo import choose_model, file_name, zoo_folder


@click.command()
@click.option("--camera", help="A built-in name, a saved profile or any calibration file.")
@click.option(
    "--model",
    help="A zoo name or a .keras file. Default: chromanet, or chromanet_uncalibrated with no camera. "
    "With --target libcamera, chromanet_pi.",
)
@click.option("--precision", type=click.Choice(PRECISIONS, case_sensitive=False), default="float32", show_default=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="OUT.tflite or OUT.onnx; or NAME.h for the camera alone, as C data.",
)
@click.option(
    "--bundle",
    type=click.Path(path_type=Path, file_okay=False),
    help="Instead of -o: a folder with the library and the model in C, for boards, NPUs and Android. "
    "With --model chromanet and no --camera, it takes any camera at run time.",
)
@click.option(
    "--target",
    type=click.Choice(["libcamera"], case_sensitive=False),
    help="Write a Raspberry Pi's rpi.nn.awb model, and OUT_tuning.json to enable it. --camera is the tuning file.",
)
@click.option("--path-on-pi", help="With --target: where the model will be on the Pi. Default: where it is written.")
def command(
    camera: str | None,
    model: str | None,
    precision: str,
    output: Path | None,
    bundle: Path | None,
    target: str | None,
    path_on_pi: str | None,
) -> None:
    """Write a model file for one camera, a C library for a device, or a camera for that library."""
    if path_on_pi is not None and target is None:
        raise click.UsageError("--path-on-pi goes with --target libcamera.")
    if bundle and not (output or target):
        _export_bundle(model, bundle, camera, precision)
        return
    if bundle or output is None:
        raise click.UsageError("Give either -o FILE, with or without --target, or --bundle DIR.")
    refuse_to_overwrite(output, [camera] if camera else [])
    if target:
        _export_for_libcamera(model, output, camera, precision, path_on_pi)
    elif output.suffix.lower() == ".h":
        _export_camera(camera, output)
    else:
        exported = _export(model, output, camera, precision)
        _, limit = DRIFT_LIMITS_DEG[exported.record.precision]
        click.echo(f"Wrote {output}: {_describe(exported)}. On its test images it is within {limit} degrees of Keras.")


def _export_camera(camera: str | None, output: Path) -> None:
    from cc_sdk.targets.c_camera import write_camera_header

    if camera is None:
        raise click.UsageError("A header holds a camera: give --camera.")
    profile = Camera.load(camera)
    name = write_camera_header(profile, output)
    click.echo(f"Wrote {output}: {profile.name}. Include it, and set `.camera = &{name}` in cc_options.")


def _export_bundle(model: str | None, folder: Path, camera: str | None, precision: str) -> None:
    from cc_sdk.targets.bundle import write_bundle
    from cc_sdk.targets.vectors import STAND_IN_CAMERA

    is_for_any_camera = camera is None and model is not None and _space_of(model) == "reference"
    camera = STAND_IN_CAMERA if is_for_any_camera else camera
    models = [_export_to_memory(model, file_format, camera, precision) for file_format in FILE_FORMATS]
    float_model = models[0] if precision == "float32" else _export_to_memory(model, "tflite", camera, "float32")
    in_zoo = zoo_folder(choose_model(model, has_camera=camera is not None))
    has_int8 = in_zoo is not None and (in_zoo / file_name("tflite", int8=True)).exists()
    int8_model = _export_to_memory(model, "tflite", camera, "int8") if has_int8 else None
    if lacking := write_bundle(models, folder, float_model, int8_model, has_default_camera=not is_for_any_camera):
        click.echo(f"The model is not written as C, since the generator lacks {lacking}. Run it with an interpreter.")
    described = f"{models[0].record.model} for any camera" if is_for_any_camera else _describe(models[0])
    click.echo(f"Wrote {folder}: {described}. Its README.md says how to build and check it.")


def _space_of(model: str) -> str | None:
    if _is_keras_file(model):
        _prepare_keras()
        from cc_sdk.networks.saving import load_network

        return load_network(model)[1].space
    folder = zoo_folder(model)
    return read_record((folder / file_name("tflite", int8=False)).read_bytes(), "tflite").space if folder else None


def _export_for_libcamera(
    model: str | None, output: Path, camera: str | None, precision: str, path_on_pi: str | None
) -> None:
    from cc_sdk.targets.libcamera import DEFAULT_MODEL, PiTuning, write_libcamera

    if camera is None:
        raise click.UsageError("--target libcamera needs the sensor's tuning file as --camera.")
    tuning = PiTuning.read(camera)
    exported = _export_to_memory(model or DEFAULT_MODEL, "tflite", tuning.camera, precision)
    tuning_copy, path_on_pi = write_libcamera(exported, tuning, output, path_on_pi)
    click.echo(
        f"Wrote {output}: {exported.record.model} for {tuning.zones[1]} x {tuning.zones[0]} zones. "
        f"Use it with `rpicam-hello --tuning-file {tuning_copy}`, which needs the model at {path_on_pi} on the Pi "
        "(--path-on-pi changes that)."
    )


def _describe(exported: LoadedModel) -> str:
    record, (height, width) = exported.record, exported.input_size
    camera = exported.camera.name if exported.camera else "no camera"
    return (
        f"{record.model} ({record.space} space), {camera}, {record.precision}, "
        f"input {width} x {height}, {len(exported.content) / 1000:.0f} KB"
    )


def _export_to_memory(model: str | None, file_format: str, camera: CameraLike | None, precision: str) -> LoadedModel:
    with tempfile.TemporaryDirectory() as scratch:
        return _export(model, Path(scratch, f"model.{file_format}"), camera, precision)


def _export(model: str | None, output: Path, camera: CameraLike | None, precision: str) -> LoadedModel:
    if model is None or not _is_keras_file(model):
        return export_model(model, output, camera, precision)
    _prepare_keras()
    from cc_sdk.networks.conversion import export_network

    return export_network(model, output, camera, precision)


def _is_keras_file(model: str) -> bool:
    return Path(model).suffix.lower() == ".keras"


def _prepare_keras() -> None:
    # The converters are TensorFlow's, whichever back end trained the network. oneDNN would only add a banner.
    os.environ.update(KERAS_BACKEND="tensorflow", TF_ENABLE_ONEDNN_OPTS="0")
    require_train_extra("Exporting a .keras file")
