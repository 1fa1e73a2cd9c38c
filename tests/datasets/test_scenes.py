"""Scenes, their splits and the thumbnail layout."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest

from cc_sdk import Camera, CCError
from cc_sdk.datasets import Scenes, check_no_leak, load_scenes, scene_cameras, split_fold, split_validation
from cc_sdk.datasets.image_stack import ImageStack
from tests.datasets.builders import numbered_scenes


def test_validation_is_runs_of_neighbours_whatever_the_order():
    scenes = numbered_scenes(1000)
    training, validation = split_validation(scenes)
    numbers = [int(name[2:]) for name in validation.names]
    assert (len(training), len(validation)) == (900, 100)
    assert np.count_nonzero(np.diff(numbers) > 1) == 3
    shuffled = scenes.select(np.random.default_rng(0).permutation(1000))
    assert set(split_validation(shuffled)[1].names) == set(validation.names)
    assert set(split_validation(scenes, seed=1)[1].names) != set(validation.names)


@pytest.mark.parametrize("seed", range(10))
def test_a_place_stays_on_one_side(seed):
    random = np.random.default_rng(seed)
    parts = [numbered_scenes(30, c, c, [f"p{n}" for n in random.integers(12, size=30)], ord(c)) for c in "abc"]
    training, validation = split_validation(Scenes.join(parts), random.uniform(0.05, 0.9), seed)
    assert len(training) + len(validation) == 90
    assert not set(training.places) & set(validation.places)


def test_the_smallest_splits():
    assert [len(side) for side in split_validation(numbered_scenes(2))] == [1, 1]
    with pytest.raises(CCError, match="both sides"):
        split_validation(numbered_scenes(1))
    with pytest.raises(CCError, match="fraction=10"):
        split_validation(numbered_scenes(20), 10)


def test_folds():
    assert split_fold(numbered_scenes(7), 2)[1].names.tolist() == ["a_1", "a_4"]
    with pytest.raises(CCError, match="folds are: 1, 2, 3"):
        split_fold(numbered_scenes(7), 0)


def test_a_leak_is_the_same_pixels_or_place_and_not_the_same_name():
    first, second = numbered_scenes(2, places=["", "desk"]), numbered_scenes(2, places=["desk", ""], seed=1)
    check_no_leak(first, second, allow_same_place=True)
    with pytest.raises(CCError, match="a_0 shows the scene 'desk', as the training image a_1"):
        check_no_leak(first, second)


def test_a_stack_reads_like_an_array(tmp_path):
    scenes = numbered_scenes(3)
    for number, image in enumerate(scenes.images):
        np.save(tmp_path / f"{number}.npy", image)
    stack = Scenes.join([replace(scenes, images=ImageStack(sorted(tmp_path.iterdir()), (4, 4))), scenes]).images
    array = np.concatenate([scenes.images] * 2)
    assert isinstance(stack, ImageStack)
    for which in (1, -1, np.int64(2), slice(1, 5), slice(0), np.array([4, 0]), np.arange(6) < 2):
        np.testing.assert_array_equal(stack[which], array[which], strict=True)


def test_joining_refuses_two_profiles_under_one_name():
    parts = [replace(numbered_scenes(2), profiles={"a": Camera.load(name)}) for name in ("sony_a57", "canon_5d")]
    for pair in (parts, [parts[0], numbered_scenes(2)]):
        with pytest.raises(CCError, match="camera=a"):
            Scenes.join(pair)


def write_thumbnails(path, **changes):
    scenes = numbered_scenes(2)
    path.parent.mkdir(exist_ok=True)
    np.savez(path, **{"images": scenes.images, "illuminants": scenes.illuminants, "names": scenes.names} | changes)


def test_thumbnails(tmp_path):
    write_thumbnails(tmp_path / "set/mine.npz")
    write_thumbnails(tmp_path / "set/sony_a57.npz")
    (tmp_path / "index.csv").write_text("dataset,camera,name,subset,fold\nset,sony_a57,a_1,field,3\n")
    for path in (tmp_path, tmp_path / "set"):
        scenes = load_scenes(path, (2, 3))
        assert scenes.images.shape == (4, 2, 3, 3)
        assert (scenes.subsets.tolist(), scenes.folds.tolist()) == (["", "", "", "field"], [0, 0, 0, 3])
        assert scene_cameras(scenes) == {"mine": None, "sony_a57": Camera.load("sony_a57")}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"names": np.array(["a", {}], object)}, "allow_pickle=False"),
        ({"names": np.array(["a"])}, r"names=\(1,\)"),
        ({"illuminants": np.array([[1, 1, 1], [1, np.nan, 1]])}, "a_1 has the label"),
        ({"images": np.full((2, 4, 4, 3), np.inf)}, "a_0 has NaN or infinite pixels"),
    ],
)
def test_bad_thumbnails(tmp_path, changes, message):
    write_thumbnails(tmp_path / "mine.npz", **changes)
    with pytest.raises(CCError, match=message):
        load_scenes(tmp_path / "mine.npz")


def test_the_split_that_the_zoo_was_trained_on_never_changes(real_data):
    training, validation = split_validation(load_scenes(real_data / "thumbnails/intel_tau"))
    assert (len(training), len(validation)) == (5537, 510)
    assert hashlib.sha256(" ".join(validation.names).encode()).hexdigest()[:12] == "7af04326f94c"
    assert set(validation.subsets) == {"field", "field3cam"}
    check_no_leak(training, validation)
