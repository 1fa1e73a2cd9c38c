"""Compilers and runtimes, which a developer may lack but CI must have."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk.cli.main import main

STRICT_C99 = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


def require(found, name):
    if not found:
        (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(f"{name} is not installed")


def tool(name):
    require(shutil.which(name), name)
    return name


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


def build_java(bundle, folder, driver):
    """Returns a call that gives the driver a list of commands, and returns its answers."""
    here = Path(__file__).parent
    run(tool("cmake"), "-S", bundle / "android", "-B", folder, f"-DCMAKE_C_FLAGS={' '.join(STRICT_C99)}")
    run("cmake", "--build", folder, "--parallel", "2")
    sources = [*bundle.glob("android/**/*.java"), *here.glob("android_stand_ins/**/*.java"), here / f"{driver}.java"]
    run(tool("javac"), "--release", "8", "-Xlint:all,-options", "-Werror", "-d", folder, *sources)

    def call(commands):
        words = ([",".join(map(str, np.ravel(each))) for each in command] for command in commands)
        text = "\n".join(map("\t".join, words))
        printed = run(tool("java"), "-Xcheck:jni", f"-Djava.library.path={folder}", "-cp", folder, driver, input=text)
        return [json.loads(line) for line in printed.splitlines()]

    return call
