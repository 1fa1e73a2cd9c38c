"""Values as C source."""

import hashlib
import textwrap

import numpy as np
from numpy.typing import ArrayLike

# C99 promises string literals and lines of 4095 bytes.
_LONGEST_TEXT = 1000
_LINE_LENGTH = 120


def c_string(text: str) -> str:
    """A literal in which nothing can end the string, or form a trigraph or comment."""
    plain = " _-.,()+"
    characters = (
        chr(code) if code < 128 and (chr(code).isalnum() or chr(code) in plain) else f"\\{code:03o}"
        for code in text[:_LONGEST_TEXT].encode(errors="replace")
    )
    return f'"{"".join(characters)}"'


def include_guard(name: str, content: str) -> str:
    """A macro that only headers of the same name and content share."""
    return f"{name}_{hashlib.sha256(content.encode()).hexdigest()[:12]}".upper()


def c_floats(values: ArrayLike) -> str:
    """A float literal, or for an array an initialiser."""
    # Importing colour-science, for one, makes NumPy print six digits.
    with np.printoptions(legacy=False):
        literals = ", ".join(f"{value!s}f" for value in np.ravel(values).astype(np.float32))
    return f"{{{literals}}}" if np.ndim(values) else literals


def c_array(name: str, values: ArrayLike, size: int | None = None, is_static: bool = True) -> str:
    """The definition of a constant array of floats."""
    definition = f"{'static ' * is_static}const float {name}[{size or ''}] = {c_floats(np.ravel(values))};"
    return textwrap.fill(definition, _LINE_LENGTH, subsequent_indent="    ", break_on_hyphens=False)
