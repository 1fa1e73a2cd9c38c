"""The public sets that the figures rest on: what each is, whose it is, and the commits that it is built from."""

from collections.abc import Iterable
from dataclasses import dataclass

from cc_sdk.errors import CCError


@dataclass(frozen=True)
class Source:
    """One commit of a repository on GitHub."""

    repository: str
    commit: str

    def __str__(self) -> str:
        return f"{self.repository}@{self.commit[:12]}"


@dataclass(frozen=True)
class PublicSet:
    name: str
    folder: str
    """Relative to the data folder."""
    count: int
    """How many scenes or files the figures were measured on."""
    contents: str
    """What `count` counts."""
    megabytes: int
    credit: str
    licence: str
    sources: tuple[Source, ...]
    left_out: str = ""
    """What the sources hold besides, if a user might look for it."""
    revision: int = 1
    """It goes up when the set is built in another way. A set of an earlier revision still opens."""


DMCC = Source("shuwei666/DMCC-Cross-sensor-color-constancy", "48d9c361291c25464e7d988f4a7b37370f0ae903")
PCC = Source("shuwei666/Color-Constancy-PCC", "8268951399d2149332562f8f2176f425bfc1a23e")
FOLDS = Source("huawei-noah/multi_hyp_cc", "dd9818f13a6955d4e686ad17e43a42ea453d17d6")
FFCC = Source("smikims/ffcc", "4b31fc80dc1776a2948900fc6e2bf215b748df89")
MIMO = Source("donikv/MultiIlluminant-Utils", "9bd929ac5bea1b39caaacb67f80f31c0111170a1")
FLICKR = Source("ZhengyuZhao/PerC-Adversarial", "785d041a1a5f128d048536aac5b3fb1061a92006")
AWB_NN = Source("raspberrypi/awb_nn", "a21e1421eb9798c265a6f4d0bee28b5743445ab8")
LIBCAMERA = Source("raspberrypi/libcamera", "26bfadc66e8d7f727a993fe58174217b8a96f7f9")
DNGLAB = Source("dnglab/dnglab", "ab646bc945dcbe7355dcae00fc31e60e352ba7b9")
EILAT = Source("COLOR-Lab-Eilat/Spectral-sensitivity-estimation", "e9958089605676c27437ea98665490d40f104d5d")
INTEL_TUT = Source(
    "EthanLinYitun/Physically_Plausible_Spectral_Reconstruction", "c4fccec5a4b6722700b8ef1e1b6fff62cf0d0034"
)
RAWTOACES = Source("AcademySoftwareFoundation/rawtoaces-data", "e9b8503cf8a0641f40e5345d9757bde60c15f423")
SFU = Source("JoniSuominen/CameraCalibration", "84fc31011b3316e7d5a1939072905ddac69c509a")
TINYDNG = Source("syoyo/tinydng", "40a4dde61aa72338799ae238bd3ec6ed6fa3197e")
PI_DARK = Source("Ango01/MEX2025", "0e9928b108c2c318b7865d77a6dfac19b37b4aae")
PI_CHECKERBOARD = Source("Ango01/MEX2025", "b9d0caaa977c1d7c9467ce4180d90ce34f73f4e5")
IMAGEIO = Source("imageio/test_images", "f676c96b1af7e04bb1eed1e4551e058eb2f14acd")
ROSE = Source("mushfiqulalam/isp", "6fc30fce500d97cb2091387bf2742b8e4cc4495d")
INFINITE_ISP = Source("10x-Engineers/Infinite-ISP", "a2a828cc0134e7dcced74cbfbae631afe3fe194f")
SIMPLECUBE = Source("Hal0809/DL-IllumExtractor", "7c70a06840ba60a0f2a52ef102fb09ccfc8b0dc3")

