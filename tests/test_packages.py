import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from cc_sdk import CCError
from cc_sdk.packages import PIP_NAMES, needing_packages

CHECKOUT = Path(__file__).parents[1]


def test_every_dependency_has_its_advice():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    names = {re.match(r"[\w-]+", requirement)[0] for requirement in project["dependencies"]}
    names |= {f"'cc-sdk[{extra}]'" for extra in project["optional-dependencies"].keys() - {"train", "dev"}}
    assert set(" ".join(PIP_NAMES.values()).split()) == names - {"numpy", "opencv-python-headless"}


def test_other_errors_pass_unchanged():
    with pytest.raises(ModuleNotFoundError), needing_packages("This"):
        import a_module_of_the_users  # noqa: F401


def test_a_codec_that_tifffile_lacks_is_named():
    with pytest.raises(CCError, match=r"pip install imagecodecs$"), needing_packages("This"):
        raise ValueError("<COMPRESSION.LZW: 5> requires the 'imagecodecs' package")


def test_the_light_runtime(tmp_path):
    """With the other packages hidden. `.ci/light-job` runs the same where they are not installed."""
    hidden = sorted(PIP_NAMES.keys() - {"ai_edge_litert", "flatbuffers", "tqdm"})
    program = f"import runpy, sys; sys.modules.update(dict.fromkeys({hidden})); runpy.run_path(sys.argv[1])"
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(CHECKOUT)!r}); {program}"]
    result = subprocess.run([*command, CHECKOUT / ".ci/light_runtime.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
