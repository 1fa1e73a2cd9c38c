"""How fetching goes with each kind of server and each failure, and how the sets are found afterwards."""

import errno
import http.server
import json
import os
import sqlite3
import threading
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk import CCError
from cc_sdk.cli.main import main
from cc_sdk.datasets import load_scenes
from cc_sdk.datasets.catalogue import DMCC, FOLDS, PCC
from cc_sdk.datasets.fetching.git import Repository
from cc_sdk.datasets.store import locate, script_data
from tests.datasets.mirrors import git, npy, thumbnail_sources

A_SCENE = "dataset/CC2018/numpy_data/87_IMG_0281.npy"


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == fails, result.output
    return result.output


def fetched():
    return [row["name"] for row in map(json.loads, run("data", "list", "--json").splitlines()) if row["fetched"]]


@pytest.fixture
def served(mirrors):
    sources = thumbnail_sources()
    mirrors.serve(FOLDS, sources[FOLDS])
    mirrors.serve(PCC, scenes := sources[PCC])
    return scenes


def add_program(name, script, folder, monkeypatch):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_only_the_pinned_commit_and_the_needed_files_are_fetched_and_they_are_kept(mirrors, tmp_path):
    mirrors.serve(PCC, {"a": b"earlier"})
    server = mirrors.serve(PCC, {"a": b"pinned", "b": b"second", "large": b"not needed"})
    mirrors.serve(PCC, {"a": b"later"}, pin=False)
    assert Repository(PCC, tmp_path / "clone").read(["a"]) == [b"pinned"]
    kinds = git(tmp_path / "clone", "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()
    assert sorted(kinds) == [b"blob", b"commit", b"tree"]

    server.rename(tmp_path / "away")
    assert Repository(PCC, tmp_path / "clone").read(["a"]) == [b"pinned"]
    with pytest.raises(CCError, match="Cannot fetch"):
        Repository(PCC, tmp_path / "clone").read(["b"])
    (tmp_path / "away").rename(server)
    (tmp_path / "clone/config.lock").touch()
    assert Repository(PCC, tmp_path / "clone").read(["a", "b"]) == [b"pinned", b"second"]


@pytest.mark.parametrize("is_tip", [True, False])
@pytest.mark.parametrize(("protocol", "filters"), [(2, False), (0, False), (0, True)])
def test_plainer_servers_give_the_same_files(mirrors, tmp_path, protocol, filters, is_tip):
    git(tmp_path, "config", "--global", "protocol.version", str(protocol))
    mirrors.serve(PCC, {"a": b"pinned", "b": b"second"}, filters=filters)
    if not is_tip:
        mirrors.serve(PCC, {"a": b"later"}, pin=False, filters=filters)
    repository = Repository(PCC, tmp_path / "clone")
    assert repository.read(["a"]) + repository.read(["b"]) == [b"pinned", b"second"]


@pytest.mark.parametrize("protocol", [0, 2])
def test_a_mirror_without_the_pinned_commit_is_refused(mirrors, tmp_path, protocol):
    git(tmp_path, "config", "--global", "protocol.version", str(protocol))
    mirrors.serve(DMCC, thumbnail_sources()[DMCC], pin=False)
    assert f"does not hold the pinned commit {DMCC.commit}" in run("data", "fetch", "intel_tau", fails=True)
    assert not fetched()


def test_one_unreachable_source_does_not_stop_the_other_sets(served):
    output = run("data", "fetch", "frames", "gehler_shi", fails=True)
    assert "Cannot fetch https://github.com/smikims/ffcc. Check the network" in output
    assert output.endswith("cc-sdk data fetch frames\n")
    assert fetched() == ["gehler_shi"]


def test_a_fetched_set_needs_neither_git_nor_the_network(served, monkeypatch, data):
    run("data", "fetch", "gehler_shi")
    monkeypatch.setenv("PATH", "")
    assert "Already in" in run("data", "fetch", "gehler_shi")
    assert run("data", "path", "gehler_shi").strip() == str(data / "thumbnails" / "gehler_shi")
    assert "needs git" in run("data", "fetch", "nus", fails=True)


def test_an_old_git_and_an_unknown_name_are_refused_at_once(mirrors, tmp_path, monkeypatch, data):
    assert "nus, intel_tau" in run("data", "fetch", "nus", "cube", fails=True)
    add_program("git", "echo git version 2.25.1", tmp_path, monkeypatch)
    assert "2.29 or later" in run("data", "fetch", fails=True)
    assert not data.exists()


def test_a_full_disk_leaves_no_set_and_the_next_try_needs_no_network(served, mirrors, monkeypatch, data):
    def write_bytes(path, content, write=Path.write_bytes):
        if path.name == "canon_5d.npz":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_bytes)
        assert "No space left on device. Make room" in run("data", "fetch", "gehler_shi", fails=True)
    assert not list(data.rglob("*.npz"))
    mirrors.folder.rename(mirrors.folder.with_name("away"))
    run("data", "fetch", "gehler_shi")
    assert len(load_scenes("gehler_shi")) == 4


