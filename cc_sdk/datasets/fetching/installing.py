"""Putting sets in the data folder, each whole or not at all."""

import json
import shutil
import sqlite3
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from cc_sdk.datasets.catalogue import SETS, THUMBNAILS, PublicSet, Source
from cc_sdk.datasets.fetching import calibrations, camera_files, pictures, thumbnails
from cc_sdk.datasets.fetching.git import NoRoomError, Repository, require_git
from cc_sdk.datasets.fetching.parts import Built, Open
from cc_sdk.datasets.store import RECEIPT, data_folder, index_file, index_lines, is_current
from cc_sdk.errors import CCError

FORMAT_VERSION = 1

_BUILDERS: dict[str, Callable[[Open], Built]] = {
    "nus": thumbnails.nus,
    "intel_tau": thumbnails.intel_tau,
    "gehler_shi": thumbnails.gehler_shi,
    "frames": pictures.frames,
    "mixed_light": pictures.mixed_light,
    "photographs": pictures.photographs,
    "raspberry_pi": pictures.raspberry_pi,
    "calibration": calibrations.calibration,
    "spectral": calibrations.spectral,
    "raw": camera_files.raw,
}
# Hidden, so that no reader looks in it.
_WORKSHOP = ".fetching"


def fetch_sets(sets: Sequence[PublicSet], say: Callable[[str], None]) -> None:
    """Build those of `sets` that are missing or out of date. One that fails does not stop the others."""
    if all(map(is_current, sets)):
        for public in sets:
            say(f"{_introduction(public)}\n  Already in {data_folder() / public.folder}")
        return
    require_git()
    try:
        with _workshop() as workshop:
            failed = _fetch_each(sets, workshop, say)
    except (OSError, sqlite3.Error, NoRoomError) as error:
        raise CCError(
            f"Cannot write to {data_folder()}: {getattr(error, 'strerror', None) or error}. Make room there, or set "
            "CC_SDK_DATA to another folder, and run the command again."
        ) from error
    if failed:
        raise CCError(f"Not every set was fetched. To try again, run: cc-sdk data fetch {' '.join(failed)}")


def _fetch_each(sets: Sequence[PublicSet], workshop: Path, say: Callable[[str], None]) -> list[str]:
    @cache
    def open_source(source: Source) -> Repository:
        say(f"  Fetching from {source.repository}")
        return Repository(source, workshop / source.commit)

    failed = []
    for place, public in enumerate(sets):
        say(f"[{place + 1}/{len(sets)}] {_introduction(public)}")
        if is_current(public):
            say(f"  Already in {data_folder() / public.folder}")
            continue
        try:
            if not (built := _BUILDERS[public.name](open_source)).count:
                raise CCError("Its sources hold nothing that belongs to it.")
        except NoRoomError:
            raise
        except CCError as error:
            say(f"  Failed: {error}")
            failed.append(public.name)
            continue
        _install(public, built, workshop / "staging")
        say(f"  Wrote {data_folder() / public.folder}")
        if built.count != public.count:
            say(f"  Warning: it holds {built.count:,}, and the published figures rest on {public.count:,}.")
        unfinished = [each for each in (*sets[place + 1 :], *map(SETS.__getitem__, failed)) if not is_current(each)]
        for source in set(public.sources).difference(*(each.sources for each in unfinished)):
            _remove(workshop / source.commit)
    return failed


def _introduction(public: PublicSet) -> str:
    return (
        f"{public.name}: {public.count:,} {public.contents}\n  Credit: {public.credit}\n  Licence: {public.licence}\n"
        f"  From: {', '.join(map(str, public.sources))}"
    ) + (public.left_out and f"\n  Left out: {public.left_out}")


@contextmanager
def _workshop() -> Iterator[Path]:
    """The folder of unfinished work, for one process at a time."""
    (folder := data_folder() / _WORKSHOP).mkdir(parents=True, exist_ok=True)
    # The standard library's one lock that works on every system and ends with its process.
    with closing(sqlite3.connect(folder / "lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise CCError(f"Another `cc-sdk data fetch` is writing to {data_folder()}. Wait for it.") from error
        yield folder


def _install(public: PublicSet, built: Built, staging: Path) -> None:
    receipt = {
        "format_version": FORMAT_VERSION,
        "revision": public.revision,
        "credit": public.credit,
        "licence": public.licence,
        "sources": list(map(str, public.sources)),
        "count": built.count,
        "sizes": {name: len(content) for name, content in built.files.items()},
    }
    files = {RECEIPT: json.dumps(receipt, indent=1).encode(), **built.files}
    target, whole = data_folder() / public.folder, staging / "set"
    _remove(staging)
    try:
        for name, content in files.items():
            (whole / name).parent.mkdir(parents=True, exist_ok=True)
            (whole / name).write_bytes(content)
        target.parent.mkdir(exist_ok=True)
        if built.index:
            (staging / "index").write_bytes(_index_with(public.name, built.index))
            (staging / "index").replace(index_file())
        if not target.exists():
            whole.rename(target)
            return
        # A set is mended in place, which keeps what its user put beside it. It has a blank receipt meanwhile.
        (target / RECEIPT).write_bytes(b"")
        for name in reversed(files):
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(whole / name, target / name)
    finally:
        _remove(staging)


def _index_with(name: str, own_lines: Sequence[str]) -> bytes:
    by_set: dict[str, list[str]] = {each: [] for each in THUMBNAILS}
    for line in index_lines():
        by_set.setdefault(line.partition(",")[0], []).append(line)
    by_set[name] = list(own_lines)
    lines = ["dataset,camera,name,subset,fold", *(line for each in by_set.values() for line in each)]
    return "".join(f"{line}\n" for line in lines).encode()


def _remove(folder: Path) -> None:
    # Git makes its packs read-only, and Windows will not delete those.
    for pack in folder.glob("objects/pack/*"):
        with suppress(OSError):
            pack.chmod(stat.S_IREAD | stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)
