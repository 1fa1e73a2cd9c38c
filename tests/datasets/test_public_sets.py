"""Each reader, on a small folder built in its set's layout."""

import shutil

import cv2
import numpy as np
import pytest
from scipy.io import savemat

from cc_sdk import CCError
from cc_sdk.color import angle_deg
from cc_sdk.datasets import load_scenes, scene_cameras, split_validation
from tests.datasets.builders import LIGHT, assert_only_greys_are_left, write_grey_scene

LIGHTS = np.array([LIGHT, (0.9, 1, 0.4), (0.4, 1, 0.9)])


def cells(items):
    return np.fromiter(items, object)


@pytest.fixture
def intel_tau(tmp_path):
    for name, light, label in [
        ("Canon_5DSR/field_3_cameras/C_5DSR_field3cam_007", LIGHTS[0], "0.5 1 0.8"),
        ("Nikon_D810/field_1_cameras/N_D810_field_1020", LIGHTS[1], "0.9\t1.0\t0.4\r\n"),
        ("Sony_IMX135_BLCCSC/field_3_cameras/S_IMX135_BLCCSC_field3cam_007", LIGHTS[2], "0.4\n0.9\n"),
    ]:
        write_grey_scene(tmp_path / f"{name}.tiff", light, top=60000, clipped=(np.s_[:4], 65535))
        (tmp_path / f"{name}.wp").write_text(label)
    (tmp_path / "splits").mkdir()
    for fold, line in [
        ("02", r"Canon_5DSR\field_3_cameras\C_5DSR_field3cam_0007"),
        ("10", r"Nikon_D810\field_1_cameras\N_D810_field_1020"),
    ]:
        (tmp_path / f"splits/Intel-TAU_v3_filelist_subset{fold}.txt").write_text(f"y:\\Intel-TAU_v3\\{line}.plain16\n")
    return tmp_path


def test_intel_tau(intel_tau):
    scenes = load_scenes(intel_tau)
    assert_only_greys_are_left(scenes)
    assert scenes.cameras.tolist() == ["canon_5dsr", "nikon_d810", "sony_imx135"]
    assert scenes.subsets.tolist() == ["field3cam", "field", "field3cam"]
    assert scenes.folds.tolist() == [2, 10, 0]
    assert scenes.places[0] == scenes.places[2] != scenes.places[1]
    assert load_scenes(intel_tau / "Nikon_D810").folds.tolist() == [10]


@pytest.mark.parametrize("suffix", ["tiff", "wp"])
def test_intel_tau_names_a_missing_file(intel_tau, suffix):
    next(intel_tau.rglob(f"N_*.{suffix}")).unlink()
    with pytest.raises(CCError, match=f"N_D810_field_1020.{suffix}"):
        load_scenes(intel_tau)


def test_intel_tau_mosaics_need_their_layout_stated(tmp_path):
    greys = np.random.default_rng(0).uniform(300, 800, (20, 30))
    np.rint(64 + np.kron(greys, [[1, 0.5], [0.8, 1]])).astype("<u2").tofile(tmp_path / "S_IMX135_field_001.plain16")
    (tmp_path / "S_IMX135_field_001.wp").write_text("0.5 0.8")
    with pytest.raises(CCError, match="--size"):
        load_scenes(tmp_path)
    assert_only_greys_are_left(load_scenes(tmp_path, frame_size=(60, 40), bits=10, pattern="GRBG", black_level=64))


