"""A bundle's src/model.c: the exported graph as plain C99."""

import itertools
import textwrap
from dataclasses import dataclass

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from cc_sdk.modelfile import tflite_graph
from cc_sdk.targets import steps
from cc_sdk.targets.c_text import c_array, c_floats
from cc_sdk.targets.lowering import Lowering
from cc_sdk.targets.npu import Port, Trunk
from cc_sdk.targets.schedule import Pass, Slot, plan_memory, plan_passes
from cc_sdk.targets.steps import Place, Rows, Step, Tensor

_INDENT = "    "
# As export/model/model.h declares them.
_START = "const cc_model_camera *camera, const float *image, float *m"
_WHOLE = f"void cc_model_whole({_START}, float *results)"
_LIGHT_MAP = f"void cc_model_light_map({_START}, float *light_map)"
_BEFORE_TRUNK = f"void cc_model_before_trunk({_START}, int8_t *trunk_input)"
_AFTER_TRUNK = f"void cc_model_after_trunk({_START}, const int8_t *const trunk_outputs[], float *results)"
# The constants that make a graph one camera's. In C they are arguments: the fields of cc_model_camera.
_CAMERA_FIELDS = {b"ccm/kernel": "to_network", b"ccm_inverse/kernel": "from_network", b"daylight_white": "daylight"}
_MAP_NAME = b"light_map"


@dataclass(frozen=True)
class CModel:
    source: str
    scratch_values: int
    """The floats of working memory that it needs."""
    trunk: Trunk | None
    map_size: tuple[int, int] | None


def generate_model(content: bytes, trunk: Trunk | None = None) -> CModel:
    """From a float32 .tflite, and with a trunk also what comes around that. May raise UnsupportedOperatorError."""
    model, writer = tflite_graph.unpack(content), _Writer()
    indices = {tensor.name: index for index, tensor in enumerate(model.subgraphs[0].tensors)}
    lowering, map_size = _lower(model, {}), None
    writer.add({_WHOLE: [_results(model, lowering)]})
    if _MAP_NAME in indices:
        light_map = lowering.tensor(indices[_MAP_NAME])
        stored, map_size = steps.interleave(light_map), light_map.shape[:2]
        stored.pointer = "light_map"
        writer.add({_LIGHT_MAP: [stored]})
    if trunk:
        given = {indices[port.source]: _dequantized(port, number) for number, port in enumerate(trunk.outputs)}
        lowering = _lower(model, given)
        features = _quantized(lowering.tensor(indices[trunk.input.source]), trunk.input)
        writer.add({_BEFORE_TRUNK: [features], _AFTER_TRUNK: [_results(model, lowering)]})
    return CModel(writer.source(), writer.scratch_values, trunk, map_size)


def _lower(model: schema.ModelT, given: dict[int, Tensor]) -> Lowering:
    graph = model.subgraphs[0]
    _, height, width, channels = graph.tensors[graph.inputs[0]].shape.tolist()
    image = steps.reshape(Tensor(height, 1, width * channels, pointer="image"), (height, width, channels))
    camera = {
        index: Tensor(1, 1, int(np.prod(tensor.shape)), pointer=f"camera->{_CAMERA_FIELDS[tensor.name]}")
        for index, tensor in enumerate(graph.tensors)
        if tensor.name in _CAMERA_FIELDS
    }
    return Lowering(model, given | camera | {graph.inputs[0]: image})


def _results(model: schema.ModelT, lowering: Lowering) -> Tensor:
    """All outputs but a light map, one after another."""
    graph = model.subgraphs[0]
    outputs = [lowering.tensor(index) for index in graph.outputs if graph.tensors[index].name != _MAP_NAME]
    results = steps.join_channels([steps.reshape(each, (1, 1, each.height * each.row_size)) for each in outputs])
    results.pointer = "results"
    return results


def _conversion(name: str, port: Port) -> str:
    return f"cc_op_{name}({{out}}, {{0}}, {port.shape[2]}, {port.shape[1]}, {c_floats(port.scale)}, {port.zero_point});"


