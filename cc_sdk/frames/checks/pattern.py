"""Whether a mosaic has the pattern that it is said to have. export/src/check_pattern.c mirrors it.

The two greens of a Bayer cell see the same thing, and red and blue do not. Which of those two is red cannot be told:
daylight with red and blue exchanged is the colour of a warm lamp.
"""

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.patterns import BAYER_PATTERNS
from cc_sdk.frames.thumbnail.cells import SAMPLES_PER_CELL, are_lit, in_cells
from cc_sdk.frames.thumbnail.sampling import Samples

# One cell may hold nothing but an edge.
_FEWEST_CELLS = 3
# A difference counts beyond this many of its standard errors.
_STANDARD_ERRORS = 2.0
# Another pair is green if the stated greens differ by this share of the level, and this many times more than it does.
# That takes little if it is the other diagonal and this much brighter: as stated, a purple that raw data hardly reach.
_BRIGHTER, _ON_BRIGHTER_DIAGONAL = 1.2, (0.02, 1.0)
# Stripes and steep ramps make neighbours differ too, so any other pair takes more, and with one sign in most cells.
_ON_ANY_PAIR = (0.15, 2.5)
# Raw filters differ by about 0.6 of their mean. Under this, the stated cell may be averaging them away.
_LEAST_CONTRAST = 0.25

_BLOCK_SIDES = (1, 2, 3, 4)
# The least multiple of all their periods.
_TILE = 24
_MOST_TILES_PER_AXIS, _FEWEST_TILES = 6, 6
# Another block size wins with this contrast, and this many times the stated one's: 3 x 3 blocks leave Bayer a third.
_BLOCK_CONTRAST, _TIMES_STRONGER = 0.2, 2.0
# Over all tiles, this share of the filters' contrast is left even in a colourful scene. Texture mostly cancels.
_BLOCK_AGREEMENT = 0.4

_OVERRIDE = "If the layout is right, pass check_pixels=False (--no-pixel-checks)."
# Positions in a 2 x 2 cell, in reading order.
_FALLING, _RISING, _LEFT, _RIGHT = range(4)
_FIRST, _SECOND = [0, 1, 0, 1], [3, 2, 2, 3]


def refuse_wrong_pattern(frame: Frame, samples: Samples) -> None:
    """Raise if the greens are not where the pattern has them, or the colours come in blocks of another size."""
    if frame.cfa is None or (name := str(frame.pattern).partition("_")[0]) not in BAYER_PATTERNS:
        return
    side = len(frame.cfa) // 2
    if frame.cfa.shape != (2 * side, 2 * side):
        return
    cells = in_cells(samples.blocks)
    # With cold caches, each of NumPy's `mean` and `ptp` costs more than all these sums.
    means = np.einsum("pcs->pc", cells) / SAMPLES_PER_CELL
    levels = means.sum(axis=0) / len(means)
    lit = are_lit(frame, levels)
    if (count := np.count_nonzero(lit)) < _FEWEST_CELLS:
        return
    colors = means.compress(lit, axis=1) / levels[lit]
    green = _FALLING if name[0] == "G" else _RISING
    found = _equal_pair(cells, levels, lit, colors, green)
    if found != green or (colors.max(axis=0) - colors.min(axis=0)).sum() < _LEAST_CONTRAST * count:
        _refuse_other_blocks(frame, side, name)
    if found in (_LEFT, _RIGHT):
        raise CCError(
            f"The greens lie in columns, as they do when each row starts a pixel early or late. Received: a width of "
            f"{frame.shape[1]}. Check the width and stride_bytes (--size, --stride). {_OVERRIDE}"
        )
    if found != green:
        sideways, upright = name[1::-1] + name[:1:-1], name[2:] + name[:2]
        raise CCError(
            f"The greens are not where the pattern has them. Received: pattern={_named(name, side)}. It is likely "
            f"{_named(sideways, side)}, as after a horizontal flip or a crop at an odd column, or else "
            f"{_named(upright, side)}, after a vertical flip or an odd row. Correct pattern (--pattern). {_OVERRIDE}"
        )


def _named(name: str, side: int) -> str:
    return name if side == 1 else f"{name}_{side}X{side}"


