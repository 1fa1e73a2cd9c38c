import re
import runpy

from tests.targets.library import SOURCES


def test_the_header_is_what_the_script_writes():
    script = runpy.run_path(str(SOURCES.parent / "scripts/make_c_constants.py"))
    assert script["HEADER"].read_text() == script["header"](), "Run scripts/make_c_constants.py."


def test_the_library_uses_every_shared_constant():
    code = "".join(path.read_text() for path in SOURCES.glob("*/*.[ch]") if path.name != "constants.h")
    names = re.findall(r"#define (\w+) ", (SOURCES / "src/constants.h").read_text())
    assert not set(names) - set(re.findall(r"\w+", code))
