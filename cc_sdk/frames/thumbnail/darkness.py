"""What a sensor adds to a dark scene: hot pixels, and read noise where no light falls. The C library mirrors it."""

from dataclasses import replace

import numpy as np

from cc_sdk.frames.frame import Frame
from cc_sdk.frames.thumbnail.averaging import cell_means
from cc_sdk.frames.thumbnail.sampling import Samples

# Noise is measured on a grid this many times sparser. Dead pixels alone make fewer dark samples than this.
_NOISE_STEP, _FEWEST_DARK, _LEAST_DARK_SHARE = 4, 8, 0.01
# No sensor's noise reaches this share of its range. Such a value without green is a drawn red or blue.
_LOUDEST_NOISE = 0.1
# A hot pixel is this many times as bright as all that surrounds it.
_TIMES_HOTTER = 4
# A cell is lit if this share of its peaks pass this many noise levels, as a quarter do in pure noise. That also
# leaves out the rim of the dark, whose edges in brightness alone would make any surface there look grey.
_LIT_SHARE, _LIT_NOISE_LEVELS = 0.73, 1.7
# A cell with this share of the brightest one's light counts anyway, so that the faintest scenes keep their best parts.
_LIT_SHARE_OF_BRIGHTEST = 0.5


def lit_cell_means(
    frame: Frame, samples: Samples, rgb: np.ndarray, usable: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """`cell_means` of sensor data, without hot pixels, and with 0 in the cells that are mostly noise."""
    if frame.balance is not None:
        # The sensor's noise is the same in all channels only before their gains.
        sites = samples.sites / frame.balance[frame.site_colors, None, None]
        samples = replace(samples, sites=sites, peak=sites.max(axis=0))
    noise = _noise_level(frame, samples)
    if not noise:
        return cell_means(rgb, _without_hot_pixels(samples, usable, usable, noise), size)
    # Peaks are from before shading, which amplifies the noise in the corners.
    is_lit = samples.peak > _LIT_NOISE_LEVELS * noise
    means = cell_means(rgb, _without_hot_pixels(samples, usable, is_lit, noise), size, is_lit)
    strongest = means[:3].max(axis=0)
    return means[:3] * ((means[3] >= _LIT_SHARE) | (strongest >= _LIT_SHARE_OF_BRIGHTEST * strongest.max()))


def _noise_level(frame: Frame, samples: Samples) -> float:
    """The usual peak of a sample that holds only noise, or 0 if hardly any does.

    Every light reaches a sensor's green, so a sample with a green that is not above black is dark. Peaks are the same
    whether or not the camera cuts its noise off at black, and their geometric mean hardly moves with a few defects.
    """
    sparse = np.s_[::_NOISE_STEP, ::_NOISE_STEP]
    is_dark = samples.first_green(frame.site_colors)[sparse] <= 0
    fewest = max(_FEWEST_DARK, _LEAST_DARK_SHARE * is_dark.size)
    if np.count_nonzero(is_dark) < fewest:
        return 0.0
    peaks = samples.peak[sparse][is_dark]
    peaks = peaks[(peaks > 0) & (peaks < _LOUDEST_NOISE * (frame.span or samples.top))]
    return float(np.exp(np.log(peaks).sum() / len(peaks))) if len(peaks) >= fewest else 0.0


def _without_hot_pixels(samples: Samples, usable: np.ndarray, is_lit: np.ndarray, noise: float) -> np.ndarray:
    """`usable`, less the samples in which one value is far above the others, the neighbours and the noise.

    A small lamp or a glint lifts a sample's other values too, and a strong colour or a line goes on beside it.
    """
    peak, count = samples.peak, len(samples.sites)
    if len(peak) == 1:
        return usable
    # The sample above rules out nearly all.
    stands_out = is_lit.copy()
    stands_out[1:] &= peak[1:] > _TIMES_HOTTER * peak[:-1]
    suspects = stands_out.ravel().nonzero()[0]
    peaks, sums = peak.take(suspects), samples.sites.reshape(count, -1).take(suspects, axis=1).sum(axis=0)
    spikes = suspects[peaks > _TIMES_HOTTER * np.maximum(sums / (count - 1 + _TIMES_HOTTER), noise)]
    if not len(spikes):
        return usable
    height, width = peak.shape
    rows, columns = np.divmod(spikes, width)
    around = peak.take(spikes + np.array([[-1], [1], [width]]), mode="clip")
    around *= [columns > 0, columns < width - 1, rows < height - 1]
    usable = usable.copy()
    # One of these may be hot too.
    usable.put(spikes[(peak.take(spikes) > _TIMES_HOTTER * around).sum(axis=0) >= 2], False)
    return usable
