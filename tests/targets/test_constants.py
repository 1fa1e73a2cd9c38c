import re
import runpy

import numpy as np

from cc_sdk.cameras.colorimetry import table
from cc_sdk.cameras.lights import CALIBRATION_KELVIN
from tests.targets.library import SOURCES


def test_the_header_is_what_the_script_writes():
    script = runpy.run_path(str(SOURCES.parent / "scripts/make_c_constants.py"))
    assert script["HEADER"].read_text() == script["header"](), "Run scripts/make_c_constants.py."


def test_the_library_uses_every_shared_constant():
    code = "".join(path.read_text() for path in SOURCES.glob("*/*.[ch]") if path.name != "constants.h")
    names = re.findall(r"#define (\w+) ", (SOURCES / "src/constants.h").read_text())
    assert not set(names) - set(re.findall(r"\w+", code))


def test_the_tables_are_pythons():
    script = runpy.run_path(str(SOURCES.parent / "scripts/make_c_tables.py"))
    written = dict(re.findall(r"(\w+)\[\d+\] = \{(.*?)\}", script["SOURCE"].read_text(), re.DOTALL))
    assert written.keys() == script["tables"]().keys()
    for name, values in script["tables"]().items():
        found = np.array(written[name].replace("f", "").split(","), float)
        np.testing.assert_allclose(found, values.ravel(), rtol=1e-6, err_msg="Run scripts/make_c_tables.py.")
    assert table("planck_mired").tolist() == list(range(20, 1001, 2))
    assert tuple(table("locus_kelvin")[[0, -1]]) == CALIBRATION_KELVIN
