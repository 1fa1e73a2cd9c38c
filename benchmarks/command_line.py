"""The command line's time and memory, from file to file, on Linux.

Usage: python benchmarks/command_line.py [--megapixels 12] [--only TEXT] [--keep FOLDER] [--folders]

Memory is the peak resident size above that of the same command on a tiny picture.
`--folders` times many files instead, with one job and with two, and a rerun.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

COMMAND = [sys.executable, "-m", "cc_sdk.cli"]
SAMPLE = Path(__file__).parents[1] / "examples/sample.dng"
TINY = 0.03
DUMP = "--bits 10 --pattern RGGB --black-level 64 --camera sony_imx135 --size {size}"
WORK = [
    "estimate 8.jpg",
    "estimate raw.dng",
    "estimate 16.tif",
    f"estimate video.raw {DUMP} --track",
    "balance 8.jpg -o .jpg",
    "balance optimised.jpg -o .jpg",
    "balance progressive.jpg -o .jpg",
    "balance turned.jpg -o .tif",
    "balance 8.jpg -o .jpg --local",
    "balance 8.jpg -o .jpg --side-by-side",
    "balance 8.jpg -o .tif --linear",
    "balance 8.jpg -o .png --linear",
    "balance 8.jpg -o .tif --bit-depth 16",
    "balance 8.jpg -o .gif",
    "balance 8.png -o .png",
    "balance 8.tif -o .tif",
    "balance 8.bmp -o .bmp",
    "balance 8.webp -o .webp",
    "balance 8.avif -o .avif",
    "balance 8.heic -o .jpg",
    "balance 16.png -o .png",
    "balance 16.tif -o .tif",
    "balance 16.tif -o .jpg",
    "balance raw.dng -o .jpg",
    "balance raw.dng -o .jpg --local",
    "balance raw.dng -o .tif --bit-depth 16",
    "balance raw.dng -o .npy --linear",
    "balance raw.dng -o .dng",
]


def size_of(megapixels):
    height = round((megapixels * 750_000) ** 0.5 / 6) * 6
    return height * 4 // 3, height


def write_input(path, megapixels):
    """The sample scene, enlarged, with a sensor's noise so that it compresses as photographs do."""
    import cv2
    import numpy as np
    import pillow_heif
    import tifffile
    from PIL import Image

    import cc_sdk

    frame = cc_sdk.read_frame(SAMPLE)
    is_raw, is_deep = path.suffix in (".dng", ".raw"), path.stem == "16"
    small = cc_sdk.render(frame, cc_sdk.estimate_illuminant(frame).rgb ** 0.7, bit_depth=16)
    small = np.rint(64 + (small / 65535) ** 2.2 * [450, 900, 600]) if is_raw else small if is_deep else small >> 8
    pixels = cv2.resize(small.astype("u2" if is_raw or is_deep else "u1"), size_of(megapixels))
    noise = np.random.default_rng(0).integers(0, 1500 if is_deep else 9, (256, pixels.shape[1], 3), pixels.dtype)
    for rows in np.split(pixels, range(256, len(pixels), 256)):
        cv2.add(rows, noise[: len(rows)], rows)
    if is_raw:
        mosaic = pixels[..., 1].copy()
        mosaic[::2, ::2], mosaic[1::2, 1::2] = pixels[::2, ::2, 0], pixels[1::2, 1::2, 2]
        if path.suffix == ".raw":
            return path.write_bytes(mosaic.tobytes() * (1 if megapixels == TINY else int(360 / megapixels)))
        with tifffile.TiffFile(SAMPLE) as sample:
            kept = [tag for tag in sample.pages.first.tags if tag.code in (50706, 50721, 50722, 50778, 50779)]
            tags = [(tag.code, tag.dtype, tag.count, tag.value) for tag in kept]
        tags += [(33421, 3, 2, (2, 2)), (33422, 1, 4, (0, 1, 1, 2)), (50714, 3, 1, 64), (50717, 3, 1, 1023)]
        return tifffile.imwrite(path, mosaic, photometric="cfa", extratags=tags, metadata=None)
    if path.suffix in (".png", ".tif"):
        return cv2.imwrite(path, pixels[..., ::-1], [cv2.IMWRITE_TIFF_COMPRESSION, 1] if path.suffix == ".tif" else [])
    pillow_heif.register_heif_opener()
    tags = Image.Exif()
    tags[274] = 6 if path.stem == "turned" else 1
    options = {"speed": 10, "method": 0, "enc_params": {"preset": "ultrafast"}}
    options |= {"optimize": path.stem == "optimised", "progressive": path.stem == "progressive"}
    return Image.fromarray(pixels).save(path, quality=70 if path.suffix == ".heic" else 92, exif=tags, **options)


def made(folder, name, megapixels):
    """In another process, since a child's peak memory starts at its parent's."""
    path = folder / f"{megapixels:g}" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(1) as maker:
            maker.submit(write_input, path, megapixels).result()
    return path


def measure(*arguments):
    """Seconds on the clock and on the processors, and the peak in bytes."""
    start = time.perf_counter()
    child = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    messages = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, messages
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss


def measure_work(work, folder, megapixels):
    verb, name, *options = work.format(size="{}x{}".format(*size_of(megapixels))).split()
    with tempfile.TemporaryDirectory(dir=folder) as outputs:
        options = [f"{outputs}/out{option}" if option.startswith(".") else option for option in options]
        return measure(verb, made(folder, name, megapixels), *options)[1:]


def print_files(folder, megapixels, only):
    print("| Command | Start-up, s | Work, s | Memory, MB |\n|---|---|---|---|")
    for work in WORK:
        if not only or any(text in work for text in only):
            (idle_s, idle_bytes), (busy_s, busy_bytes) = (
                measure_work(work, folder, each) for each in (TINY, megapixels)
            )
            figures = f"{idle_s:.2f} | {busy_s - idle_s:.2f} | {(busy_bytes - idle_bytes) / 1e6:.0f}"
            print(f"| `{work.replace(DUMP + ' ', '')}` | {figures} |", flush=True)


def print_folders(folder, megapixels):
    def timed(count, size, *options, runs=3, is_rerun=False):
        with tempfile.TemporaryDirectory(dir=folder) as inputs:
            for number in range(count):
                os.link(made(folder, "8.jpg", size), f"{inputs}/{number}.jpg")
            times = []
            for _ in range(runs + is_rerun):
                shutil.rmtree(f"{inputs}/{'none' if is_rerun else 'out'}", ignore_errors=True)
                times.append(measure("balance", inputs, "-o", f"{inputs}/out", *options)[0])
        return statistics.median(times[is_rerun:])

    print("| Folder | `--jobs 1`, s | `--jobs 2`, s | Times as fast |\n|---|---|---|---|")
    for count, size in ((24, megapixels), (400, 0.3)):
        one, two = (timed(count, size, "--jobs", jobs, runs=1) for jobs in (1, 2))
        print(f"| {count} JPEGs of {size:g} MP | {one:.1f} | {two:.1f} | {one / two:.2f} |", flush=True)
    few, many = (timed(count, TINY, runs=1, is_rerun=True) for count in (250, 1000))
    print(f"\nA rerun: {few:.1f} s for 250 files, {many:.1f} s for 1000")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--megapixels", type=float, default=12)
    parser.add_argument("--only", action="append", help="commands that hold this text")
    parser.add_argument("--keep", type=Path, help="where inputs stay for the next run")
    parser.add_argument("--folders", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.folders:
            print_folders(given.keep or Path(scratch), given.megapixels)
        else:
            print_files(given.keep or Path(scratch), given.megapixels, given.only)
