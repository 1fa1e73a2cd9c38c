"""Calibration lights: how people and file formats name them, and how they are looked up in the tables."""

import re
from dataclasses import dataclass

import numpy as np

from cc_sdk.cameras.colorimetry import A_KELVIN, D65_KELVIN, blend_by_temperature, nearest_on_locus, table
from cc_sdk.errors import CCError

# The range of the table of lights.
CALIBRATION_KELVIN = (1800, 15000)
_NAMED_KELVIN = {"A": A_KELVIN, "D50": 5003, "D55": 5503, "D65": D65_KELVIN, "D75": 7504, "H": 2300, "HORIZON": 2300}
_BOOTH_LAMPS = {"CWF": "F2", "TL84": "F11", "TL83": "F12", "U30": "F12"}


@dataclass(frozen=True)
class Light:
    """A black body or daylight of some temperature, or one of the CIE's lamps."""

    kelvin: float
    lamp: int | None = None

    def look_up(self, table_name: str) -> np.ndarray:
        """This light's entry in a table that has one for each locus temperature, then one for each lamp."""
        locus_kelvin, values = table("locus_kelvin"), table(table_name)
        if self.lamp is not None:
            return values[len(locus_kelvin) + self.lamp]
        return blend_by_temperature(self.kelvin, locus_kelvin, values[: len(locus_kelvin)])


def parse_light(light: object) -> Light:
    """From a temperature (2856, "2856 K") or a name ("A", "D65", "TL84", "F2", "LED-B3")."""
    text = re.sub(r"[\s_-]", "", str(light)).upper()
    lamps = [name.replace("-", "") for name in table("lamp_names")]
    if (lamp_name := _BOOTH_LAMPS.get(text, text.replace("FL", "F"))) in lamps:
        lamp = lamps.index(lamp_name)
        return Light(round(nearest_on_locus(Light(0, lamp).look_up("lights") @ table("observer"))[0]), lamp)
    number = re.fullmatch(r"(\d+(?:[.,]\d*)?)K?", text)
    kelvin = (
        float(number[1].replace(",", ".")) if number and not str(light).startswith("-") else _NAMED_KELVIN.get(text, 0)
    )
    lowest, highest = CALIBRATION_KELVIN
    if not lowest <= kelvin <= highest:
        names = ", ".join([*_NAMED_KELVIN, *_BOOTH_LAMPS])
        raise CCError(
            f"A light is a temperature from {lowest:.0f} to {highest:.0f} kelvin, or one of {names}, F1 to F12 and "
            f"LED-B1 to LED-B5. Received: light={light!r}."
        )
    return Light(float(kelvin))