def _quantized(features: Tensor, port: Port) -> Tensor:
    result = steps.make(port.shape, _conversion("quantize", port), features)
    result.pointer = "trunk_input"
    return result


def _dequantized(port: Port, number: int) -> Tensor:
    return steps.make(
        port.shape, _conversion("dequantize", port), Tensor(*port.shape, pointer=f"trunk_outputs[{number}]")
    )


class _Writer:
    def __init__(self) -> None:
        self.scratch_values = 1
        self._constants: dict[bytes, str] = {}
        self._functions: list[str] = []
        self._slots: dict[Tensor, Slot] = {}

    def add(self, goals: dict[str, list[Tensor]]) -> None:
        """Functions that are called one after another on the same memory, by their declarations."""
        done: set[Step] = set()
        passes = {declaration: plan_passes(tensors, done) for declaration, tensors in goals.items()}
        self._slots, size = plan_memory([each for group in passes.values() for each in group])
        self.scratch_values = max(self.scratch_values, size)
        for declaration, group in passes.items():
            body = "\n".join(["(void)camera, (void)image;", *map(self._pass, group)])
            self._functions.append(f"{declaration}\n{{\n{textwrap.indent(body, _INDENT)}\n}}\n")

    def source(self) -> str:
        arrays = (c_array(name, np.frombuffer(values, np.float32)) for values, name in self._constants.items())
        start = (
            "/* Written by `cc-sdk export --bundle` from the float32 network. It is the same for every camera.\n"
            ' * LICENSE-WEIGHTS applies to it. */\n#include "cc_camera.h"\n#include "model.h"\n#include "operators.h"\n'
        )
        return "\n".join([start, *arrays, "", *self._functions])

    def _pass(self, one: Pass) -> str:
        if one.span == 1:
            return "\n".join(self._step(step, "0") for step in one.delays)
        blocks = []
        for (delay, period), group in itertools.groupby(one.delays, one.beat):
            calls = "\n".join(self._step(step, "y") for step in group)
            due = f"(y = cc_row_due(tick, {delay}, {period}, {one.span // period})) >= 0"
            blocks.append(f"if ({due}) {{\n{textwrap.indent(calls, _INDENT)}\n}}")
        ticks = max(delay + one.span - one.period(step) + 1 for step, delay in one.delays.items())
        body = textwrap.indent("\n".join(blocks), _INDENT)
        return f"for (int tick = 0, y; tick < {ticks}; tick++) {{\n{body}\n}}"

    def _step(self, step: Step, y: str) -> str:
        return step.code.format(*(self._source(each, y) for each in step.sources), out=self._row(step.result, y), y=y)

    def _source(self, source: Rows | Place, y: str) -> str:
        if isinstance(source, Place):
            return f"{self._start(source.tensor)} + {source.start} + {y} * {source.row_step}"
        if not source.is_window:
            return self._row(source.tensor, y)
        pointers = []
        for offset in range(-source.above, source.count - source.above):
            row = f"({y} * {source.stride} {'-' if offset < 0 else '+'} {abs(offset)})"
            if y == "0":
                pointers.append(self._row(source.tensor, str(offset)) if 0 <= offset < source.tensor.height else "NULL")
            else:
                inside = f"{row} >= 0 && {row} < {source.tensor.height}"
                pointers.append(f"{inside} ? {self._row(source.tensor, row)} : NULL")
        return "(const float *const[]){\n" + "".join(f"{_INDENT}{each},\n" for each in pointers) + "}"

    def _row(self, tensor: Tensor, y: str) -> str:
        rows = self._slots[tensor].rows if tensor in self._slots else tensor.height
        if rows == 1:
            return self._start(tensor)
        return f"{self._start(tensor)} + {y}{f' % {rows}' if rows < tensor.height else ''} * {tensor.row_size}"

    def _start(self, tensor: Tensor) -> str:
        if tensor.values is not None:
            return self._constants.setdefault(tensor.values.tobytes(), f"c{len(self._constants)}")
        return tensor.pointer or f"m + {self._slots[tensor].offset}"
