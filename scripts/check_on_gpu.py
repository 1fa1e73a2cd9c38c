"""Run an exported .tflite on LiteRT's GPU accelerator, in full and half precision, and compare it with the CPU.

    python scripts/check_on_gpu.py awb.tflite

On Linux it needs a Vulkan driver. Mesa's lavapipe, which runs on the CPU, will do if it is recent: 22.3 is not.
"""

import click
import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.gpu_options import GpuOptions
from ai_edge_litert.hardware_accelerator import HardwareAccelerator
from ai_edge_litert.options import Options

from cc_sdk.color import angle_deg
from cc_sdk.modelfile import load_model
from cc_sdk.modelfile.check import probe_images

MAX_DRIFT_DEG = 0.3


def gpu_estimates(content: bytes, frames: np.ndarray, full_precision: bool) -> list[np.ndarray]:
    options = Options(HardwareAccelerator.GPU, gpu_options=GpuOptions(enforce_f32=full_precision))
    compiled = CompiledModel.from_buffer(content, options=options)
    if not compiled.is_fully_accelerated():
        raise click.ClickException("Part of the graph was left on the CPU.")
    inputs, outputs = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
    estimates = []
    for frame in frames:
        inputs[0].write(frame[None])
        compiled.run_by_index(0, inputs, outputs)
        estimates.append(outputs[0].read(3, np.float32))
    return estimates


@click.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False))
def main(path: str) -> None:
    model = load_model(path)
    probes = np.maximum(probe_images(*model.input_size), 0).astype(np.float32)
    frames = np.array([*probes, probes[0] * 0, np.ones_like(probes[0]), probes[0] * 1e-3])
    on_cpu = [model.run(frame)[0] for frame in frames]
    for name, full_precision in (("full", True), ("half", False)):
        drift = angle_deg(gpu_estimates(model.content, frames, full_precision), on_cpu).max()
        click.echo(f"{name} precision: all on the GPU, at most {drift:.4f} degrees from the CPU")
        if not drift <= MAX_DRIFT_DEG:
            raise click.ClickException(f"The limit is {MAX_DRIFT_DEG} degrees.")


if __name__ == "__main__":
    main()