@pytest.mark.parametrize("lost", ["gehler_shi/canon_5d.npz", "index.csv"])
def test_a_set_that_lost_a_file_is_refused_and_mended(served, data, lost):
    run("data", "fetch", "gehler_shi")
    (data / "thumbnails" / lost).unlink()
    (notes := data / "thumbnails/gehler_shi/notes.md").write_text("mine")
    assert "Run: cc-sdk data fetch gehler_shi" in run("evaluate", "gehler_shi", fails=True)
    run("data", "fetch", "gehler_shi")
    assert list(load_scenes("gehler_shi").folds) == [1, 2, 2, 1]
    assert notes.read_text() == "mine"


def test_a_second_fetch_is_told_to_wait(served, data):
    (data / ".fetching").mkdir(parents=True)
    with closing(sqlite3.connect(data / ".fetching/lock")) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        assert "Another `cc-sdk data fetch`" in run("data", "fetch", "gehler_shi", fails=True)


def test_a_pickle_is_not_opened(served, mirrors, tmp_path):
    class Marker:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    mirrors.serve(PCC, {**served, A_SCENE: npy(np.array([Marker()]))})
    assert "87_IMG_0281.npy" in run("data", "fetch", "gehler_shi", fails=True)
    assert not (tmp_path / "opened").exists()
    assert not fetched()


def test_an_lfs_pointer_is_followed_and_never_taken_for_the_file(mirrors, tmp_path, monkeypatch):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{sha256(b'large').hexdigest()}\nsize 5\n"
    mirrors.serve(PCC, {"a": pointer.encode()})
    for script in ("exit 1", "cat", "printf other"):
        add_program("git-lfs", script, tmp_path, monkeypatch)
        with pytest.raises(CCError, match="stored with Git LFS"):
            Repository(PCC, tmp_path / "clone").read(["a"])
    add_program("git-lfs", "printf large", tmp_path, monkeypatch)
    assert Repository(PCC, tmp_path / "clone").read(["a"]) == [b"large"]


def test_commands_take_a_name_or_give_the_fetch_command(served):
    assert "Run: cc-sdk data fetch nus" in run("evaluate", "NUS-8", fails=True)
    assert "Run: cc-sdk data fetch gehler_shi" in run("reproduce", "cross-validation", "-o", "runs", fails=True)
    assert "Run: cc-sdk data fetch intel_tau" in run("reproduce", "protocol-1", "-o", "runs", fails=True)
    train = ("train", "chromanet", "--data", "nus", "-o", "runs")
    assert "Run: cc-sdk data fetch photographs" in run(*train, "--photographs", "photographs", fails=True)
    run("data", "fetch", "gehler_shi")
    table = run("evaluate", "gehler_shi/canon_5d.npz", "-m", "gray_world", "--fold", "2")
    assert "canon_5d" in table
    assert "canon_1ds" not in table


def test_a_folder_wins_over_a_set_of_its_name(data):
    Path("nus").mkdir()
    assert locate("nus/labels.csv") == Path("nus/labels.csv")


def test_a_script_names_all_that_it_lacks_in_the_chosen_folder(data, tmp_path, monkeypatch):
    (tmp_path / "own/raw/dng").mkdir(parents=True)
    with pytest.raises(SystemExit, match=r"cc-sdk data fetch nus raw$"):
        script_data("nus", "raw")
    monkeypatch.setenv("CC_SDK_DATA", "own")
    assert script_data("raw") == tmp_path / "own"


@pytest.mark.skipif(os.name == "nt", reason="The dialog is a shell script.")
def test_a_repository_that_is_gone_opens_no_password_dialog(mirrors, monkeypatch, tmp_path):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="test"')
            self.end_headers()

    (dialog := tmp_path / "dialog").write_text(f'#!/bin/sh\ntouch "{tmp_path}/asked"\nexit 1\n')
    dialog.chmod(0o755)
    for name, value in ("GIT_ASKPASS", dialog), ("SSH_ASKPASS", dialog), ("no_proxy", "127.0.0.1"):
        monkeypatch.setenv(name, str(value))
    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        mirrors.settings.write_text(f'[url "{address}"]\ninsteadOf = https://github.com/\n[core]\naskPass = {dialog}\n')
        output = CliRunner().invoke(main, ["data", "fetch", "raspberry_pi"]).output
        server.shutdown()
    assert "terminal prompts disabled" in output
    assert not (tmp_path / "asked").exists()
