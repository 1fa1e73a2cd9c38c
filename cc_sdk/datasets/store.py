"""The folder that holds the public sets, and how they are found in it by name."""

import json
import os
import sys
from collections.abc import Collection
from pathlib import Path

from cc_sdk.datasets.catalogue import LABELLED, SETS, THUMBNAILS, PublicSet, plain_name, sets_named
from cc_sdk.datasets.readers.thumbnails import INDEX
from cc_sdk.errors import CCError
from cc_sdk.files import PathLike

# In each fetched set: its sources, and the size of each file.
RECEIPT = ".fetched.json"


def user_cache() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "cc-sdk")
    return Path(os.environ.get("CC_SDK_CACHE") or usual).expanduser().absolute()


def data_folder() -> Path:
    """Where the public sets are, or will be."""
    return Path(os.environ.get("CC_SDK_DATA") or user_cache() / "data").expanduser().absolute()


def require_data(*names: str) -> Path:
    """The data folder, which holds these sets. If it does not, the error gives the command that fetches them."""
    if missing := [each.name for each in sets_named(names) if not is_whole(each)]:
        raise CCError(
            f"Data that this needs are missing from {data_folder()}, or incomplete. "
            f"Run: cc-sdk data fetch {' '.join(missing)}"
        )
    return data_folder()


def locate(path: PathLike, names: Collection[str] = LABELLED) -> Path:
    """`path` if it exists. Otherwise its first part may be one of `names`, as in `nus` or `nus/sony_a57.npz`."""
    first, *rest = Path(path).parts or [""]
    name = plain_name(first)
    if name not in names or os.path.lexists(first):
        return Path(path)
    return require_data(name).joinpath(SETS[name].folder, *rest)


def script_data(*names: str) -> Path:
    """`require_data` for a script that makes our figures, which rest on the current revisions. It exits on an error."""
    if older := [each.name for each in sets_named(names) if is_whole(each) and not is_current(each)]:
        sys.exit(f"An earlier release built these data in another way. Run: cc-sdk data fetch {' '.join(older)}")
    try:
        return require_data(*names)
    except CCError as error:
        sys.exit(str(error))


def is_whole(public: PublicSet) -> bool:
    """Whether a set is as it was fetched. One that was put there by other means is taken as it is."""
    folder = data_folder() / public.folder
    try:
        if not (folder / RECEIPT).exists():
            return any(not path.name.startswith(".") for path in folder.iterdir())
        receipt = json.loads((folder / RECEIPT).read_bytes())
        return (
            receipt["sources"] == list(map(str, public.sources))
            and all((folder / name).stat().st_size == size for name, size in receipt["sizes"].items())
            and (public.name not in THUMBNAILS or len(index_lines(public.name)) == receipt["count"])
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False


def is_current(public: PublicSet) -> bool:
    """Whether a set is whole, and was built in the way that this release builds it."""
    receipt = data_folder() / public.folder / RECEIPT
    return is_whole(public) and (
        not receipt.exists() or json.loads(receipt.read_bytes()).get("revision", 1) >= public.revision
    )


def index_file() -> Path:
    """The subsets and folds of all three sets of thumbnails."""
    return data_folder() / "thumbnails" / INDEX


def index_lines(name: str | None = None) -> list[str]:
    """The index without its header, or one set's part of it."""
    lines = index_file().read_text("utf-8-sig").splitlines()[1:] if index_file().exists() else []
    return [line for line in lines if name in (None, line.partition(",")[0])]