def _equal_pair(cells: np.ndarray, levels: np.ndarray, lit: np.ndarray, colors: np.ndarray, green: int) -> int:
    """The pair of positions that holds the greens: `green`, unless another clearly does."""
    squares = (colors.take(_FIRST, axis=0) - colors.take(_SECOND, axis=0)) ** 2
    if (sums := squares.sum(axis=1).tolist())[green] == min(sums):
        return green
    apart = np.sqrt(squares.mean(axis=1))
    variances = (cells[_FIRST[green], lit] - cells[_SECOND[green], lit]).var(axis=1) / levels[lit] ** 2
    surely_apart = np.sqrt(np.maximum(squares[green] - _STANDARD_ERRORS**2 * variances / SAMPLES_PER_CELL, 0).mean())
    brightness, other = (colors[_FIRST] + colors[_SECOND]).mean(axis=1), 1 - green
    difference = colors[_FIRST[green]] - colors[_SECOND[green]]
    one_way = max(np.count_nonzero(sign * difference > _ON_ANY_PAIR[0]) for sign in (1, -1))
    needed = dict.fromkeys((other, _LEFT, _RIGHT), _ON_ANY_PAIR) if 2 * one_way > len(difference) else {}
    if brightness[other] > _BRIGHTER * brightness[green]:
        needed[other] = _ON_BRIGHTER_DIAGONAL
    fitting = (pair for pair, (share, times) in needed.items() if surely_apart > max(share, times * apart[pair]))
    return min(fitting, key=apart.__getitem__, default=green)


def _refuse_other_blocks(frame: Frame, stated_side: int, name: str) -> None:
    tiles = _lit_tiles(frame)
    if len(tiles) < _FEWEST_TILES or stated_side not in _BLOCK_SIDES:
        return
    colors = {side: _block_means(tiles, side) for side in _BLOCK_SIDES}
    contrasts = {side: _contrast(each.mean(axis=1)) for side, each in colors.items()}
    side = max(_BLOCK_SIDES, key=contrasts.__getitem__)
    least = max(
        _BLOCK_CONTRAST, _TIMES_STRONGER * contrasts[stated_side], _BLOCK_AGREEMENT * _contrast(colors[side]).mean()
    )
    if contrasts[side] > least:
        a, b, c, d = colors[side].mean(axis=1)
        if (a + d > b + c) != (name[0] == "G"):
            name = name[1::-1] + name[:1:-1]
        kind = "plain Bayer, not quad Bayer" if side == 1 else f"quad Bayer, with each colour in {side} x {side} blocks"
        raise CCError(
            f"The mosaic is {kind}. Received: pattern={frame.pattern}. It is likely {_named(name, side)}. "
            f"Correct pattern (--pattern). {_OVERRIDE}"
        )


def _lit_tiles(frame: Frame) -> np.ndarray:
    """(N, _TILE, _TILE) whole pixels from all over the frame, each tile divided by its mean."""
    starts = []
    for length in frame.shape:
        places = length // _TILE
        count = min(places, _MOST_TILES_PER_AXIS)
        starts.append([(2 * index + 1) * places // (2 * count) * _TILE for index in range(count)])
    read = [frame.pixels[y : y + _TILE, x : x + _TILE] for y in starts[0] for x in starts[1]]
    tiles = np.array(read, np.float64).reshape(-1, _TILE, _TILE) - frame.site_blacks.mean()
    with np.errstate(invalid="ignore"):
        levels = tiles.mean(axis=(1, 2))
    lit = are_lit(frame, levels)
    return tiles[lit] / levels[lit, None, None]


def _block_means(tiles: np.ndarray, side: int) -> np.ndarray:
    """(4, N): each tile's mean at the four positions of a pattern with blocks of this side."""
    second = np.arange(_TILE) // side % 2
    halves = np.array([1 - second, second]) / (_TILE / 2)
    return (halves @ tiles @ halves.T).reshape(-1, 4).T


def _contrast(colors: np.ndarray) -> np.ndarray:
    """Green against red and blue, plus red against blue. A ramp along either axis gives 0."""
    a, b, c, d = colors
    return (abs(a + d - b - c) + abs(abs(a - d) - abs(b - c))) / 2
