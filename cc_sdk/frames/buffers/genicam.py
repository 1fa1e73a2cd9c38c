"""The packed mosaics of industrial cameras: GenICam's BayerRG12p and GigE Vision's BayerRG12Packed, and their kin."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cc_sdk.frames.mipi import PackedMosaic


class _ReadByPlace(PackedMosaic):
    """A subclass says how to get the pixel at one place of each group."""

    def __getitem__(self, index: tuple[slice, slice]) -> np.ndarray:
        columns = range(self.shape[1])[index[1]]
        pixels = np.empty((len(self.groups[index[0]]), len(columns)), np.uint16)
        for target, groups, place in self._phases(index[0], columns):
            pixels[:, target] = self._codes(groups, place)
        return pixels

    def read_periods(self, rows: range, columns: range, out: np.ndarray) -> None:
        for y, x in product(*map(range, out.shape[:2])):
            out[y, x] = self[
                rows.start + y : rows.stop + y : rows.step, columns.start + x : columns.stop + x : columns.step
            ]

    def _codes(self, groups: np.ndarray, place: int) -> np.ndarray:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class BitStreamMosaic(_ReadByPlace):
    """Names that end in "p": the pixels' bits follow each other with no gaps, lowest first."""

    def _codes(self, groups: np.ndarray, place: int) -> np.ndarray:
        # Only 14 bits can reach over three bytes. A word must end inside its group.
        size = 4 if self.bits == 14 else 2
        first = min(place * self.bits // 8, groups.shape[-1] - size)
        codes = groups[..., first : first + size].view(f"<u{size}")[..., 0].copy()
        codes >>= place * self.bits - 8 * first
        codes &= (1 << self.bits) - 1
        return codes


@dataclass(frozen=True, eq=False)
class GigeMosaic(_ReadByPlace):
    """Names that end in "Packed": two pixels' high bytes, and between them a nibble of low bits for each."""

    def _codes(self, groups: np.ndarray, place: int) -> np.ndarray:
        low_bits = self.bits - 8
        return groups[..., 2 * place].astype(np.uint16) << low_bits | groups[..., 1] >> 4 * place & (1 << low_bits) - 1
