"""Several files at a time."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from cc_sdk.cli.workers import in_processes
from cc_sdk.frames.strips import allowed_threads
from tests.pictures.files import COOL, WARM, encoded, run

CHECKOUT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def start(line, before="", **options):
    """The program, after the statements `before`."""
    program = f"{before}\nfrom cc_sdk.cli.__main__ import run; run()"
    command, environment = [sys.executable, "-c", program, *line.split()], os.environ | {"PYTHONPATH": str(CHECKOUT)}
    return subprocess.Popen(command, stdout=-1, stderr=-1, text=True, env=environment, **options)


def with_jpeg_writer(statement):
    """Each JPEG is written by this statement, which has `file`, and `height` for the picture's."""
    return f"""
import multiprocessing, os, time
from cc_sdk.pictures.formats import jpeg
multiprocessing.set_start_method("fork")
def writer(picture, _recolor):
    height = len(picture.pages[0].pixels)
    def write(file):
        file.write(b"begun"); file.flush()
        {statement}
    return write
jpeg.writer = writer
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_neither_files_nor_messages_depend_on_the_jobs():
    Path("in/a.png").write_bytes(encoded(cv2.resize(WARM, (1200, 900)), "PNG"))
    Path("in/b.jpg").write_bytes(encoded(WARM)[:300])
    for name, kind in ("c.jpg", "JPEG"), ("d.avif", "AVIF"), ("e.tif", "TIFF"), ("f.webp", "WEBP"):
        Path("in", name).write_bytes(encoded(COOL, kind))
    one = run("in -o out --jobs 1")
    Path("out").rename("one")
    three = run("in -o out --jobs 3")
    assert (three.exit_code, three.output) == (1, one.output)
    assert contents("out") == contents("one")
    assert len(contents("out")) == 5
    assert run("in/d.avif -o one").exit_code == 0


def test_spawned_processes_get_every_option():
    for name in "ab":
        Path(f"in/{name}.dng").write_bytes((CHECKOUT / "examples/sample.dng").read_bytes())
    np.save("lens.npy", np.linspace(1, 2, 27).reshape(3, 3, 3))
    line = "in -o out --jobs 2 --kelvin 3000 --duv 0.01 --camera nikon_d810 --shading lens.npy --flip h"
    spawned = start(f"balance {line}", "import multiprocessing; multiprocessing.set_start_method('spawn')")
    printed, messages = spawned.communicate()
    assert (spawned.returncode, messages) == (0, "")
    assert run(line).output == printed


@posix_only
def test_a_file_that_ends_its_process_costs_nothing_else():
    for index in range(6):
        Path(f"in/{index}.jpg").write_bytes(encoded(WARM[:33] if index in (1, 2) else WARM))
    program = start("balance in -o out -j 2", with_jpeg_writer("if height == 33: os.kill(os.getpid(), 9)"))
    printed, messages = program.communicate()
    assert program.returncode == 1
    assert [line[:8] for line in printed.splitlines()] == [f"in/{index}.jpg" for index in (0, 3, 4, 5)]
    assert [line[:34] for line in messages.splitlines()] == [f"Error: in/{n}.jpg: The process ended" for n in (1, 2)]
    assert sorted(contents("out")) == ["0.jpg", "3.jpg", "4.jpg", "5.jpg"]


@posix_only
@pytest.mark.parametrize(
    ("inputs", "number"), [("in", "SIGINT"), ("in", "SIGTERM"), ("in", "SIGHUP"), ("in/0.jpg", "SIGTERM")]
)
def test_an_interrupted_run_leaves_no_partial_file_or_process(inputs, number):
    for index in range(3):
        Path(f"in/{index}.jpg").write_bytes(encoded(WARM))
    # A test run in the background would hand down signals that are ignored.
    before = "import signal; signal.signal(1, signal.SIG_DFL); signal.signal(2, signal.default_int_handler)"
    before += with_jpeg_writer("time.sleep(60)")
    program = start(f"balance {inputs} -o out -j 2", before, start_new_session=True)
    while not list(Path("out").glob(".*.partial")) and program.poll() is None:
        time.sleep(0.01)
    (os.kill if number == "SIGTERM" else os.killpg)(program.pid, getattr(signal, number))
    # The pipes close only when every process has ended.
    _, messages = program.communicate(timeout=30)
    assert program.returncode != 0
    assert "Traceback" not in messages
    assert contents("out") == {}


@posix_only
@pytest.mark.parametrize("suffix", ["tif", "png", "bmp"])
def test_a_disk_that_fills_is_named_as_the_cause(suffix):
    Path("a.jpg").write_bytes(encoded(cv2.resize(WARM, (600, 400))))
    limit = (
        "import resource, sys; sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (9000,) * 2)"
    )
    _, messages = start(f"balance a.jpg -o out/a.{suffix}", limit).communicate()
    assert messages == f"Error: a.jpg: Cannot write out/a.{suffix}: File too large.\n"
    assert contents("out") == {}


def fail_once(name):
    is_first = not Path(name).exists()
    Path(name).touch()
    if is_first and name == "killed":
        os._exit(1)
    return "no memory" if is_first and name == "hungry" else name


def test_what_failed_beside_others_is_tried_again_alone():
    names = ["a", "killed", "b", "hungry", "c"]
    with closing(in_processes(fail_once, names, 2, "no memory".__eq__, print)) as results:
        assert list(results) == names


def threads(_item):
    return cv2.getNumThreads()


@pytest.mark.parametrize(("cores", "jobs", "each"), [(4, None, 1), (4, 2, 2), (4, 9, 1), (16, None, 2)])
def test_the_jobs_share_the_cores(monkeypatch, cores, jobs, each):
    monkeypatch.setattr("cc_sdk.cli.workers.allowed_threads", lambda: cores)
    before = allowed_threads()
    assert set(in_processes(threads, range(9), jobs, lambda _: False, print)) == {each}
    assert allowed_threads() == before
