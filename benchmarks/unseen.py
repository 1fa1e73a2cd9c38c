"""What the accuracy benchmarks share: the unseen cameras' scenes, and Markdown tables."""

import sys
from pathlib import Path

from cc_sdk.datasets import load_scenes

TITLES = {"nus": "NUS-8", "gehler_shi": "Gehler-Shi"}


def unseen_sets():
    """By title, from the data folder named on the command line."""
    return {title: load_scenes(Path(sys.argv[1], "thumbnails", name)) for name, title in TITLES.items()}


def print_table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()
