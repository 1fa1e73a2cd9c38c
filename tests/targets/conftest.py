"""A bundle, and its C library behind a driver program: under the sanitizers, and on aarch64."""

from pathlib import Path

import pytest

from tests.targets.library import Library, shaded_camera
from tests.targets.tools import SANITIZERS, STRICT_C99, export, run, tool

BUILDS = {
    "sanitized": ("gcc", ["-O1", *SANITIZERS], []),
    "aarch64": ("aarch64-linux-gnu-gcc", ["-O2", "-static"], ["qemu-aarch64", "-cpu", "cortex-a72"]),
}


@pytest.fixture(scope="session")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "my bundle"
    shaded_camera().save(folder.with_name("camera.json"))
    result = export("--camera", folder.with_name("camera.json"), "--bundle", folder)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def any_camera_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("any")
    result = export("--model", "chromanet", "--bundle", folder)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session", params=BUILDS)
def c(request, bundle, tmp_path_factory):
    compiler, flags, emulator = BUILDS[request.param]
    if emulator:
        tool(emulator[0])
    folder = tmp_path_factory.mktemp(request.param)
    programs = [*bundle.glob("programs/*_file.c"), *bundle.glob("programs/*_options.c")]
    sources = [*bundle.glob("src/*.c"), *programs, Path(__file__).with_name("driver.c")]
    includes = [f"-I{bundle}/include", f"-I{bundle}/programs"]
    run(tool(compiler), *STRICT_C99, *flags, *includes, *sources, "-lm", "-o", folder / "driver")
    return Library([*emulator, folder / "driver"], folder)
