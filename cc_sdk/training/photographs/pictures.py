"""Training pictures with known casts, from labelled raw scenes and from real photographs."""

from typing import NamedTuple

import cv2
import numpy as np

from cc_sdk.color import linear_to_srgb, srgb_to_linear, unit_length
from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.tone import mid_grey, mid_grey_like
from cc_sdk.training.photographs import cameras, subjects
from cc_sdk.training.photographs.overlays import with_overlay
from cc_sdk.training.recipe import NonNegative, Options, Share
from cc_sdk.training.simulation import real_photographs, views
from cc_sdk.training.simulation.degradations import mask_box, sampling_twins
from cc_sdk.training.working_scenes import WorkingScenes

_LINEAR = srgb_to_linear(np.arange(256) / 255).astype(np.float32)
_CODED = np.arange(256, dtype=np.float32) / 255
_LAST_UNCLIPPED_CODE = int(CLIP_MARGIN * 255)
_SMALLEST_CROP = 0.4
_PRINTOUT_WEIGHT = 0.4
# Most casts happen indoors, and most of the scenes are outdoors.
_LAMPLIT_MIRED, _LAMPLIT_WEIGHT = 225, 2
_FEW_PIXELS = 5
# The light of a gas lamp or a dimmed bulb is warmer than any that the scenes have.
_WARM_LAMPS_MIRED = (280, 480)
_DAYLIGHT_MIRED = 180
# Data sets, and programs that were written for other models, mask clipped pixels.
_CLIPPED_MASKED_SHARE = 0.04
_SUBJECTS = (subjects.skin, subjects.skin, subjects.sky, subjects.sunset, subjects.close_up, subjects.close_up)


class Photographs(Options, frozen=True, kw_only=True):
    """The `[augmentation]` table of a `chromanet_photo` recipe.

    A simulated camera photographs each training scene. It applies right or wrong white-balance gains, then an
    exposure, a colour matrix and a tone curve. The label is the colour that a mid grey has in the result.
    """

    balanced: Share = 0.2
    """The share with no cast, which is higher among real photographs and subjects. More leaves more pictures alone."""
    real_photographs: Share = 0.25
    """The share taken from `--photographs`, if those are given. Their own colours are assumed to be right."""
    subjects: Share = 0.22
    """The share that get simulated skin, a sky, a sunset or a close-up of one colour."""
    overlays: Share = 0.16
    """The share that get a border or a caption bar."""
    jpeg: Share = 0.3
    """The share that are compressed as small JPEG files."""
    masks: Share = 0.15
    """The share of the uncompressed pictures in which a part is masked, as it is for each light of a light map."""
    agreement: NonNegative = 0.7
    """The weight of the angle between the estimates for a picture and for its JPEG copy."""


class Picture(NamedTuple):
    codes: np.ndarray
    """(H, W, 3) uint8 sRGB."""
    greys: np.ndarray
    """(N, 3) linear sRGB: how greys from black to white look in it."""

    def grey_at(self, luminance: float) -> np.ndarray:
        return self.greys[np.abs(self.greys @ cameras.LUMINANCE - luminance).argmin()]

    @property
    def mid_grey(self) -> np.ndarray:
        cast = mid_grey_like(self.grey_at(0.12))
        return unit_length(np.maximum(cast, 0.01 * cast.max()))


