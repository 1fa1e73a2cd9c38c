from pathlib import Path

import imagecodecs
import numpy as np
import pytest
from skimage import data

from cc_sdk import read_frame
from cc_sdk.pictures.formats import quality
from tests.pictures.files import WARM, balance, balanced, camera_exif, distance, encoded

SHARP = data.chelsea()[:256, 100:260]


@pytest.mark.parametrize("kind", ["WEBP", "AVIF"])
@pytest.mark.parametrize("stated", [45, 70, 92])
def test_a_lossy_file_keeps_about_its_size_and_so_its_quality(kind, stated):
    Path(f"a.{kind}").write_bytes(content := encoded(SHARP, kind, quality=stated))
    balance(f"a.{kind} -o out.{kind}")
    assert 1 < Path(f"out.{kind}").stat().st_size / len(content) < 1.6
    before, after = (read_frame(f"{name}.{kind}").pixels for name in ("a", "out"))
    assert distance(after, balanced(before)) < 1.1 * distance(before, SHARP)


def test_neither_metadata_nor_trying_only_some_rows_changes_the_quality_much(monkeypatch):
    Path("bare.webp").write_bytes(encoded(SHARP, "WEBP", quality=60))
    Path("full.webp").write_bytes(encoded(SHARP, "WEBP", quality=60, exif=camera_exif() + bytes(30_000)))
    balance("bare.webp -o whole.webp")
    monkeypatch.setattr(quality, "_TRIAL_PIXELS", 30_000)
    balance("full.webp -o tried.webp --strip-metadata")
    assert Path("tried.webp").stat().st_size == pytest.approx(Path("whole.webp").stat().st_size, rel=0.3)


def test_a_lossless_avif_stays_lossless():
    Path("a.avif").write_bytes(imagecodecs.avif_encode(WARM))
    balance("a.avif -o out.avif")
    np.testing.assert_array_equal(imagecodecs.imread("out.avif"), balanced(WARM))
