"""Calls the driver program, and holds what it gives to Python's results."""

import numpy as np

from cc_sdk import Camera, make_thumbnail
from cc_sdk.files import bundled_folder
from cc_sdk.frames.patterns import block_side
from tests.targets.tools import run

SOURCES = bundled_folder("export")
CAMERA = "sony_imx135"
ARGUMENT, LAYOUT, BUFFER, LEVELS, ABOVE_WHITE, SHADING, CURVE = range(-1, -8, -1)
CONTROLS, NO_CAMERA = -14, -15
FALLBACKS = [
    None,
    "the frame is black or fully masked",
    "the frame is clipped all over",
    "the frame is only noise at the black level",
    "a colour channel has no signal",
]


class Library:
    def __init__(self, command, folder):
        self.command, self.file = command, folder / "frame"

    def table(self, name, rows=(), arguments=()):
        text = run(*self.command, name, *arguments, input="\n".join(" ".join(map(str, row)) for row in rows))
        return np.array([line.split() for line in text.splitlines()], float)

    def convert(self, action, data, size, options):
        self.file.write_bytes(bytes(data))
        status, self.likely_pattern = run(*self.command, action, self.file, *size, *options.split()).split()
        return int(status), np.fromfile(self.file, "<f4" if action == "thumbnail" else "<u2")

    def estimate(self, frame, options=""):
        """The status, the light and the expected error."""
        self.file.write_bytes(np.ascontiguousarray(frame.pixels, "<u2").tobytes())
        status, *values = run(
            *self.command, "estimate", self.file, *f"{options_of(frame)} --bits 16 {options}".split()
        ).split()
        return int(status), np.array(values[:3], float), float(values[3])

    def saved(self, option, array):
        path = self.file.with_name(f"{option}.npy")
        np.save(path, np.ascontiguousarray(array))
        return f"--{option} {path}"

    def assert_same_thumbnail(self, frame, size=(48, 48), data=None, layout="--bits 16"):
        data = np.ascontiguousarray(frame.pixels) if data is None else data
        status, tensor = self.convert("thumbnail", data, size, f"{options_of(frame)} {layout}")
        expected = make_thumbnail(frame, size)
        assert status >= 0
        assert FALLBACKS[status] == expected.fallback
        np.testing.assert_allclose(tensor, expected.pixels.ravel() * (status == 0), atol=1e-5)
        return expected


def options_of(frame):
    blacks = frame.site_blacks
    if frame.cfa is not None:
        blacks = blacks.reshape(frame.cfa.shape)[:: block_side(frame.cfa), :: block_side(frame.cfa)].ravel()
    black = ",".join(map(str, blacks))
    return (
        f"--size {frame.shape[1]}x{frame.shape[0]} --pattern {frame.pattern or 'RGB'} "
        f"--black-level {black} --white-level {frame.white_level}"
    )


def shaded_camera():
    """`CAMERA` with lopsided tables, as a tuning file would give them."""
    rng = np.random.default_rng(0)
    shading = {"luminance": rng.uniform(1, 3, (12, 16)).tolist()}
    for color, temperatures in (("red", (3000, 5000, 7000)), ("blue", (2800, 6000))):
        shading[color] = [{"kelvin": k, "gains": rng.uniform(1.5, 2, (12, 16)).tolist()} for k in temperatures]
    return Camera.from_dict(Camera.load(CAMERA).to_dict() | {"shading": shading})
