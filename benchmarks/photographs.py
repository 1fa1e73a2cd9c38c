"""How well casts are removed from photographs, and how much ordinary photographs change. See docs/accuracy.md.

Usage: python benchmarks/photographs.py [casts|ordinary|steadiness|forecast]...
"""

import io
import sys
from itertools import cycle

import numpy as np
from cast_pairs import KINDS, balanced_as_floats, difference, pairs, scores
from PIL import Image
from unseen import FOLDERS, TRUST_COLUMNS, print_table, trust

import cc_sdk
from cc_sdk.color import angle_deg, linear_to_srgb, srgb_to_linear
from cc_sdk.datasets.store import script_data
from cc_sdk.training.simulation.real_photographs import read_photograph, split_photographs

DATA = script_data("frames", "nus", "photographs")
REAL = [read_photograph(path) for path in split_photographs(DATA / "photographs")[1]]
METHODS = {
    "doing nothing": lambda picture: picture,
    "`gray_world`": lambda picture: cc_sdk.white_balance(picture, model="gray_world"),
    "`chromanet_srgb`, the default": cc_sdk.white_balance,
    "with a light map": lambda picture: cc_sdk.apply_von_kries(picture, cc_sdk.estimate_light_map(picture)),
    "as undescribed floats": balanced_as_floats,
}


def casts():
    for title, folder in FOLDERS.items():
        cases = list(pairs(DATA / folder))
        found = {
            name: scores(cases, lambda pair, method=method: method(pair.picture)) for name, method in METHODS.items()
        }
        found["given the true cast"] = scores(cases, lambda pair: cc_sdk.apply_von_kries(pair.picture, pair.cast))
        print_table([title, *KINDS], [[name, *(f"{row[kind]:.2f}" for kind in KINDS)] for name, row in found.items()])


def ordinary():
    changes = {name: [difference(method(each), each) for each in REAL] for name, method in METHODS.items()}
    rows = [[name, f"{np.median(each):.2f}", f"{np.mean(each):.2f}"] for name, each in changes.items()]
    print_table(["Ordinary photographs", "Median change", "Mean change"], rows[1:])


def real_with_casts():
    for picture, cast in zip(REAL, cycle([(1, 0.75, 0.5), (0.55, 0.75, 1)]), strict=False):
        yield np.uint8(255 * linear_to_srgb(srgb_to_linear(picture / 255) * cast) + 0.5), cast


def small_and_its_jpeg(picture):
    image, saved = Image.fromarray(picture), io.BytesIO()
    image.thumbnail((150, 150), Image.Resampling.LANCZOS)
    image.save(saved, "JPEG", quality=75, subsampling="4:2:0")
    return np.array(image), saved.getvalue()


def steadiness():
    changes = {
        "JPEG at quality 75, on 150 pixels": small_and_its_jpeg,
        "a pale border, a tenth as wide": lambda p: (p, np.pad(p, ((30, 30), (30, 30), (0, 0)), constant_values=240)),
        "a blue bar, a fifth as high": lambda p: (p, np.vstack([p, np.full_like(p[:60], (30, 60, 160))])),
    }
    rows = []
    for title, change in changes.items():
        moves = [angle_deg(*map(cc_sdk.estimate_illuminant, change(picture))) for picture, _ in real_with_casts()]
        rows.append([title, f"{np.median(moves):.2f}", f"{np.mean(moves):.2f}"])
    print_table(["The estimate moves with", "Median, degrees", "Mean, degrees"], rows)


def forecast():
    sets = {title: [(pair.picture, pair.cast) for pair in pairs(DATA / folder)] for title, folder in FOLDERS.items()}
    rows = []
    for title, cases in (sets | {"Real photographs with a cast added": list(real_with_casts())}).items():
        estimates = [cc_sdk.estimate_illuminant(picture) for picture, _ in cases]
        errors = angle_deg(estimates, [cast for _, cast in cases])
        rows.append([title, *trust(errors, np.array([each.expected_error_deg for each in estimates]))])
    print_table(["Set", *TRUST_COLUMNS], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (casts, ordinary, steadiness, forecast)}
    for name in sys.argv[1:] or parts:
        parts[name]()