@pytest.fixture
def gehler_shi(tmp_path):
    (tmp_path / "coordinates").mkdir()
    files = [("cs/chroma/data/canon_dataset/586_dataset/png/8D5U5524", 0), ("a/IMG_0281", 129), ("b/IMG_0282", 129)]
    for (name, black), light in zip(files, LIGHTS, strict=True):
        path = tmp_path / f"{name}.png"
        write_grey_scene(path, light, black, chart=np.s_[6:15, 31:50], clipped=(np.s_[-3:], 3692))
        corners = "30 20\n15 2.5\n25 2.5\n15 7.5\n25 7.5\n"  # At half the size, and not in the outline's order.
        (tmp_path / "coordinates" / f"{path.stem}_macbeth.txt").write_text(corners + "1 1\n" * 96)
    savemat(tmp_path / "real_illum_568..mat", {"real_rgb": 1000 * LIGHTS})
    savemat(tmp_path / "threefoldCVsplit.mat", {"te_split": cells([np.array([3]), np.array([1]), np.array([2])])})
    return tmp_path


@pytest.mark.parametrize("labels", ["real_illum_568..mat", "real_illum_568.mat"])
def test_gehler_shi(gehler_shi, labels):
    (gehler_shi / "real_illum_568..mat").rename(gehler_shi / labels)
    (gehler_shi / "run").mkdir()
    np.savez(gehler_shi / "run/checkpoint.npz", header="{}")
    scenes = load_scenes(gehler_shi)
    assert_only_greys_are_left(scenes)
    assert scenes.cameras.tolist() == ["canon_1ds", "canon_5d", "canon_5d"]
    assert scenes.folds.tolist() == [2, 3, 1]


def test_gehler_shi_never_shifts_labels_past_a_missing_image(gehler_shi):
    (gehler_shi / "a/IMG_0281.png").unlink()
    with pytest.raises(CCError, match=r"IMG_0281\.png is missing"):
        load_scenes(gehler_shi)
    (gehler_shi / "coordinates/IMG_0281_macbeth.txt").unlink()
    with pytest.raises(CCError, match="labels=3, images=2"):
        load_scenes(gehler_shi)


@pytest.fixture
def nus(tmp_path):
    splits = {}
    for camera, black, white in [("Canon600D", 2048, 15303), ("SonyA57", 128, 4093)]:
        names = [f"{camera}_{number:04}" for number in (3, 1, 2)]
        for name, light in zip(names, LIGHTS, strict=True):
            path = tmp_path / camera / "PNG" / f"{name}.PNG"
            write_grey_scene(path, light, black, white, chart=np.s_[4:12, 30:50], clipped=(np.s_[-3:], white))
        truth = {
            "all_image_names": cells(names)[:, None],
            "groundtruth_illuminants": LIGHTS,
            "darkness_level": black,
            "saturation_level": white,
            "CC_coords": np.array([[5, 12, 31, 50]] * 3, np.uint16),
        }
        savemat(tmp_path / camera / f"{camera}_gt.mat", truth)
        rows = [(f"{name}.PNG", int(name[-1]), 10 + int(name[-1])) for name in names]
        splits[camera] = np.array(rows, [("filename", object), ("cv_fold", object), ("scene_idx", object)])
    savemat(tmp_path / "cv_metadata.mat", {"cv_metadata": splits})
    return tmp_path


def test_nus(nus):
    scenes = load_scenes(nus, (40, 60))
    assert_only_greys_are_left(scenes)
    assert np.count_nonzero(~scenes.images[0][:-3].any(axis=-1)) == 8 * 20
    assert scenes.cameras.tolist() == ["canon_600d"] * 3 + ["sony_a57"] * 3
    assert scenes.folds.tolist() == [3, 1, 2] * 2
    assert scenes.places[0] == scenes.places[3] != scenes.places[1]
    assert load_scenes(nus / "SonyA57").folds.tolist() == [0, 0, 0]


def test_a_damaged_label_file_is_named(nus):
    (nus / "SonyA57/SonyA57_gt.mat").write_bytes(b"MATLAB 5.0")
    with pytest.raises(CCError, match=r"SonyA57_gt\.mat"):
        load_scenes(nus)


def test_two_sets_in_one_folder_are_refused(nus, gehler_shi):
    with pytest.raises(CCError, match="one data set at a time"):
        load_scenes(nus)


