"""The files of one pinned commit, fetched with the user's own git and its settings.

Nothing is checked out, so line endings, filters and the file system's rules for names cannot change a file.
"""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from cc_sdk.datasets.catalogue import Source
from cc_sdk.datasets.folder import reading
from cc_sdk.datasets.labels import natural_order, shorten
from cc_sdk.errors import CCError

HOST = "https://github.com/"

_Parsed = TypeVar("_Parsed")
_OLDEST_GIT = (2, 29)  # For `fetch --stdin`.
# What an interruption can lose, since git keeps no half-received pack.
_FILES_PER_REQUEST = 400
_SETTINGS = (
    "gc.auto=0", "maintenance.auto=false", "fetch.negotiationAlgorithm=noop", "fetch.unpackLimit=1",
    "http.lowSpeedLimit=1", "http.lowSpeedTime=120",
)  # fmt: skip
# Git sets these for its hooks. They would point our commands at the user's own repository.
_OTHER_REPOSITORY = ("GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_NAMESPACE")
# GitHub answers for a deleted repository by asking for a password. An empty GIT_ASKPASS also turns off core.askPass and
# SSH_ASKPASS. Stored credentials are still used, as a mirror may need.
_NO_QUESTIONS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
_PINNED = "refs/pinned/commit"
_PROGRESS = re.compile(r"Receiving objects: (.*)")
_NO_ROOM = re.compile(r"No space left|quota exceeded|File too large|Out of diskspace", re.IGNORECASE)
_NO_SUCH_COMMIT = re.compile(r"not our ref|couldn't find remote ref|no such remote ref|Not a valid object", re.I)
_WHOLE_BRANCHES_ONLY = re.compile(r"unadvertised object|does not support shallow")
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s+oid sha256:([0-9a-f]{64})\s+size \d+\s*")


class NoRoomError(CCError):
    """The data folder cannot be written, which is no fault of any one set."""


def require_git() -> None:
    try:
        version = subprocess.run(["git", "--version"], capture_output=True, text=True).stdout.strip()
    except OSError as error:
        raise CCError("Fetching data needs git. Install it, and put it on the PATH.") from error
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        raise CCError(f"Fetching data needs git {'.'.join(map(str, _OLDEST_GIT))} or later. Received: {version}.")


