"""Files of measurements: sensitivities, chart patches and grey readings as CSV, and sensitivities from rawtoaces."""

import re
from typing import Any

import numpy as np

from cc_sdk.cameras.lights import parse_light
from cc_sdk.cameras.values import Calibration, finite_array
from cc_sdk.csv_files import Table
from cc_sdk.errors import CCError

_WAVELENGTH = ("wavelength nm", "wavelength", "wavelengths", "lambda", "λ", "nm", "wl")
_LIGHT = ("light", "illuminant", "kelvin", "cct", "cct kelvin", "temperature")
_PATCH = ("patch", "patch number", "patch id", "index", "id")
_CHANNELS = (("r", "red"), ("g", "green"), ("b", "blue"))
_GREEN_PAIRS = (("gr", "gb"), ("g1", "g2"))
_QUANTUM_EFFICIENCY = re.compile(r"(?<![a-z])qe(?![a-z])|quantum", re.IGNORECASE)
# Metres, micrometres, nanometres and angstroms.
_NM_PER_UNIT = np.array([1e9, 1e3, 1, 0.1])


def table_calibration(table: Table, light: float | str | None) -> Calibration:
    """Sensitivities or a chart, whichever the table holds. `light` is for a chart with no column that names it."""
    is_chart = light is not None or table.width == 3 or table.find(*_LIGHT, "patch") is not None
    if table.find(*_WAVELENGTH) is None and is_chart:
        return _chart(table, light)
    return _sensitivities(table)


def grey_readings(table: Table) -> tuple[np.ndarray, list[str | None]]:
    """(N, 3) colours, and the light of each where the table gives one."""
    column = table.find(*_LIGHT)
    lights = [""] * len(table.rows) if column is None else table.text(column)
    return _rgb(table), [light or None for light in lights]


def rawtoaces_calibration(document: dict[str, Any]) -> Calibration:
    spectra = document["spectral_data"]
    names, samples = [name.lower() for name in spectra["index"]["main"]], spectra["data"]["main"]
    if sorted(names) != ["b", "g", "r"]:
        raise CCError(f"A camera's spectral data must have the channels R, G and B. Received: index={names!r:.80}.")
    rgb = finite_array(list(samples.values()), "data", (None, 3))[:, [names.index(name) for name in "rgb"]]
    return {"kind": "sensitivities", "wavelengths_nm": finite_array(list(samples), "wavelengths", (None,)), "rgb": rgb}


def _sensitivities(table: Table) -> Calibration:
    rgb = _rgb(table, unnamed_width=4)
    wavelengths = table.numbers([table.find(*_WAVELENGTH) or 0])[:, 0]
    wavelengths = (wavelengths * _NM_PER_UNIT[np.abs(_NM_PER_UNIT * np.median(wavelengths) - 550).argmin()]).round(6)
    if _QUANTUM_EFFICIENCY.search(" ".join(table.header)):
        # Quantum efficiency counts photons, and a watt has more of them at longer wavelengths.
        rgb = rgb * wavelengths[:, None] / 550
    return {"kind": "sensitivities", "wavelengths_nm": wavelengths, "rgb": rgb}


def _chart(table: Table, light: float | str | None) -> Calibration:
    rgb, names = grey_readings(table)
    if light is not None and any(names):
        raise CCError(f"The table names its own lights, so give no other. Received: light={light!r}.")
    rows_by_light: dict[str, list[int]] = {}
    current = "" if light is None else str(light)
    for row, name in enumerate(names):
        # A light may be written on its first row only.
        current = (name or current).upper()
        rows_by_light.setdefault(current, []).append(row)
    for name, rows in rows_by_light.items():
        if len(rows) != 24:
            raise CCError(
                f"A chart has 24 rows for each light. Received: {len(rows)} for light={name or None}. "
                "Grey-card readings alone make no profile; they trim one (--grey, or Camera.trimmed)."
            )
    if "" in rows_by_light:
        raise CCError("A chart needs its light: add a column headed light, or give one, such as --light D65.")
    lights = sorted(rows_by_light, key=lambda name: parse_light(name).kelvin)
    return {"kind": "chart", "charts": [{"light": n, "rgb": rgb[_by_patch(table, rows_by_light[n])]} for n in lights]}


def _by_patch(table: Table, rows: list[int]) -> list[int]:
    """The rows in the order of their patch numbers, if they have any."""
    column = table.find(*_PATCH)
    if column is None or not all(table.rows[row][column][:1].isdecimal() for row in rows):
        return rows
    numbers = table.numbers([column])[:, 0]
    if len(set(numbers[rows])) < len(rows):
        raise CCError(f"Each patch must appear once for each light. Received: patches={numbers[rows].tolist()}.")
    return sorted(rows, key=lambda row: numbers[row])


def _rgb(table: Table, unnamed_width: int = 3) -> np.ndarray:
    """The columns headed R, G and B, or the last three of a table that has just the columns it should."""
    found = [table.find(*(form.format(n) for n in names for form in ("{}", "qe {}", "{} qe"))) for names in _CHANNELS]
    red, green, blue = ([] if column is None else [column] for column in found)
    for pair in _GREEN_PAIRS:
        if not green and table.find(pair[0]) is not None:
            green = [table.column(name) for name in pair]
    if red and green and blue:
        return np.stack([table.numbers(columns).mean(axis=1) for columns in (red, green, blue)], axis=1)
    if table.width != unnamed_width or red or blue:
        raise CCError(f"The table needs columns headed R, G and B. Received: {table.header or table.rows[0]!r:.200}.")
    return table.numbers(range(table.width)[-3:])
