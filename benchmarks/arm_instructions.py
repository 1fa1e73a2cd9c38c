"""Count the aarch64 instructions of one estimate in C, for each pixel format and frame size, under QEMU.

Usage: python benchmarks/arm_instructions.py [--bundle DIR] [--formats RAW10,...] [--by-function N]

Each figure is the largest over four exposures of one scene, since each takes its own way through the library.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from cc_sdk import estimate_illuminant, read_frame, render
from cc_sdk.color import srgb_to_linear
from cc_sdk.frames.mipi import pack_mipi

ROOT = Path(__file__).resolve().parents[1]
SIZES = {"320 x 240": (320, 240), "1080p": (1920, 1080), "12 MP": (4000, 3000)}
# By name: the format in cc_sdk.h, bits in a value, and the side of a block of one colour (0 for RGB).
FORMATS = {
    "RAW10": ("CC_RAW10", 10, 1),
    "RAW12": ("CC_RAW12", 12, 1),
    "RAW14": ("CC_RAW14", 14, 1),
    "Bayer10p": ("CC_BAYER10P", 10, 1),
    "Bayer12p": ("CC_BAYER12P", 12, 1),
    "Bayer14p": ("CC_BAYER14P", 14, 1),
    "Bayer10Packed": ("CC_BAYER10_PACKED", 10, 1),
    "Bayer12Packed": ("CC_BAYER12_PACKED", 12, 1),
    "Bayer8": ("CC_BAYER8", 8, 1),
    "Bayer16": ("CC_BAYER16", 16, 1),
    "Bayer16_BE": ("CC_BAYER16_BE", 16, 1),
    "RGB8": ("CC_RGB8", 8, 0),
    "RGB16": ("CC_RGB16", 16, 0),
    "RGB16_BE": ("CC_RGB16_BE", 16, 0),
    "quad_RAW10": ("CC_RAW10", 10, 2),
    "quad_Bayer16": ("CC_BAYER16", 16, 2),
}
# The scene's brightest parts, and the level at which the sensor clips, as shares of the stated white.
EXPOSURES = {"bright": (0.9, 1), "clipping under white": (2, 0.95), "dim": (0.03, 1), "night": (0.01, 1)}
# At night the sensor adds read noise of this share of its white, and one pixel in 2,000 is hot.
READ_NOISE, HOT_SHARE = 0.002, 0.0005
LIGHT = (0.5, 1, 0.65)


def scene(size):
    frame = read_frame(ROOT / "examples/sample.dng")
    picture = cv2.resize(render(frame, estimate_illuminant(frame)), size)
    return srgb_to_linear(picture.astype("f4") / 255) * np.float32(LIGHT)


def stored(linear, c_format, bits, block, exposure):
    """The frame's bytes, and its black and white levels."""
    if block:
        rows, columns = np.ogrid[: len(linear), : linear.shape[1]]
        linear = linear[rows, columns, rows // block % 2 + columns // block % 2]
    (top, clip), black, white = exposure, 2 ** (bits - 4), 2**bits - 1
    signal = linear * (top / linear.max())
    if exposure == EXPOSURES["night"]:
        rng = np.random.default_rng(0)
        signal += READ_NOISE * rng.standard_normal(signal.shape, "f4")
        signal += 0.5 * (rng.random(signal.shape, "f4") < HOT_SHARE)
    codes = np.rint(black + (white - black) * np.minimum(signal, clip)).astype("<u2")
    return packed(codes, c_format, bits), black, white


def packed(codes, c_format, bits):
    if c_format.startswith("CC_RAW"):
        return pack_mipi(codes, bits)
    if c_format.endswith("P"):
        in_bits = np.unpackbits(codes.reshape(-1, 1).view("u1"), axis=1, count=bits, bitorder="little")
        return np.packbits(in_bits, bitorder="little")
    if c_format.endswith("_PACKED"):
        (left, right), (left_low, right_low) = divmod(codes.reshape(-1, 2).T, 2 ** (bits - 8))
        return np.column_stack([left, left_low | right_low << 4, right]).astype("u1")
    return codes.astype("u1" if bits == 8 else ">u2" if c_format.endswith("_BE") else "<u2")


def format_numbers(bundle):
    names = re.search(r"\{([^{}]*)\} cc_format;", (bundle / "include/cc_sdk.h").read_text())[1]
    return {name: number for number, name in enumerate(re.findall(r"CC_\w+", re.sub(r"(?s)/\*.*?\*/", "", names)), 1)}


def count(program, arguments, log):
    """Instructions by function between the marks. QEMU logs each block's code once, and a line each time it runs."""
    command = ["qemu-aarch64", "-cpu", "cortex-a72", "-d", "in_asm,exec,nochain", "-D", log, program, *arguments]
    subprocess.run(list(map(str, command)), check=True)
    text = log.read_text()
    blocks = re.findall(r"IN: .*\n((?:0x.*\n)+)", text)
    lengths = {int(block[: block.index(":")], 16): block.count("\n") for block in blocks}
    counts = Counter()
    for line, times in Counter(text[text.index("] mark\n") : text.rindex("] mark\n")].splitlines()).items():
        if match := re.match(r"Trace .*\[\w+/(\w+)/.*\] (.*)", line):
            counts[match[2]] += times * lengths[int(match[1], 16)]
    return counts


def main(options, folder):
    bundle, program, frame = options.bundle or folder / "bundle", folder / "program", folder / "frame"
    if not options.bundle:
        export = [sys.executable, "-m", "cc_sdk.cli", "export", "--camera", "sony_imx135", "--bundle", bundle]
        subprocess.run(export, check=True, stdout=subprocess.DEVNULL)
    sources = [Path(__file__).with_suffix(".c"), *bundle.glob("src/*.c")]
    compiler = [*options.compiler.split(), "-static", f"-I{bundle}/include"]
    subprocess.run([*compiler, *sources, "-lm", "-o", program], check=True)
    sizes = {name: size for name, size in SIZES.items() if name.replace(" ", "") in options.sizes.split(",")}
    scenes, numbers = {size: scene(size) for size in sizes.values()}, format_numbers(bundle)
    print(f"| Millions of instructions | {' | '.join(sizes)} |\n|---|{'---|' * len(sizes)}")
    for name in options.formats.split(","):
        (c_format, bits, block), cells = FORMATS[name], []
        for size, linear in scenes.items():
            runs = {}
            for label, exposure in EXPOSURES.items():
                data, *levels = stored(linear, c_format, bits, block, exposure)
                data.tofile(frame)
                pattern = 1 + 4 * max(block - 1, 0)
                arguments = [frame, *size, numbers[c_format], pattern, *levels, 17 * options.shading]
                runs[label] = count(program, arguments, folder / "log")
                if options.by_function:
                    largest = ", ".join(f"{f} {n / 1e6:.2f}" for f, n in runs[label].most_common(options.by_function))
                    print(f"{name}, {size}, {label}: {runs[label].total() / 1e6:.2f}: {largest}", file=sys.stderr)
            cells.append(f"{max(each.total() for each in runs.values()) / 1e6:.1f}")
        print(f"| {name.replace('_', ' ')} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--bundle", type=Path, help="default: a new one of chromanet")
    parser.add_argument("--compiler", default="aarch64-linux-gnu-gcc -O2")
    parser.add_argument("--formats", default=",".join(FORMATS))
    parser.add_argument("--sizes", default="320x240,1080p,12MP")
    parser.add_argument("--shading", action="store_true", help="with a lens-shading map of 17 x 17")
    parser.add_argument("--by-function", type=int, default=0, metavar="N", help="list the N costliest functions")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args(), Path(scratch))
