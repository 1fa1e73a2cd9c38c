"""A network's int8 trunk as a model of its own, with integer input and outputs, for an NPU or TFLite Micro."""

import math
from dataclasses import dataclass

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from cc_sdk.modelfile import tflite_graph
from cc_sdk.targets.steps import Shape


@dataclass(frozen=True)
class Port:
    """An input or output, whose value is `(code - zero_point) * scale`."""

    source: bytes
    """The name of the float tensor that it stands for."""
    shape: Shape
    scale: float
    zero_point: int

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Trunk:
    content: bytes
    input: Port
    outputs: list[Port]


def cut_trunk(content: bytes) -> Trunk | None:
    """From an int8 .tflite. None unless its integer part has one input, and so can run in one go."""
    model = tflite_graph.unpack(content)
    graph = model.subgraphs[0]
    tensors = graph.tensors

    def is_int8(indices: list[int]) -> bool:
        return tensors[indices[0]].type == schema.TensorType.INT8

    entries = [each for each in graph.operators if is_int8(each.outputs) and not is_int8(each.inputs)]
    exits = [each for each in graph.operators if is_int8(each.inputs) and not is_int8(each.outputs)]
    if len(entries) != 1:
        return None
    ports = [_port(tensors[entries[0].outputs[0]], tensors[entries[0].inputs[0]])]
    ports += [_port(tensors[each.inputs[0]], tensors[each.outputs[0]]) for each in exits]
    graph.operators = [each for each in graph.operators if is_int8(each.inputs) and is_int8(each.outputs)]
    graph.inputs, graph.outputs = list(entries[0].outputs), [each.inputs[0] for each in exits]
    tensors[graph.inputs[0]].name = b"trunk_input"
    for number, index in enumerate(graph.outputs):
        tensors[index].name = f"trunk_output_{number}".encode()
    _drop_the_rest(model)
    return Trunk(tflite_graph.pack(model), ports[0], ports[1:])


def trunk_codes(float_model: bytes, trunk: Trunk, tensor: np.ndarray) -> list[np.ndarray]:
    """The trunk's input and then its outputs, for an (H, W, 3) input of the whole model."""
    model = tflite_graph.unpack(float_model)
    graph = model.subgraphs[0]
    graph.outputs, model.signatureDefs = [[each.name for each in graph.tensors].index(trunk.input.source)], []
    (features,) = _run(tflite_graph.pack(model), tensor[None].astype(np.float32))
    codes = np.clip(np.rint(features / trunk.input.scale) + trunk.input.zero_point, -128, 127).astype(np.int8)
    return [codes, *_run(trunk.content, codes)]


def _run(content: bytes, values: np.ndarray) -> list[np.ndarray]:
    """On the reference kernels, whose rounding is the one that TFLite Micro has."""
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], values)
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


def _port(integer: schema.TensorT, source: schema.TensorT) -> Port:
    height, width, channels = [1, 1, *integer.shape.tolist()][-3:]
    scale, zero_point = integer.quantization.scale[0], integer.quantization.zeroPoint[0]
    return Port(source.name, (height, width, channels), float(scale), int(zero_point))


def _drop_the_rest(model: schema.ModelT) -> None:
    """TFLite Micro spends memory on every tensor, and wants a kernel for every operator code, used or not."""
    graph = model.subgraphs[0]
    tensors = sorted({int(index) for each in graph.operators for index in (*each.inputs, *each.outputs)} - {-1})
    codes = sorted({each.opcodeIndex for each in graph.operators})

    def renumbered(indices: list[int]) -> list[int]:
        return [tensors.index(index) if index >= 0 else -1 for index in indices]

    for each in graph.operators:
        each.inputs, each.outputs = renumbered(each.inputs), renumbered(each.outputs)
        each.opcodeIndex = codes.index(each.opcodeIndex)
    graph.inputs, graph.outputs = renumbered(graph.inputs), renumbered(graph.outputs)
    graph.tensors = [graph.tensors[index] for index in tensors]
    model.operatorCodes = [model.operatorCodes[index] for index in codes]
    model.signatureDefs, model.metadata = [], []
    model.buffers = [schema.BufferT(), *(model.buffers[tensor.buffer] for tensor in graph.tensors)]
    for number, tensor in enumerate(graph.tensors, 1):
        tensor.buffer = number
