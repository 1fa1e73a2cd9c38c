import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import pytest
from PIL import ImageFile

from cc_sdk.correction.photographs.gains import Correction
from tests.pictures.files import COOL, WARM, balance, encoded, run


def put(*names, content=encoded(WARM)):  # noqa: B008
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*"))


def test_outputs_mirror_the_folders_and_a_rerun_does_not_read_them():
    put("in/a.jpg", "in/2021/a.jpg", "in/2021/june/b.jpg", "in/.cache/c.jpg")
    if os.name == "posix":
        Path("in/2021/loop").symlink_to("..")
    for _ in range(2):
        assert balance("in --recursive -o in/out") == ""
        assert listing("in/out") == ["2021/a.jpg", "2021/june/b.jpg", "a.jpg"]
    assert len([json.loads(line) for line in run("in/2021/june in/out -r --json", "estimate").stdout.splitlines()]) == 4


def test_several_folders_are_mirrored_under_their_names():
    put("in/a.jpg", "more/a.jpg", "c.jpg")
    balance("in more c.jpg -r -o out")
    assert listing("out") == ["c.jpg", "in/a.jpg", "more/a.jpg"]


@pytest.mark.parametrize("line", ["balance in -o out", "estimate in"])
def test_whatever_is_left_out_is_named_but_for_companion_files(line):
    left_out = ["b.GPR", "c.jxl", "d.x3f", "e.bin", "no_suffix", ".f.jpg", "g.MOV"]
    put(
        "in/a.jpg",
        "in/sub/a.jpg",
        *(f"in/{name}" for name in (*left_out, "a.xmp", "notes.txt", "._a.jpg", ".DS_Store")),
    )
    command, rest = line.split(maxsplit=1)
    result = run(rest, command)
    assert result.exit_code == 0
    assert sorted(Path(note.split(": ")[1]).name for note in result.stderr.splitlines()) == sorted([*left_out, "sub"])


@pytest.mark.parametrize("output", ["out/a.jpg", "out"])
def test_a_different_file_is_replaced_only_on_request(output):
    put("a.jpg")
    put("out/a.jpg", content=encoded(COOL))
    result = run(f"a.jpg -o {output}")
    assert (result.exit_code, "--overwrite" in result.stderr) == (1, True)
    assert Path("out/a.jpg").read_bytes() == encoded(COOL)
    balance(f"a.jpg -o {output} --overwrite")
    balance(f"a.jpg -o {output}")


def test_a_rerun_looks_at_each_file_a_fixed_number_of_times(monkeypatch):
    counts, calls, stat = [], [], os.stat
    monkeypatch.setattr(os, "stat", lambda *args, **options: calls.append(args) or stat(*args, **options))
    monkeypatch.setattr("cc_sdk.cli.workers.in_processes", lambda work, items, *_: map(work, items))
    for files in (10, 40):
        put(*(f"in/{index}.jpg" for index in range(files)))
        balance("in -o out")
        calls.clear()
        balance("in -o out")
        counts.append(len(calls))
    assert counts[1] <= 4 * counts[0]


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252"])
def test_a_name_that_the_console_lacks_is_escaped(encoding):
    put("in/港.jpg")
    command = [sys.executable, "-c", "from cc_sdk.cli.main import main; main()", "estimate", "in"]
    result = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert rb"\u6e2f.jpg: rgb" in result.stdout


@pytest.mark.parametrize(
    ("owner", "name", "error"),
    [
        (ImageFile.ImageFile, "load", MemoryError()),
        (ImageFile.ImageFile, "load", OSError("out of memory error when reading image file")),
        (Correction, "apply", cv2.error("(-4:Insufficient memory) Failed to allocate 72000000 bytes")),
        (ImageFile, "_save", MemoryError()),
    ],
)
def test_running_out_of_memory_is_called_that(monkeypatch, owner, name, error):
    def fail(*_args, **_options):
        raise error

    put("a.jpg")
    monkeypatch.setattr(owner, name, fail)
    result = run("a.jpg -o out.jpg")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: a.jpg: There is not enough memory.")
    assert len(result.stderr.splitlines()) == 1


def test_a_picture_keeps_its_name_before_a_heic_and_before_a_number():
    put("in/a.heic", "in/a.jpg", "in/a-2.jpg", "in/b/a-3.jpg")
    lines = run("in in/b/a-3.jpg -o out").stdout.splitlines()
    names = {tuple(Path(path).name for path in line.partition(": ")[0].split(" -> ")) for line in lines}
    assert names == {("a.heic", "a-4.jpg"), ("a.jpg", "a.jpg"), ("a-2.jpg", "a-2.jpg"), ("a-3.jpg", "a-3.jpg")}
