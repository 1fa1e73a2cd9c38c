"""Local git repositories in place of the public ones, laid out as those are."""

import io
import json
import subprocess
import zipfile

import cv2
import numpy as np
from scipy.io import savemat

from cc_sdk.datasets import catalogue

NUS = {
    "canon_1ds_mark3": ("NUS-C1", "Canon1DsMkIII", "canon_eos_1D_mark3"),
    "canon_600d": ("NUS-Canon600D", "Canon600D", "canon_eos_600D"),
    "fujifilm_xm1": ("NUS-Fuji", "FujifilmXM1", "fuji"),
    "nikon_d40": ("NUS-NikonD5200", "NikonD40", "nikonD40"),
    "nikon_d5200": ("NUS-NikonD5200", "NikonD5200", "nikonD5200"),
    "olympus_epl6": ("NUS-Olympus", "OlympusEPL6", "olympus"),
    "panasonic_gx1": ("NUS-Panasonic", "PanasonicGX1", "panasonic"),
    "samsung_nx2000": ("NUS-Samsung", "SamsungNX2000", "samsung"),
    "sony_a57": ("NUS-Sony", "SonyA57", "sony"),
}
INTEL_TAU = {
    "canon_5dsr": ("TAU_C_5DSR", "C_5DSR"),
    "nikon_d810": ("TAU_N_D810", "N_D810"),
    "sony_imx135": ("TAU_S_IMX135", "S_IMX135_BLCCSC"),
}


def git(folder, *arguments, given=None):
    return subprocess.run(["git", "-C", folder, *arguments], input=given, capture_output=True, check=True).stdout


class Mirrors:
    """Stands for GitHub through git's own insteadOf. A repository that was not served does not exist."""

    def __init__(self, folder, patch):
        self.folder, self._patch = folder / "mirrors", patch
        self.settings = folder / "gitconfig"
        self.settings.write_text(
            f'[url "{self.folder.as_uri()}/"]\ninsteadOf = https://github.com/\n'
            '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n[core]\nautocrlf = true\n'
        )
        patch.setenv("GIT_CONFIG_GLOBAL", str(self.settings))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def serve(self, source, files, pin=True, filters=True):
        """Commit `files` as the source's only ones, and make that the pinned commit."""
        (folder := self.folder / source.repository).mkdir(parents=True, exist_ok=True)
        git(folder, "init", "--bare", "--template=")
        git(folder, "config", "uploadpack.allowFilter", str(filters))
        parent = b"from refs/heads/main^0\n" if git(folder, "for-each-ref") else b""
        stream = [b"commit refs/heads/main\ncommitter test <test@example.org> 0 +0000\ndata 0\n%bdeleteall\n" % parent]
        stream += [b"M 644 inline %b\ndata %d\n%b\n" % (path.encode(), len(c), c) for path, c in files.items()]
        git(folder, "-c", "core.compression=0", "fast-import", given=b"".join(stream))
        if pin:
            self._patch.setitem(vars(source), "commit", git(folder, "rev-parse", "main").decode().strip())
        return folder


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def png(rgb):
    return cv2.imencode(".png", rgb[..., ::-1] if rgb.ndim == 3 else rgb)[1].tobytes()


def mat(variables):
    savemat(buffer := io.BytesIO(), variables)
    return buffer.getvalue()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def scene(folder, name, image=None, label=(3.0, 12, 4)):
    if image is None:
        image = np.random.default_rng(list(name.encode())).random((64, 64, 1)) * np.divide(label, max(label))
    return {
        f"dataset/{folder}/numpy_data/{name}.npy": npy(image.astype(np.float32)),
        f"dataset/{folder}/numpy_labels/{name}.npy": npy(np.array(label, float)),
    }


