"""Compilers and runtimes, which a developer may lack but CI must have."""

import os
import shutil
import subprocess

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
