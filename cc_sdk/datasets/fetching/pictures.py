"""The sets that are built from PNG files: frames, mixed light, photographs and Raspberry Pi's statistics."""

import csv
import html
import io
import re
import zipfile
from pathlib import PurePosixPath

import cv2
import numpy as np
from PIL import Image

from cc_sdk.color import unit_length
from cc_sdk.datasets.catalogue import AWB_NN, FFCC, FLICKR, MIMO
from cc_sdk.datasets.fetching.parts import Built, Open, as_csv, as_npz, decode_rgb, licence_file, to_nine_bits

_FRAME_SIZE = (192, 128)
_LAST_CANON_1DS = 86
# The half of MIMO that the figures were measured on.
_MIMO_SCENES = {
    "lab": ("bmug_?_?", "bymug_?_?", "lion_?_?", "pmug_?_?", "ymug_?_?"),
    "world": (
        "bike", "compressor", "detergents", "extinguisher", "leafs", "metal_glass", "orange", "printer_paper",
        "revistes", "smile",
    ),
}  # fmt: skip
_JPEG_QUALITY = 88


def frames(open_source: Open) -> Built:
    """FFCC's 384 x 256 pictures of Gehler-Shi at half the size, upright ones turned to the left."""
    repository = open_source(FFCC)
    paths = list(map(PurePosixPath, repository.matching("data/shi_gehler/preprocessed/GehlerShi/??????.png")))
    images = np.array(repository.load(list(map(str, paths)), _frame))
    labels = np.array(repository.load([str(path.with_suffix(".txt")) for path in paths], _label))
    names = np.array([path.stem for path in paths])
    is_1ds = names.astype(int) <= _LAST_CANON_1DS
    files = {
        f"{camera}.npz": as_npz(images=images[own], names=names[own], illuminants=labels[own])
        for camera, own in (("canon_1ds", is_1ds), ("canon_5d", ~is_1ds))
        if own.any()
    }
    return Built(files, len(names))


def mixed_light(open_source: Open) -> Built:
    """The repository has moved some of the laboratory scenes from lab/ to valid/, so any folder is searched."""
    repository, names, images, lights = open_source(MIMO), list[str](), [], []
    for part, scenes in _MIMO_SCENES.items():
        found = (path for scene in scenes for path in repository.matching(f"data/dataset_crf/*/img/{scene}.png"))
        by_name = dict(sorted((f"{part}_{PurePosixPath(path).stem}", path) for path in found))
        names, paths = [*names, *by_name], list(by_name.values())
        kinds = ([path.replace("/img/", f"/{kind}/") for path in paths] for kind in ("img", "groundtruth", "masks"))
        for image, light, mask in zip(*(repository.load(each, decode_rgb) for each in kinds), strict=True):
            means = _average(np.dstack([image, light]), light.all(axis=2) & mask.any(axis=2))
            labelled = means.any(axis=2)
            means[labelled, 3:] = unit_length(means[labelled, 3:])
            images.append(to_nine_bits(means[..., :3] / means[..., :3].max()))
            lights.append(means[..., 3:].astype(np.float16))
    return Built({"mimo.npz": as_npz(names=names, images=images, lights=lights)}, len(names))


def photographs(open_source: Open) -> Built:
    """Every other one of the development set."""
    repository = open_source(FLICKR)
    rows = repository.load(repository.matching("*images.csv")[:1], _credits)[0][::2]
    jpegs = repository.load([f"dataset/images/{name}.png" for name, *_ in rows], _as_jpeg)
    files = {f"{name}.jpg": jpeg for (name, *_), jpeg in zip(rows, jpegs, strict=True)}
    return Built({**files, "credits.csv": as_csv([("name", "author", "source", "licence"), *rows])}, len(rows))


def raspberry_pi(open_source: Open) -> Built:
    """The same shots as the 32 x 32 zones of the Raspberry Pi 5, and as the 16 x 12 zones of earlier models."""
    repository = open_source(AWB_NN)
    pisp, vc4 = repository.load(["Datasets/dataset-pisp.zip", "Datasets/dataset-vc4.zip"], _zones)
    files = {"zones.npz": as_npz(**pisp), "zones_vc4.npz": as_npz(**vc4)}
    return Built(files | licence_file(repository, "LICENSE*", "LICENSE"), len(pisp["lux"]))


def _average(pixels: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """Each cell's mean over its usable pixels, or 0 unless over half of them are. That also masks a chart's rim."""
    weights = usable.astype(np.float32)
    coverage, *sums = (
        cv2.resize(plane * weights, _FRAME_SIZE, interpolation=cv2.INTER_AREA)
        for plane in (weights, *np.moveaxis(pixels, 2, 0))
    )
    return np.dstack(sums) / np.where(coverage > 0.5, coverage, np.inf)[..., None]


def _frame(content: bytes) -> np.ndarray:
    pixels = decode_rgb(content)
    if pixels.dtype != np.uint16:
        raise ValueError("it has fewer than 16 bits")
    if pixels.shape[0] > pixels.shape[1]:
        pixels = np.ascontiguousarray(np.rot90(pixels))
    return to_nine_bits(_average(pixels, pixels.min(axis=2) > 0) / 65535)


def _label(content: bytes) -> np.ndarray:
    return unit_length(np.array(content.split(), float).reshape(3)).astype(np.float32)


def _credits(content: bytes) -> list[tuple[str, ...]]:
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    return [(row["ImageId"], _unescaped(row["Author"]), row["OriginalLandingURL"], row["License"]) for row in rows]


def _unescaped(name: str) -> str:
    """The table has UTF-8 bytes as octal escapes, and HTML's entities."""
    encoded = re.sub(rb"\\([0-3][0-7]{2})", lambda escape: bytes([int(escape[1], 8)]), name.encode())
    return html.unescape(encoded.decode(errors="replace"))


def _as_jpeg(content: bytes) -> bytes:
    Image.fromarray(decode_rgb(content)).save(buffer := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()


def _zones(content: bytes) -> dict[str, np.ndarray]:
    """The files are named USER,SENSOR,NUMBER,TRUE_KELVIN,LUX,CAMERA_KELVIN.png."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        paths = [PurePosixPath(name) for name in sorted(archive.namelist()) if name.endswith(".png")]
        paths = [path for path in paths if not path.name.startswith(".")]
        zones = np.stack([decode_rgb(archive.read(str(path))) for path in paths])
    _, sensors, _, *numbers = np.array([path.stem.split(",") for path in paths]).T.tolist()
    labels = dict(zip(("true_kelvin", "lux", "camera_kelvin"), np.array(numbers, np.float32), strict=True))
    return {"zones": zones, "sensor": np.array(sensors), **labels}
