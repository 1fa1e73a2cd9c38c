"""cc_camera.h: a bundle's constants, and its default camera."""

import re
from importlib.metadata import version

from cc_sdk.cameras import Camera
from cc_sdk.modelfile.contract import CameraConstants
from cc_sdk.modelfile.loaded_model import LoadedModel
from cc_sdk.targets.c_camera import FORMAT_VERSION, MODE_NAMES, camera_definition, modes_definition, shading_values
from cc_sdk.targets.c_model import CModel
from cc_sdk.targets.c_text import c_floats, c_string, include_guard


def camera_header(model: LoadedModel, camera: Camera | None, generated: CModel | None, library_digest: str) -> str:
    """`library_digest` must differ between bundles whose C sources differ."""
    (height, width), release = model.input_size, version("cc-sdk")
    modes = (f"#define CC_MODE_{name.upper()} (&CC_MODES[{index}])" for index, name in enumerate(MODE_NAMES))
    mode_definitions = "\n".join([modes_definition(camera, "CC_MODES"), *modes])
    major, minor, patch = map(int, [*re.findall(r"\d+", release), 0][:3])
    content = f"""\
#include "cc_sdk.h"

#define CC_SDK_VERSION {c_string(release)}
#define CC_SDK_VERSION_MAJOR {major}
#define CC_SDK_VERSION_MINOR {minor}
#define CC_SDK_VERSION_PATCH {patch}
#define CC_BUNDLE_FORMAT_VERSION {FORMAT_VERSION}
#define CC_CAMERA_NAME {c_string(camera.name if camera else "")}
#define CC_MODEL_NAME {c_string(model.record.model)}
#define CC_MODEL_PRECISION {c_string(model.record.precision)}
#define CC_MODEL_TRAINING_DATA {c_string(model.record.training_data)}
#define CC_MODEL_LICENCE {c_string(model.record.licence)}
#define CC_MODEL_HEIGHT {height}
#define CC_MODEL_WIDTH {width}
#define CC_MODEL_PREDICTS_ERROR {model.predicts_error:d}
#define CC_MODEL_NEEDS_CAMERA {model.record.space == "reference":d}

/* The default camera's illuminant until a frame has had signal. */
static const float CC_DAYLIGHT_WHITE[3] = {c_floats(CameraConstants.of(model.record.space, camera).daylight_white)};

#define CC_SHADING_VALUES {shading_values(camera)}
{camera_definition(camera, "CC_CAMERA", "CC_SHADING_TABLES")}

{mode_definitions}

{_model_definitions(model, camera, generated, library_digest)}
"""
    # With one guard for all bundles, a file that includes two would silently get the first one's camera.
    guard = include_guard("CC_CAMERA_H", content)
    return f"""\
/* Written by `cc-sdk export --bundle`. It belongs to the model files beside it. */
#ifndef {guard}
#define {guard}
#ifdef CC_CAMERA_H
#error "This file has included another bundle's cc_camera.h. For a further camera, use `cc-sdk export -o NAME.h`."
#endif
#define CC_CAMERA_H

{content}
#endif
"""


def _model_definitions(model: LoadedModel, camera: Camera | None, generated: CModel | None, digest: str) -> str:
    if generated is None:
        return "#define CC_MODEL_IN_C 0\n#define CC_TRUNK_OUTPUTS 0"
    trunk = generated.trunk
    # The scratch holds the shading map until the model needs it.
    scratch_values = max(generated.scratch_values, shading_values(camera))
    lines = [
        "#define CC_MODEL_IN_C 1",
        "/* Bundles with the same id have the same library and model, and can share a program. */",
        f"#define CC_BUNDLE_ID {model.record.space}_{digest}_{scratch_values}",
        f"#define CC_SCRATCH_VALUES {scratch_values}",
    ]
    lines += [f"#define CC_TRUNK_OUTPUTS {len(trunk.outputs) if trunk else 0}"]
    if generated.map_size:
        lines += [f"#define CC_MAP_HEIGHT {generated.map_size[0]}", f"#define CC_MAP_WIDTH {generated.map_size[1]}"]
    if trunk:
        lines += [f"#define CC_TRUNK_INPUT_BYTES {trunk.input.size}"]
        lines += [f"static const size_t CC_TRUNK_OUTPUT_BYTES[] = {{{', '.join(str(p.size) for p in trunk.outputs)}}};"]
    return "\n".join([*lines, '#include "cc_model.h"'])
