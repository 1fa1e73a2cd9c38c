"""Run exported models with nothing but NumPy and a stock interpreter: resize, invoke, divide.

    python examples/run_tflite.py [MODEL.tflite ...]

It works with ai-edge-litert or with its predecessor, tflite-runtime. With no argument it exports a model first.
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:
    from tflite_runtime.interpreter import Interpreter

CLIP_LEVEL = 0.98
LIGHT = np.array([0.75, 1.0, 0.5])


def simulated_frame() -> np.ndarray:
    """Coloured patches under a warm light: (768, 768, 3) linear camera RGB, black at 0 and white at 1."""
    random = np.random.default_rng(0)
    surfaces = random.uniform(0.1, 0.7, (12, 12, 1)) * random.uniform(0.7, 1.2, (12, 12, 3))
    return (surfaces * LIGHT).repeat(64, axis=0).repeat(64, axis=1)


def thumbnail(frame: np.ndarray, height: int, width: int) -> np.ndarray:
    """The mean of each block's unclipped pixels, and 0 for a block that has none."""
    usable = frame.max(axis=2, keepdims=True) < CLIP_LEVEL
    rows, columns = np.arange(height) * frame.shape[0] // height, np.arange(width) * frame.shape[1] // width
    sums, counts = (np.add.reduceat(np.add.reduceat(x, rows, 0), columns, 1) for x in (frame * usable, usable * 1))
    return (sums / np.maximum(counts, 1)).astype(np.float32)


def report(model_path: str) -> None:
    interpreter = Interpreter(model_path=model_path)
    interpreter.allocate_tensors()
    image = interpreter.get_input_details()[0]
    _, height, width, _ = image["shape"]

    interpreter.set_tensor(image["index"], thumbnail(simulated_frame(), height, width)[None])
    interpreter.invoke()
    outputs = {
        output["name"]: interpreter.get_tensor(output["index"])[0] for output in interpreter.get_output_details()
    }

    illuminant = outputs["illuminant"]
    if not np.isfinite(illuminant).all():
        sys.exit(f"{model_path} gave {illuminant}")
    print(model_path, "gains", illuminant[1] / illuminant, *(f"{name} {value}" for name, value in outputs.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        paths = sys.argv[1:]
        if not paths:
            paths = [str(Path(folder) / "awb.tflite")]
            command = Path(sysconfig.get_path("scripts")) / "cc-sdk"
            subprocess.run([command, "export", "--camera", "sony_imx135", "-o", paths[0]], check=True)
        for path in paths:
            report(path)
