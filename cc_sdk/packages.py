"""What a light runtime says when it is asked for something that needs a package of the full install."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from cc_sdk.errors import CCError

# Each dependency that `import cc_sdk` does without, by the name that it is imported under.
PIP_NAMES = {
    **{name: name for name in ("click", "flatbuffers", "imagecodecs", "json5", "lxml", "matplotlib")},
    **{name: name for name in ("rawpy", "tifffile", "tqdm")},
    **dict.fromkeys(("onnx", "onnxruntime"), "onnx onnxruntime"),
    "PIL": "pillow",
    "scipy": "'cc-sdk[datasets]'",
    "yaml": "pyyaml",
    "ai_edge_litert": "ai-edge-litert",
    "png": "pypng",
    "pillow_heif": "'cc-sdk[heic]'",
    "av": "'cc-sdk[video]'",
}
# tifffile raises no ImportError.
_TIFFFILE_LACKS = re.compile(r"(?:requires the|No module named) '(imagecodecs)'")


@contextmanager
def needing_packages(purpose: str) -> Iterator[None]:
    """Around, or as a decorator on, code that imports a dependency when it first needs it."""
    try:
        yield
    except Exception as error:
        if (pip_name := PIP_NAMES.get(_missing_module(error))) is None:
            raise
        raise CCError(f"{purpose} needs a package that is not installed. Run: pip install {pip_name}") from error


def _missing_module(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return (error.name or "").partition(".")[0]
    return match[1] if (match := _TIFFFILE_LACKS.search(str(error))) else ""
