"""One batch for chromanet: augmented scenes, some under coloured light, and twins that must agree with them."""

import math

import cv2
import numpy as np

from cc_sdk.color import unit_length
from cc_sdk.training.augmentation import Augmenter
from cc_sdk.training.photographs.pictures import Photographer, draw_undescribed
from cc_sdk.training.simulation import real_photographs, simulated_photographs
from cc_sdk.training.simulation.degradations import sampling_twins
from cc_sdk.training.simulation.lights import colored_lights

_TWINNED_SHARE = 0.25
# Most photographs that people bring need nothing done to them.
_BALANCED_REAL_SHARE = 0.8


def draw_mixed_batch(
    augmenter: Augmenter, photographer: Photographer, size: int, with_twins: bool, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """`draw_batch`, with undescribed photographs after its labelled images."""
    count = min(math.ceil(size * augmenter.options.undescribed_photographs), size - 1)
    raw = draw_batch(augmenter, size - count, with_twins, rng)
    pictures = [(*draw_undescribed(photographer, rng), 1) for _ in range(count)]
    columns = zip(raw, zip(*pictures, strict=True), strict=True)
    return tuple(np.insert(each, size - count, more, axis=0) for each, more in columns) if count else raw


def draw_batch(augmenter: Augmenter, size: int, with_twins: bool, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Images, their labels and the labels' weights. Unlabelled twins of the first images may follow the rest."""
    options, is_srgb = augmenter.options, augmenter.space == "srgb"
    real_count = round(size * options.real_photographs) if is_srgb and augmenter.scenes.photographs else 0
    images, labels = augmenter.draw(rng, max(size - real_count, 1))
    weights = np.ones(size, np.float32)
    if options.colored_light and not is_srgb:
        # Only the forecast learns from these. An estimate that followed them would take a red wall for a red lamp.
        count = rng.binomial(size, options.colored_light)
        for place, matrix in zip(range(size - count, size), colored_lights(rng, count), strict=True):
            images[place] = np.maximum(cv2.transform(images[place], matrix), 0)
            labels[place], weights[place] = unit_length(np.maximum(matrix @ labels[place], 0.01)), 0
    twin_count = math.ceil(_TWINNED_SHARE * size) * with_twins
    if is_srgb and (options.jpeg or real_count):
        return *_with_photographs(rng, augmenter, images, labels, size - len(images), twin_count), weights
    if twin_count:
        # Edge features would otherwise follow the noise of the runtime's sparse sampling.
        smooth, sampled = zip(*(sampling_twins(rng, image) for image in images[:twin_count]), strict=True)
        images = np.concatenate([smooth, images[twin_count:], sampled])
    return images, labels, weights


def _with_photographs(
    rng: np.random.Generator, augmenter: Augmenter, images: np.ndarray, labels: np.ndarray, real: int, twin_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Rendered scenes shuffled among `real` photographs, a share of both as JPEG. A twin is an image's JPEG."""
    side, casts = augmenter.side, simulated_photographs.random_casts(rng, real, _BALANCED_REAL_SHARE)
    order, batch, twins = rng.permutation(len(images) + real), [], []
    for place, index in enumerate(order):
        is_twinned, is_jpeg = place < twin_count, rng.random() < augmenter.options.jpeg
        if index >= len(images):
            picture = real_photographs.random_view(rng, augmenter.scenes.photographs, side)
            picture = real_photographs.with_cast(
                rng, real_photographs.repainted(rng, picture), casts[index - len(images)]
            )
        elif is_twinned or is_jpeg:
            picture = real_photographs.enlarged(rng, images[index])
        else:
            batch.append(images[index])
            continue
        if is_twinned:
            twins.append(real_photographs.as_thumbnail(real_photographs.compressed(rng, picture), side))
        elif is_jpeg:
            picture = real_photographs.compressed(rng, picture)
        batch.append(real_photographs.as_thumbnail(picture, side))
    return np.array(batch + twins, np.float32), np.vstack([labels, unit_length(casts)])[order].astype(np.float32)
