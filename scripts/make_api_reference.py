"""Write docs/api.md from the docstrings: python scripts/make_api_reference.py

griffe reads the source without importing it, and griffe2md renders it. This file only says what goes on the page.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import griffe
from griffe2md import render_object_docs

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "api.md"
# Each name is given as users import it.
SECTIONS = {
    "Estimating": {"cc_sdk": "estimate_illuminant Estimator Estimate Tracker CCError"},
    "Correcting": {"cc_sdk": "apply_von_kries white_balance render"},
    "Light maps": {"cc_sdk": "estimate_light_map LightMap"},
    "Frames": {
        "cc_sdk": "read_frame Frame read_shading SensorMode unpack_mipi make_thumbnail",
        "cc_sdk.frames": "Thumbnail",
    },
    "Cameras": {"cc_sdk": "Camera least_squares_conversion", "cc_sdk.cameras": "ShadingTables"},
    "Exporting": {
        "cc_sdk": "export_model",
        "cc_sdk.modelfile": "LoadedModel ModelRecord",
        "cc_sdk.networks.conversion": "export_network",
        "cc_sdk.networks.saving": "save_network",
    },
    "Data sets": {"cc_sdk.datasets": "load_scenes Scenes scene_cameras split_validation split_fold check_no_leak"},
    "Measuring": {
        "cc_sdk.evaluation": "evaluate input_size Evaluation recovery_error reproduction_error summarize Summary "
        "confidence_intervals format_table results_as_dict write_report",
        "cc_sdk.runtime.classical": "MinkowskiMethod",
    },
    "Recipes": {
        "cc_sdk.training.recipe": "Recipe Stage",
        "cc_sdk.training.chromanet": "Network",
        "cc_sdk.training.augmentation": "Augmentation",
        "cc_sdk.training.photographs.pictures": "Photographs",
        "cc_sdk.training.raspberry_pi.batches": "Zones",
        "cc_sdk.training.mixed_scenes": "Mixing",
        "cc_sdk.training.rprop": "Rprop",
    },
}
# Members that only the package's own modules use.
INTERNAL = {
    "Estimator": "network camera_problem",
    "Frame": "may_be_balanced is_black_assumed has_shading_map is_black_stated site_colors site_blacks "
    "highest_black span dtype_white from_codes restated window",
    "ModelRecord": "from_json seeing_clipped",
    "SensorMode": "positions",
    "ShadingTables": "from_dict colors_at",
}
HEAD = """# Python API

Generated from the docstrings by `scripts/make_api_reference.py`. The examples run in CI, in a clone's top folder.
[Conventions](conventions.md) defines levels, masks, clipping and encodings.
"""
STYLE = {"members": False, "inherited_members": False, "summary": False, "show_bases": False, "line_length": 10_000}


def rendered(documented: griffe.Object, title: str, level: int) -> str:
    if documented.docstring:
        documented.docstring.value = documented.docstring.value.replace("\nKeys:\n", "\nArgs: Keys:\n")
    # griffe2md's first line is the path of the definition, and its types link to pages that we do not have.
    body = render_object_docs(documented, STYLE).strip().partition("\n")[2]
    body = re.sub(r"<code>\[?(\w+).*?</code>", r"`\1`", re.sub(r" \(<code>.*?</code>\)", "", body))
    body = re.sub(r"\[(.*?)\]\(#cc_sdk.*?\)", r"\1", body)
    # The manual's python blocks are run, and a signature cannot be.
    return f"{'#' * level} {title}\n{body.replace('```python', '```py')}"


def entry(documented: griffe.Object, module: str) -> Iterator[str]:
    """A function, or a class with a list of its attributes and then its methods."""
    members = [each for name, each in documented.members.items() if name == "__call__" or is_shown(documented, name)]
    if constructor := documented.members.get("__init__"):
        shown = [each for each in constructor.parameters if is_shown(documented, each.name)]
        constructor.parameters = griffe.Parameters(*shown)
        # griffe keeps a dataclass's InitVar, and its docstring, only as a parameter.
        unlisted = [each for each in shown if each.docstring and each.name not in documented.members]
        members += [griffe.Attribute(each.name, docstring=each.docstring) for each in unlisted]
    yield rendered(documented, documented.name, 3).replace("\n", f"\n\nIn `{module}`.\n", 1)
    # Our own cached_property is a function to griffe.
    methods = [
        each
        for each in members
        if each.is_function and not str(each.decorators and each.decorators[0].value).endswith("property")
    ]
    # What a constructor assigns is listed only if it has a docstring.
    if attributes := [
        each for each in members if each not in methods and (each.docstring or "self." not in each.source)
    ]:
        yield "**Fields and properties:**"
        yield "\n".join(f"- **{each.name}**{default(each)}{summary(each)}" for each in attributes)
    for method in methods:
        if method.docstring:
            yield rendered(method, f"{documented.name}.{method.name}", 4)


def is_shown(owner: griffe.Object, name: str) -> bool:
    return not name.startswith("_") and name not in INTERNAL.get(owner.name, "").split()


def default(attribute: griffe.Attribute) -> str:
    is_literal = attribute.is_attribute and attribute.value is not None and not re.search(r"\w\(", str(attribute.value))
    return f" (default `{attribute.value}`)" if is_literal and "self." not in attribute.source else ""


def summary(attribute: griffe.Attribute) -> str:
    return f" \u2013 {' '.join(attribute.docstring.value.split())}" if attribute.docstring else ""


def page() -> str:
    package = griffe.load(
        "cc_sdk", search_paths=[ROOT], docstring_parser="google", docstring_options={"warnings": False}
    )
    contents, parts = [], []
    for title, modules in SECTIONS.items():
        names = [(module, name) for module, listed in modules.items() for name in listed.split()]
        contents.append(f"- {title}: " + ", ".join(f"[`{name}`](#{name.lower()})" for _, name in names))
        parts.append(f"## {title}")
        for module, name in names:
            found = package.modules_collection[f"{module}.{name}"]
            parts += entry(found.final_target if found.is_alias else found, module)
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join([HEAD, "\n".join(contents), *parts])) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