def test_cube_plus_goes_by_number_and_finds_each_clip_point(tmp_path):
    lights = [LIGHTS[number % 3] for number in range(11)]
    for number, light in enumerate(lights, 1):
        clipped = (np.s_[:4], 12279 if number % 2 else 15303)
        write_grey_scene(tmp_path / f"PNG/{number}.PNG", light, 2048, 12000, chart=np.s_[25:, 48:], clipped=clipped)
    np.savetxt(tmp_path / "cube+_gt.txt", lights)
    scenes = load_scenes(tmp_path)
    assert_only_greys_are_left(scenes)
    assert scenes.names.tolist() == [str(number) for number in range(1, 12)]
    assert scene_cameras(scenes)["canon_550d"] is not None


def test_cube_plus_plus_keeps_the_images_with_one_light(tmp_path):
    write_grey_scene(tmp_path / "PNG/00_0002.png", LIGHT, 2048, 12000, chart=np.s_[17:, 44:])
    (tmp_path / "gt.csv").write_text(
        "image,mean_r,mean_g,mean_b,left_r,left_g,left_b\n00_0001,,,,0.3,0.4,0.3\n00_0002,0.25,0.5,0.4,0.3,0.4,0.3\n"
    )
    (tmp_path / "properties.csv").write_text("image,EXIF:ISO\n00_0001,100\n")
    for path in (tmp_path, tmp_path / "gt.csv"):
        scenes = load_scenes(path)
        assert scenes.names.tolist() == ["00_0002"]
        assert_only_greys_are_left(scenes)


def test_simple_cube_keeps_its_test_part_out_of_training(tmp_path):
    for part, names in {"train": ["00_0001", "00_0003"], "test": ["00_0002"]}.items():
        for name in names:
            write_grey_scene(tmp_path / part / "PNG" / f"{name}.png", LIGHT, 2048, 12000)
        (tmp_path / part / "gt.csv").write_text("image,r,g,b\n" + "".join(f"{name},0.25,0.5,0.4\n" for name in names))
    scenes = load_scenes(tmp_path)
    assert_only_greys_are_left(scenes)
    assert sorted(name for side in split_validation(scenes) for name in side.names) == ["00_0001", "00_0003"]
    shutil.copytree(tmp_path / "test", tmp_path / "full_size")
    with pytest.raises(CCError, match="00_0002 is listed 2 times"):
        load_scenes(tmp_path)


def test_a_real_simple_cube_image(real_data, tmp_path):
    (tmp_path / "PNG").mkdir()
    shutil.copy(real_data / "raw/png/simplecube_00_0007.png", tmp_path / "PNG/00_0007.png")
    (tmp_path / "gt.csv").write_text("image,r,g,b\n00_0007,0.215324,0.470174,0.314502\n")
    scenes = load_scenes(tmp_path)
    assert not scenes.images[0][28:, 48:].any()
    assert angle_deg(scenes.images[0].sum(axis=(0, 1), dtype=float), scenes.illuminants[0]) < 6


def test_gray_ball(tmp_path):
    encoded = np.array([200, 180, 140])
    frame = np.full((240, 360, 3), encoded[::-1], np.uint8)
    cv2.circle(frame, (280, 200), 45, (0, 0, 230), -1)
    for name in ("SFU/00010.jpg", "SFU/00670.jpg", "False Creek/00010.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(tmp_path / name), frame)
    (tmp_path / "file.lst").write_text("raw/SFU/00010.jpg\nraw/False Creek/00010.jpg\n")
    savemat(tmp_path / "real_illum_11346.mat", {"real_rgb": [encoded / encoded.sum()] * 2})
    scenes = load_scenes(tmp_path)
    assert scenes.finished
    assert scenes.places.tolist() == ["SFU", "False Creek"]
    assert scenes.folds.tolist() == [2, 1]
    image = scenes.images[0]
    assert angle_deg(image[image.any(axis=-1)], scenes.illuminants[0]).max() < 2