class Repository:
    """A source's files. What has arrived stays in `folder`, which no other process may use meanwhile."""

    def __init__(self, source: Source, folder: Path) -> None:
        self.source, self._folder = source, folder
        inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        self._environment = {**inherited, **_NO_QUESTIONS, "GIT_DIR": str(folder), "LC_ALL": "C"}

    def matching(self, pattern: str, optional: bool = False) -> list[str]:
        """The paths that fit a shell pattern, in natural order."""
        paths = sorted((path for path in self._blobs if fnmatchcase(path, pattern)), key=natural_order)
        if not (paths or optional):
            raise CCError(f"{self.source} holds no {pattern}.")
        return paths

    def read(self, paths: Sequence[str]) -> list[bytes]:
        return self.load(paths, bytes)

    def load(self, paths: Sequence[str], parse: Callable[[bytes], _Parsed]) -> list[_Parsed]:
        """What `parse` makes of each file. Only these files are fetched, if the server allows."""
        if absent := [path for path in paths if path not in self._blobs]:
            raise CCError(f"{self.source} holds no {shorten(absent, ', ')}.")
        parsed = []
        with self._bar(total=len(paths), unit="file") as bar:
            for start in range(0, len(paths), _FILES_PER_REQUEST):
                batch = paths[start : start + _FILES_PER_REQUEST]
                for path, content in zip(batch, self._contents([self._blobs[path] for path in batch]), strict=True):
                    with reading(Path(str(self.source), path)):
                        parsed.append(parse(self._without_lfs(path, content)))
                    bar.update()
        return parsed

    @cached_property
    def _blobs(self) -> dict[str, str]:
        """Each file's object name, by its path."""
        for leftover in (*self._folder.rglob("*.lock"), *self._folder.glob("objects/pack/tmp_*")):
            leftover.unlink()
        if not (self._folder / _PINNED).exists():
            self._start()
            self._fetch([f"{self.source.commit}:{_PINNED}"], "--depth=1")
        entries = self._git("ls-tree", "-rz", self.source.commit).decode(errors="replace").split("\0")[:-1]
        return {path: facts.split()[2] for facts, _, path in (entry.partition("\t") for entry in entries)}

    @cached_property
    def _not_here(self) -> set[str]:
        listing = self._git("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", self.source.commit)
        return {line[1:] for line in listing.decode().splitlines() if line.startswith("?")}

    def _contents(self, blobs: Sequence[str]) -> list[bytes]:
        if wanted := self._not_here.intersection(blobs):
            self._fetch(sorted(wanted))
            self._not_here.difference_update(wanted)
        stream, contents, start = self._git("cat-file", "--batch", given="\n".join(blobs).encode() + b"\n"), [], 0
        for _ in blobs:
            body = stream.index(b"\n", start) + 1
            if not (size := stream[start:body].split()[-1]).isdigit():
                raise self._failure("The server did not send every file.")
            contents.append(stream[body : body + int(size)])
            start = body + int(size) + 1
        return contents

    def _start(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._environment["GIT_DEFAULT_REF_FORMAT"] = "files"
        self._git("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
        self._git("config", "remote.origin.url", HOST + self.source.repository)

    def _fetch(self, wanted: Sequence[str], *options: str) -> None:
        complaint = self._try_to_fetch(wanted, "--filter=blob:none", *options)
        if complaint and _WHOLE_BRANCHES_ONLY.search(complaint):
            self._start()
            if not (complaint := self._try_to_fetch(["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])):
                self._git("cat-file", "-e", f"{self.source.commit}^{{commit}}")
                self._git("update-ref", _PINNED, self.source.commit)
                self.__dict__.pop("_not_here", None)
        if complaint:
            raise self._failure(complaint)

    def _try_to_fetch(self, wanted: Sequence[str], *options: str) -> str:
        """What git complained of, if it failed."""
        command = _command("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--stdin", *options, "origin")
        said = []
        with tempfile.TemporaryFile(dir=self._folder) as request, self._bar(bar_format="{desc}{postfix}") as bar:
            request.write("\n".join(wanted).encode() + b"\n")
            request.seek(0)
            # With Python's signal settings, git reports a limit on file sizes and does not just die of it.
            with subprocess.Popen(
                command,
                stdin=request,
                stderr=subprocess.PIPE,
                env=self._environment,
                errors="replace",
                restore_signals=False,
            ) as process:
                for line in process.stderr or ():
                    if progress := _PROGRESS.match(line):
                        bar.set_postfix_str(progress[1].strip(), refresh=False)
                        bar.update()
                    elif not re.match(r"(remote: )?(\w+ (objects|deltas):|Total)|warning: filtering", line):
                        said.append(line)
        return "" if process.returncode == 0 else "".join(said) or f"exit status {process.returncode}"

    def _without_lfs(self, path: str, content: bytes) -> bytes:
        if not (pointer := _LFS_POINTER.fullmatch(content)):
            return content
        environment = {**self._environment, "GIT_LFS_SKIP_SMUDGE": "0"}
        result = subprocess.run(_command("lfs", "smudge", path), input=content, capture_output=True, env=environment)
        if hashlib.sha256(result.stdout).hexdigest().encode() != pointer[1]:
            raise CCError(
                f"{path} of {self.source} is stored with Git LFS, and did not arrive. Install git-lfs, and see that "
                f"any mirror holds the LFS files. git said: {_one_line(result.stderr.decode(errors='replace'))}"
            )
        return result.stdout

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        result = subprocess.run(_command(*arguments), input=given, capture_output=True, env=self._environment)
        if result.returncode:
            raise self._failure(result.stderr.decode(errors="replace"))
        return result.stdout

    def _failure(self, complaint: str) -> CCError:
        said = f"git said: {_one_line(complaint)}"
        if _NO_ROOM.search(complaint):
            return NoRoomError(_one_line(complaint))
        if _NO_SUCH_COMMIT.search(complaint):
            return CCError(
                f"{self.source.repository} does not hold the pinned commit {self.source.commit}, and no other will "
                f"do. If git's url.*.insteadOf leads to a mirror, update that. {said}"
            )
        return CCError(
            f"Cannot fetch {HOST}{self.source.repository}. Check the network, and any mirror that git's "
            f"url.*.insteadOf leads to. {said}"
        )

    def _bar(self, **options: object) -> tqdm:
        return tqdm(desc=self.source.repository, disable=None, leave=False, delay=0.5, **options)


def _command(*arguments: str) -> list[str]:
    return ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]


def _one_line(text: str) -> str:
    return " ".join(text.split())[:400]
