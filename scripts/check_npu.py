"""Compile a bundle's trunk for an Ethos-U55 with Vela, and run it on TFLite Micro against the bundle's vector.

Usage: python scripts/check_npu.py BUNDLE

It uses no code of ours, so that it runs in an environment with only `ethos-u-vela` and `tflite-micro`. It fails if an
operator is left to the CPU, or if TFLite Micro's results are not the vector's.
"""

import csv
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tflite_micro import runtime

ARENA_BYTES = 48 * 1024


def check_placement(trunk):
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("vela"), trunk, "--accelerator-config", "ethos-u55-128"]
        command += ["--config", "Arm/vela.ini", "--system-config", "Ethos_U55_High_End_Embedded"]
        command += ["--memory-mode", "Shared_Sram", "--output-dir", folder]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        (summary,) = csv.DictReader(next(Path(folder).glob("*summary*.csv")).read_text().splitlines())
    on_cpu, on_npu = (int(re.search(rf"{unit} operators = (\d+)", printed)[1]) for unit in ("CPU", "NPU"))
    print(
        f"Ethos-U55-128: {on_npu} of {on_cpu + on_npu} operators, "
        f"{float(summary['sram_memory_used']):.0f} KiB of SRAM, "
        f"{float(summary['off_chip_flash_memory_used']):.0f} KiB of flash, "
        f"{1000 * float(summary['inference_time']):.2f} ms by Vela's estimate"
    )
    return on_cpu == 0 and on_npu > 0


def check_results(trunk, vectors):
    interpreter = runtime.Interpreter.from_file(str(trunk), arena_size=ARENA_BYTES)
    shape = interpreter.get_input_details(0)["shape"]
    interpreter.set_input(np.fromfile(vectors / "trunk_input.i8", np.int8).reshape(shape), 0)
    interpreter.invoke()
    apart = max(
        np.abs(interpreter.get_output(index).ravel().astype(int) - np.fromfile(path, np.int8)).max()
        for index, path in enumerate(sorted(vectors.glob("trunk_output_*.i8")))
    )
    print(f"TFLite Micro, in an arena of {ARENA_BYTES // 1024} KiB: at most {apart} codes from the vector")
    return apart == 0


if __name__ == "__main__":
    bundle = Path(sys.argv[1])
    trunk = bundle / "npu/trunk.tflite"
    sys.exit(not all([check_placement(trunk), check_results(trunk, bundle / "vectors")]))