def thumbnail_sources():
    dmcc, pcc, folds = scene("Cube+", "1"), {}, {}
    for folder, prefix in INTEL_TAU.values():
        for name in ("field_024", "field_025", "field_031", "field_150", "field_1000", "field_175", "field3cam_001"):
            dmcc |= scene(folder, f"{prefix}_{name}")
        dmcc |= scene(folder, f"{prefix}_lab_printouts_001")
    for folder, prefix, splits in NUS.values():
        for number, fold in ((1, 3), (2, 1)):
            dmcc |= scene(folder, f"{prefix}_000{number}")
            folds[f"data/nus/splits/{splits}/fold{fold}.txt"] = f"{prefix}_000{number}.PNG\n".encode()
            folds[f"data/nus/splits_multicam/{splits}/fold2.txt"] = f"{prefix}_000{number}.PNG\n".encode()
    for name in ("10_8D5U5533", "9_8D5U5532", "100_IMG_0296", "87_IMG_0281"):
        pcc |= scene("CC2018", name)
    folds["data/shi_gehler/splits/fold1.txt"] = b"IMG_0296.png 1.0 2.0 1.5\r\n8D5U5532.png 1.0 2.0 1.5\r\n"
    folds["data/shi_gehler/splits/fold2.txt"] = b"8D5U5533.png 1.0 2.0 1.5\nIMG_0281.png 1.0 2.0 1.5"
    return {catalogue.DMCC: dmcc, catalogue.PCC: pcc, catalogue.FOLDS: folds}


def calibration_sources():
    tuning = "pisp/imx219 pisp/imx477 pisp/imx708 vc4/imx219 vc4/imx296 vc4/imx296_mono vc4/imx378 vc4/imx477_v1"
    tuning += " vc4/imx708_noir vc4/ov5647 vc4/imx500"
    cameras = "canon/5dsr canon/5d canon/550d canon/1dsm3 canon/600d nikon/d810 nikon/d5200 nikon/d40 fuji/x-m1"
    cameras += " olympus/e-pl6 panasonic/gx1 samsung/nx2000 sony/a57"
    toml = f'make = "Any"\n[cameras.color_matrix]\nD65 = {list(range(10, 19))}\nA = {list(range(9))}\n'
    phones = ["iPhone_8", "iPhone_10", "iPhone_11", "iPhone_12-Pro-Max"]
    phones += ["Samsung_Galaxy-S20", "Samsung_Galaxy-S7-Edge", "Samsung_Galaxy-S9"]
    phones = [*(f"{name}_Tominaga_etal_2021" for name in phones), "Samsung_Galaxy-S8_Burggraaff_etal_2019"]
    eilat = {f"data/ground-truths/{name}.csv": b"wavelength,red,green,blue\n400.0,0.1,0.2,0.3\n" for name in phones}
    for name in ("1D-cm1", "1D-cm2", "1Ds-cm1", "1Ds-cm2"):
        eilat[f"data/color-matrices/Canon-EOS-{name}.csv"] = f"{name[-1]},2,3\n4,5,6\n7,8,9\n".encode()
    curves = np.column_stack([np.arange(380, 781, 5), np.tile([80.0, 20, 10, 90], (81, 1))])
    rawtoaces = ("camera/A_380_780_5", "training/training_spectral", "illuminant/iso7589_stutung_380_780_5", "cmf/x")
    return {
        catalogue.LIBCAMERA: {
            f"src/ipa/rpi/{name.replace('/', '/data/')}.json": f'"{name}"\n'.encode() for name in tuning.split()
        },
        catalogue.DNGLAB: {f"rawler/data/cameras/{name}.toml": toml.encode() for name in cameras.split()},
        catalogue.EILAT: eilat,
        catalogue.INTEL_TUT: {
            f"resources/sr_{name}.mat": mat({"data": curves}) for name in ("canon5dsr", "nikond810", "sonyimx135")
        },
        catalogue.RAWTOACES: {f"data/{name}.json": json.dumps(name).encode() for name in rawtoaces}
        | {"LICENSE": b"Apache"},
        catalogue.SFU: {
            "data/reflect_db.reflect": b"\n# A note\n\n#! t=r n=101\n\n%b\n#! t=r n=101\n\n%b\n"
            % (b"7.4541e-02\n" * 101, b"0.0000e+00\n" * 101)
        },
    }
