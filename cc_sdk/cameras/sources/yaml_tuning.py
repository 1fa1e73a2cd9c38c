"""The YAML tuning files of libcamera's other pipelines, such as rkisp1, mali-c55 and the software ISP."""

import re
from typing import Any

from cc_sdk.cameras.sources.tuning import OTHER_ROUTES, Tuning
from cc_sdk.cameras.values import Calibration, finite_array, positive_colors, well_formed
from cc_sdk.errors import CCError

YAML_TUNING = re.compile(r"^[ \t]*(%YAML|algorithms[ \t]*:)", re.MULTILINE)
# The largest real files, with shading tables, have about 200 KB and eight levels.
_MAX_CHARACTERS, _MAX_DEPTH = 2_000_000, 32


def yaml_tuning_calibration(text: str) -> Calibration:
    """Whites from `Awb`'s `colourGains`, colours from `Ccm`'s `ccms`, and any modes."""
    document = _parse(text) or {}
    with well_formed("The libcamera YAML tuning file"):
        blocks = {name: block or {} for entry in document.get("algorithms") or [] for name, block in entry.items()}
        awb, ccm = (_if_enabled(blocks.get(name, {})) for name in ("Awb", "Ccm"))
        _require_colour_data(awb.get("colourGains") or [], ccm.get("ccms") or [])
        curve = [
            (kelvin, *1 / positive_colors(entry["gains"], "gains", (2,)))
            for kelvin, entry in _by_rising_kelvin(awb["colourGains"], "colourGains")
        ]
        ccms = [{"ct": kelvin, "ccm": entry["ccm"]} for kelvin, entry in _by_rising_kelvin(ccm["ccms"], "ccms")]
        flat_curve = [value for point in curve for value in point]
        tuning = Tuning.from_calibration({"ct_curve": flat_curve, "sensitivity": [1, 1, 1], "ccms": ccms})
        # libcamera has spelled its modes both AwbAuto and Auto.
        modes = {
            name.removeprefix("Awb").lower(): finite_array([mode["lo"], mode["hi"]], f"The mode {name}", (2,))
            for name, mode in (awb.get("AwbMode") or {}).items()
        }
    return tuning.to_calibration() | ({"modes": modes} if modes else {})


def _if_enabled(block: dict[str, Any]) -> dict[str, Any]:
    return {} if block.get("enabled") == "false" else block


def _require_colour_data(whites: list[Any], matrices: list[Any]) -> None:
    lacking = ["whites (colourGains at two or more temperatures, under Awb)"] * (len(whites) < 2)
    lacking += ["colour matrices (ccms, under Ccm)"] * (not matrices)
    if lacking:
        raise CCError(f"The libcamera YAML tuning file lacks {' and '.join(lacking)}. {OTHER_ROUTES}")


def _by_rising_kelvin(entries: list[dict[str, Any]], name: str) -> list[tuple[float, dict[str, Any]]]:
    by_kelvin = {float(finite_array(entry["ct"], "ct", ())): entry for entry in entries}
    if len(by_kelvin) < len(entries):
        raise CCError(f"Each temperature must appear once in {name}. Received: ct={[each['ct'] for each in entries]}.")
    return sorted(by_kelvin.items())


def _parse(text: str) -> Any:
    """As libcamera parses it: with libyaml, every value as text, and no aliases."""
    import yaml

    if len(text) > _MAX_CHARACTERS:
        raise CCError(f"A YAML tuning file may have at most 2 MB. Received: {len(text) / 1e6:.1f} MB.")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
                raise CCError(f"A libcamera YAML tuning file has no aliases, and at most {_MAX_DEPTH} levels.")
        return yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise CCError(f"The tuning file must be valid YAML. Received: {' '.join(str(error).split())}.") from error