class Photographer:
    """Draws pictures `side` pixels wide, of raw scenes in the reference space or of labelled photographs."""

    def __init__(self, scenes: WorkingScenes, options: Photographs, side: int) -> None:
        self.scenes, self.options, self.side = scenes, options, side
        self._mireds = (
            np.full(len(scenes), _DAYLIGHT_MIRED) if scenes.scenes.finished else cameras.mireds_of(scenes.illuminants)
        )
        weights = np.where(self._mireds > _LAMPLIT_MIRED, _LAMPLIT_WEIGHT, 1)
        self._odds = np.cumsum(np.where(scenes.scenes.subsets == "lab_printouts", _PRINTOUT_WEIGHT, weights))

    def draw(self, rng: np.random.Generator) -> Picture:
        options, curve, index = self.options, cameras.ToneCurve.random(rng), self._any_scene(rng)
        cast_share = 1 - options.balanced
        if self.scenes.scenes.finished and rng.random() < 0.5:
            return self._as_labelled(rng, index)
        if self.scenes.photographs and rng.random() < options.real_photographs:
            return self._with_cast(rng, self._real_scene(rng, curve), index, curve, cast_share * 0.9)
        scene = self._scene(rng, index)
        if rng.random() < 0.5:
            views.paste(rng, scene, self._scene(rng, self._any_scene(rng)))
        if rng.random() < 0.1:
            views.paint(rng, scene, self._scene(rng, self._any_scene(rng)))
        if rng.random() < options.subjects:
            subject = _SUBJECTS[rng.integers(len(_SUBJECTS))]
            scene = subject(rng, scene)
            # People want a sunset's colours kept, even at the price of a cast that stays.
            cast_share *= 0.3 if subject is subjects.sunset else 0.8
        return self._with_cast(rng, cameras.exposed(rng, scene, curve), index, curve, cast_share)

    def picture_of(self, rng: np.random.Generator, index: int) -> Picture:
        """One scene with nothing added to it, for validation."""
        curve = cameras.ToneCurve.random(rng)
        scene = cameras.exposed(rng, self._scene(rng, index), curve)
        return self._with_cast(rng, scene, index, curve, 1 - self.options.balanced)

    def published(self, rng: np.random.Generator, picture: Picture, is_jpeg: bool) -> list[np.ndarray]:
        """The picture as users might bring it, perhaps with a border. With `is_jpeg`, its JPEG copy follows it."""
        codes, has_overlay = picture.codes, rng.random() < self.options.overlays
        if is_jpeg or has_overlay:
            factor = int(rng.integers(2, 5))
            codes = cv2.resize(codes, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
        if has_overlay:
            codes = with_overlay(rng, codes)
        return [codes, real_photographs.compressed(rng, codes)] if is_jpeg else [codes]

    def thumbnail(self, codes: np.ndarray, *, is_coded: bool = False, keep_clipped: bool = True) -> np.ndarray:
        """What the runtime makes of a picture: in linear light or, with `is_coded`, in its stored values."""
        size, table = (self.side, self.side), _CODED if is_coded else _LINEAR
        if keep_clipped:
            return cv2.resize(cv2.LUT(codes, table), size, interpolation=cv2.INTER_AREA)
        usable = cv2.inRange(codes, (0, 0, 0), (_LAST_UNCLIPPED_CODE,) * 3)
        sums = cv2.resize(cv2.LUT(cv2.copyTo(codes, usable), table), size, interpolation=cv2.INTER_AREA)
        coverage = cv2.resize(usable * np.float32(1 / 255), size, interpolation=cv2.INTER_AREA)
        return sums / np.maximum(coverage, 1e-6)[..., None]

    def _any_scene(self, rng: np.random.Generator) -> int:
        return int(np.searchsorted(self._odds, rng.random() * self._odds[-1]))

    def _with_cast(
        self, rng: np.random.Generator, scene: np.ndarray, index: int, curve: cameras.ToneCurve, cast_share: float
    ) -> Picture:
        mired = rng.uniform(*_WARM_LAMPS_MIRED) if rng.random() < 0.2 else self._mireds[index]
        linear, greys = cameras.photograph(rng, scene, mired, curve, rng.random() < cast_share)
        return Picture(cv2.convertScaleAbs(linear_to_srgb(linear), alpha=255), greys)

    def _as_labelled(self, rng: np.random.Generator, index: int) -> Picture:
        """A crop of a labelled photograph, with the cast that it has."""
        codes = cv2.convertScaleAbs(linear_to_srgb(self._crop(rng, self.scenes.image(index))), alpha=255)
        return Picture(codes, mid_grey(self.scenes.illuminants[index])[None])

    def _crop(self, rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
        warp = views.random_warps(rng, 1, image.shape[:2], self.side, _SMALLEST_CROP)[0]
        return views.view(image, warp, self.side, rng.uniform(0.4, 0.9) * (rng.random() < 0.6))

    def _scene(self, rng: np.random.Generator, index: int) -> np.ndarray:
        """A white-balanced crop in linear sRGB, with a mean of 1."""
        raw, light = self.scenes.scenes.images[index].astype(np.float32), self.scenes.illuminants[index]
        balanced = cv2.transform(raw, self.scenes.matrices[index] / light[:, None])
        is_clipped = cv2.inRange(raw, (0, 0, 0), (CLIP_MARGIN,) * 3) == 0
        if np.count_nonzero(is_clipped) > _FEW_PIXELS:
            balanced[is_clipped] = balanced[is_clipped].max(axis=1, keepdims=True)
        view = self._crop(rng, balanced)
        view = views.change_contrast(np.maximum(view / (view.mean() + 1e-9), 0), rng.normal(0, 0.12))
        if self.scenes.scenes.finished:
            return view
        return cv2.transform(view, cameras.camera_to_srgb_at(self._mireds[index]))

    def _real_scene(self, rng: np.random.Generator, curve: cameras.ToneCurve) -> np.ndarray:
        """The exposed scene from which a camera with this curve would have made a real photograph."""
        view = real_photographs.random_view(rng, self.scenes.photographs, self.side)
        if rng.random() < 0.4:
            view = real_photographs.repainted(rng, view)
        light = self.thumbnail(view)
        # A white that is blown was brighter than the picture says, and stays white under a cast.
        blown = 1 + rng.uniform(0, 25) * np.maximum(np.minimum.reduce(cv2.split(light)) - 0.9, 0)
        return curve.undo(light) * (blown * np.float32(rng.lognormal(-0.08, 0.25)))[..., None]


def draw_photographs(photographer: Photographer, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Thumbnails in linear light and the colours of their mid greys. Unlabelled twins of the first ones follow."""
    options, images, twins, labels = photographer.options, [], [], []
    for place in range(size):
        picture, is_jpeg = photographer.draw(rng), place < options.jpeg * size
        keep_clipped = rng.random() >= _CLIPPED_MASKED_SHARE
        copies = photographer.published(rng, picture, is_jpeg)
        *twin, image = (photographer.thumbnail(codes, keep_clipped=keep_clipped) for codes in copies)
        if not is_jpeg and rng.random() < 0.3:
            image = np.minimum(sampling_twins(rng, image)[1], 1)
        if not is_jpeg and rng.random() < options.masks:
            image = mask_box(rng, image) if rng.random() < 0.3 else _only_a_region(rng, image)
        images.append(image)
        twins += twin
        labels.append(picture.mid_grey)
    return np.array(images + twins, np.float32), np.array(labels, np.float32)


def _only_a_region(rng: np.random.Generator, image: np.ndarray) -> np.ndarray:
    """All masked but a ragged region, which partly follows the picture's own warm or cool parts."""
    warmth = np.log(image[..., 0] + 0.02) - np.log(image[..., 2] + 0.02)
    score = subjects.blotches(rng, len(image), 3) + rng.normal(0, 0.7) * warmth / (warmth.std() + 0.1)
    return image * (score > np.quantile(score, rng.uniform(0.2, 0.8)))[..., None]


def draw_undescribed(photographer: Photographer, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A photograph in its stored or its linear values, and the colour of a grey of its mean brightness in them."""
    picture, is_coded = photographer.draw(rng), rng.random() < 0.8
    codes = photographer.published(rng, picture, rng.random() < photographer.options.jpeg)[-1]
    image = photographer.thumbnail(codes, is_coded=is_coded, keep_clipped=rng.random() < 0.3)
    mean = np.array(cameras.LUMINANCE @ cv2.mean(picture.codes)[:3] / 255)
    grey = picture.grey_at(float(srgb_to_linear(mean.clip(0.2, 0.7))))
    grey = linear_to_srgb(grey) if is_coded else grey
    return image, unit_length(np.maximum(grey, 0.1 * grey.max()))
