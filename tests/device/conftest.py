"""The C library behind a driver program: under the sanitizers, and on aarch64."""

from pathlib import Path

import pytest

from cc_sdk.modelfile import load_model
from cc_sdk.modelfile.c_header import camera_header
from tests.device.library import SOURCES, Library, shaded_camera
from tests.device.tools import STRICT_C99, run, tool

BUILDS = {
    "sanitized": ("gcc", ["-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"], []),
    "aarch64": ("aarch64-linux-gnu-gcc", ["-O2", "-static"], ["qemu-aarch64", "-cpu", "cortex-a72"]),
}


@pytest.fixture(scope="session", params=BUILDS)
def c(request, tmp_path_factory):
    compiler, flags, emulator = BUILDS[request.param]
    if emulator:
        tool(emulator[0])
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "cc_camera.h").write_text(camera_header(load_model("chromanet", shaded_camera())))
    programs = [SOURCES / f"programs/{name}.c" for name in ("raw_file", "npy_file", "correction_options")]
    sources = [*SOURCES.glob("src/*.c"), *programs, Path(__file__).with_name("driver.c")]
    includes = [f"-I{path}" for path in (folder, SOURCES / "include", SOURCES / "programs")]
    run(tool(compiler), *STRICT_C99, *flags, *includes, *sources, "-lm", "-o", folder / "driver")
    return Library([*emulator, folder / "driver"], folder)
