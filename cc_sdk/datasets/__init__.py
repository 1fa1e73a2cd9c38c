"""Labelled images: one reader per layout, and splits."""

from cc_sdk.datasets.loading import load_scenes
from cc_sdk.datasets.scenes import Scenes
from cc_sdk.datasets.splits import split_validation

__all__ = ["Scenes", "load_scenes", "split_validation"]
