import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
import rawpy
import tifffile

from cc_sdk import read_frame
from tests.pictures.files import WARM, balance, encoded, opened, run

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"


def as_libraw_reads(path):
    with rawpy.imread(path) as raw:
        return np.divide(raw.camera_whitebalance[:3], raw.camera_whitebalance[1]), raw.raw_image.copy()


@pytest.mark.parametrize("stated_as", [50728, 50729, 50726], ids=["neutral", "xy", "nothing"])
def test_libraw_reads_the_new_balance_and_nothing_else_differs(stated_as):
    shutil.copy(SAMPLE, "sample.dng")
    balance("sample.dng -o tagged.dng --model white_patch")
    old = bytearray(Path("tagged.dng").read_bytes())
    with tifffile.TiffFile("tagged.dng") as tiff:
        struct.pack_into(
            f"{tiff.byteorder}HHL", old, tiff.pages[0].tags[50728].offset, stated_as, 5, 2 + (stated_as != 50729)
        )
    Path("shot.dng").write_bytes(old)
    balance("shot.dng -o new.dng")
    gains, pixels = as_libraw_reads("new.dng")
    np.testing.assert_allclose(gains, json.loads(run("shot.dng --json", "estimate").stdout)["gains"], rtol=1e-4)
    np.testing.assert_array_equal(pixels, as_libraw_reads("shot.dng")[1])
    new = Path("new.dng").read_bytes()
    assert np.count_nonzero(np.frombuffer(new, np.uint8)[: len(old)] != old) <= 24
    before, after = (
        {tag.code: str(tag.value) for tag in tifffile.TiffFile(name).pages[0].tags} for name in ("shot.dng", "new.dng")
    )
    assert after.pop(50728) != before.pop(50728, None)
    assert after == {code: value for code, value in before.items() if code != 50729}


@pytest.mark.parametrize(
    ("line", "message"),
    [("a.jpg -o new.dng", "Only a DNG"), ("shot.dng -o new.dng --strip-metadata", "copied as it is")],
)
def test_what_cannot_be_copied_is_refused(line, message):
    shutil.copy(SAMPLE, "shot.dng")
    Path("a.jpg").write_bytes(encoded(WARM))
    assert message in run(line).stderr
    assert not Path("new.dng").exists()


def test_a_developed_raw_file_names_its_camera_and_may_have_16_bits():
    shutil.copy(SAMPLE, "shot.dng")
    balance("shot.dng -o out.jpg")
    assert opened("out.jpg").getexif()[272] == tifffile.TiffFile(SAMPLE).pages[0].tags[272].value
    balance("shot.dng -o out --bit-depth 16")
    frame = read_frame("out/shot.tif")
    assert (frame.pixels.dtype, frame.encoding) == (np.uint16, "srgb")


def test_the_old_preview_is_named():
    with tifffile.TiffFile(SAMPLE) as sample:
        mosaic, tags = sample.asarray(), [tag.astuple() for tag in sample.pages[0].tags if tag.code > 33000]
    with tifffile.TiffWriter("shot.dng") as writer:
        writer.write(WARM, subfiletype=1, subifds=1, extratags=[tag for tag in tags if tag[0] not in (33421, 33422)])
        writer.write(mosaic, photometric="cfa", extratags=tags)
    assert "its preview is the old one" in balance("shot.dng -o new.dng")
    np.testing.assert_array_equal(tifffile.imread("new.dng", key=0), WARM)
    shutil.copy(SAMPLE, "bare.dng")
    assert balance("bare.dng -o other.dng") == ""