_NO_LICENCE = "none stated"
_GEHLER_SHI = "Gehler, Rother, Blake, Minka and Sharp, 2008; reprocessed by Shi and Funt, 2010"
_SETS = (
    PublicSet(
        "nus", "thumbnails/nus", 1736, "NUS-8 scenes at 64 x 64", 29,
        "Cheng, Prasad and Brown, 2014", _NO_LICENCE, (DMCC, FOLDS),
    ),
    PublicSet(
        "intel_tau", "thumbnails/intel_tau", 6047, "INTEL-TAU scenes at 64 x 64", 96,
        "Laakom, Raitoharju, Nikkanen, Iosifidis and Gabbouj; it extends INTEL-TUT by Aytekin, Nikkanen and Gabbouj",
        "CC BY-SA 4.0", (DMCC,),
        "field scenes whose number n has n // 25 % 6 == 0, and the IMX135's up to 30; no shipped model saw them",
    ),
    PublicSet(
        "gehler_shi", "thumbnails/gehler_shi", 568, "Gehler-Shi scenes at 64 x 64", 9,
        _GEHLER_SHI, _NO_LICENCE, (PCC, FOLDS),
    ),
    PublicSet(
        "frames", "frames/gehler_shi", 568, "Gehler-Shi scenes at 192 x 128", 57,
        f"{_GEHLER_SHI}; prepared by Barron and Tsai, 2017", _NO_LICENCE, (FFCC,), revision=2,
    ),
    PublicSet(
        "mixed_light", "mixed_light", 38, "MIMO scenes under two lights", 4,
        "Beigpour, Riess, van de Weijer and Angelopoulou, 2014", _NO_LICENCE, (MIMO,),
        "about half of the scenes, which the figures do not use",
    ),
    PublicSet(
        "photographs", "photographs", 500, "photographs with no labels", 14,
        "the Flickr authors in credits.csv; cropped and resized for the NIPS 2017 development set",
        "CC BY 2.0", (FLICKR,), "every other photograph, which neither the shipped models nor the figures use",
    ),
    PublicSet(
        "raspberry_pi", "raspberry_pi", 708, "frames of ISP statistics", 5,
        "Raspberry Pi", "BSD-3-Clause", (AWB_NN,), revision=2,
    ),
    PublicSet(
        "calibration", "calibration", 25, "tuning files and DNG matrices", 1,
        "Raspberry Pi Ltd (tuning files); Adobe, as collected by dnglab and COLOR Lab Eilat (matrices)",
        "BSD-2-Clause (libcamera), LGPL-2.1 (dnglab), none stated (two cameras)", (LIBCAMERA, DNGLAB, EILAT),
    ),
    PublicSet(
        "spectral", "spectral", 66, "files of spectra", 3,
        "Academy Software Foundation; Aytekin, Nikkanen and Gabbouj; Tominaga et al., 2021; Burggraaff et al., 2019; "
        "Barnard, Martin, Funt and Coath, 2002",
        "Apache-2.0 (rawtoaces), none stated (the rest)", (INTEL_TUT, RAWTOACES, EILAT, SFU),
    ),
    PublicSet(
        "raw", "raw", 9, "camera files", 18,
        "the repositories' owners; Ershov et al., 2020 (Cube++)",
        "MIT (tinydng, isp), CC BY 4.0 (Cube++), none stated (the rest)",
        (TINYDNG, PI_DARK, PI_CHECKERBOARD, IMAGEIO, ROSE, INFINITE_ISP, SIMPLECUBE),
    ),
)  # fmt: skip
SETS = {each.name: each for each in _SETS}
THUMBNAILS = ("nus", "intel_tau", "gehler_shi")
LABELLED = (*THUMBNAILS, "frames")


def plain_name(name: str) -> str:
    """A set's name as the catalogue spells it: INTEL-TAU is intel_tau, and NUS-8 is nus."""
    return name.lower().replace("-", "_").replace("nus_8", "nus")


def sets_named(names: Iterable[str]) -> list[PublicSet]:
    """The sets with these names, each once. `thumbnails` stands for three."""
    chosen: list[str] = []
    for name in names:
        if (plain := plain_name(name)) not in (*SETS, "thumbnails"):
            raise CCError(f"The public sets are {', '.join(SETS)}. Received: name={name}.")
        chosen += THUMBNAILS if plain == "thumbnails" else [plain]
    return [SETS[name] for name in dict.fromkeys(chosen)]
