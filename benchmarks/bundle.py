"""The bundle's generated model: its time beside LiteRT's, its size on a Cortex-M4, and its drift on real scenes.

Usage: python benchmarks/bundle.py [drift]
"""

import ctypes
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cc_sdk import Frame, make_thumbnail
from cc_sdk.color import angle_deg
from cc_sdk.datasets.store import script_data
from cc_sdk.modelfile import load_model
from cc_sdk.modelfile.check import probe_images
from cc_sdk.modelfile.tflite_file import Session

CAMERA = "sony_imx135"
BUILDS = ["gcc -O2", "clang -O2", "gcc -Os"]
CORTEX_M4 = "arm-none-eabi-gcc -O2 -mcpu=cortex-m4 -mfloat-abi=hard -ffunction-sections -fdata-sections -Iinclude"
FIRMWARE = Path(__file__).with_name("bundle_firmware.c").resolve()
EXPORTED_CALLS = Path(__file__).resolve().parents[1] / "tests/targets/exported_calls.c"
WORKSPACE_VALUES = 2**20


def shell(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


class Library:
    def __init__(self, compiler, bundle):
        name = "".join(filter(str.isalnum, compiler))
        shell(f"{compiler} -shared -fPIC -Iinclude src/*.c {EXPORTED_CALLS} -lm -o {name}.so", bundle)
        self.calls, self.work = ctypes.CDLL(f"{bundle}/{name}.so"), np.zeros(WORKSPACE_VALUES, "f4")
        self.trunk = Session((bundle / "npu/trunk.tflite").read_bytes())

    def whole(self, tensor):
        self.work[: tensor.size], light = tensor.ravel(), np.zeros(3, "f4")
        self.calls.from_tensor(self.work.ctypes, light.ctypes)
        return light

    def around_trunk(self, tensor):
        self.work[: tensor.size], light = tensor.ravel(), np.zeros(3, "f4")
        features = np.zeros(self.trunk.input_shape, "i1")
        self.calls.before_trunk(self.work.ctypes, features.ctypes)
        outputs = self.trunk.run(features)
        pointers = np.array([each.ctypes.data for each in outputs], np.uintp)
        self.calls.after_trunk(self.work.ctypes, pointers.ctypes, light.ctypes)
        return light


def milliseconds(run, tensor, calls=30):
    start = time.process_time()
    for _ in range(calls):
        run(tensor)
    return 1000 * (time.process_time() - start) / calls


def print_times(libraries, model):
    tensor, runs = probe_images(*model.input_size)[0].astype("f4"), {"LiteRT": model.run}
    runs |= {f"`{build}`": library.whole for build, library in libraries.items()}
    medians = np.median([[milliseconds(run, tensor) for run in runs.values()] for _ in range(15)], axis=0)
    print("| The model on | ms | Times LiteRT's |\n|---|---|---|")
    for name, median in zip(runs, medians, strict=True):
        print(f"| {name} | {median:.2f} | {median / medians[0]:.1f} |")


def print_sizes(bundle):
    shell(f"{CORTEX_M4} -c src/*.c", bundle)
    shell(f"{CORTEX_M4} -nostartfiles -Wl,--gc-sections,-e,main --specs=nano.specs {FIRMWARE} *.o -lm", bundle)
    text, data, bss = map(int, shell("arm-none-eabi-size a.out", bundle).splitlines()[1].split()[:3])
    startup = "--specs=rdimon.specs -Wl,--section-start=.vectors=0 programs/cortex_m/startup.c"
    shell(f"{CORTEX_M4} -DMEASURE {startup} {FIRMWARE} *.o -lm", bundle)
    qemu = "qemu-system-arm -machine mps2-an386 -nographic -semihosting -icount shift=0 -kernel a.out </dev/null"
    instructions, stack = map(int, shell(qemu, bundle).split())
    print(
        f"\nCortex-M4: {(text + data) / 1000:.0f} KB of flash, {(data + bss) / 1000:.0f} KB of RAM, "
        f"{stack / 1000:.1f} KB of stack, {instructions / 1e6:.0f} million instructions for a 640 x 480 mosaic\n"
    )


def print_drift(library, model, data):
    print("| Scenes | Count | C, largest angle | With the trunk, mean | largest |\n|---|---|---|---|---|")
    for name in ("gehler_shi", "nus"):
        images = np.concatenate([np.load(path)["images"] for path in sorted(data.glob(f"thumbnails/{name}/*.npz"))])
        frames = (Frame(image.astype("f4"), None, 0, 1, encoding="linear") for image in images)
        tensors = [make_thumbnail(frame, model.input_size).pixels for frame in frames]
        expected = [model.run(each)[0] for each in tensors]
        whole, cut = (angle_deg(list(map(run, tensors)), expected) for run in (library.whole, library.around_trunk))
        print(f"| {name} | {len(tensors)} | {whole.max():.4f} | {cut.mean():.3f} | {cut.max():.2f} |")


with tempfile.TemporaryDirectory() as folder:
    bundle = Path(folder)
    shell(f"cc-sdk export --camera {CAMERA} --bundle .", bundle)
    model, libraries = load_model(bundle / "model.tflite"), {build: Library(build, bundle) for build in BUILDS}
    print_times(libraries, model)
    print_sizes(bundle)
    if sys.argv[1:]:
        print_drift(libraries[BUILDS[0]], model, script_data("gehler_shi", "nus"))
