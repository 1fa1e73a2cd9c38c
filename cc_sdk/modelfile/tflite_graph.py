"""Work on a whole .tflite graph through LiteRT's schema. Import it only where used: the schema is large."""

import math

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from cc_sdk.modelfile.contract import SMALLEST_HALVED_CONSTANT

_OPERATOR_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}


class _AlignedBuilder(flatbuffers.Builder):
    """Starts weights on 16-byte boundaries, which the schema asks for and its Python code ignores."""

    def CreateNumpyVector(self, x: np.ndarray) -> int:
        if x.dtype == np.uint8:
            self.Prep(16, x.nbytes)
        return super().CreateNumpyVector(x)


def unpack(content: bytes) -> schema.ModelT:
    return schema.ModelT.InitFromPackedBuf(content, 0)


def pack(model: schema.ModelT) -> bytes:
    """The model's bytes, without the constants that nothing uses any more."""
    _drop_unused_constants(model)
    builder = _AlignedBuilder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def operator_name(model: schema.ModelT, operator: schema.OperatorT) -> str:
    """Such as "CONV_2D"."""
    code = model.operatorCodes[operator.opcodeIndex]
    return _OPERATOR_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]


def operator_code(model: schema.ModelT, name: str, version: int) -> int:
    """The index of an operator's code, which is added if the model lacks it."""
    builtin = getattr(schema.BuiltinOperator, name)
    for index, code in enumerate(model.operatorCodes):
        if (code.builtinCode, code.version) == (builtin, version):
            return index
    model.operatorCodes.append(
        schema.OperatorCodeT(builtinCode=builtin, deprecatedBuiltinCode=min(builtin, 127), version=version)
    )
    return len(model.operatorCodes) - 1


def new_operator(model: schema.ModelT, name: str, version: int, source: int, result: int) -> schema.OperatorT:
    """An operator from one tensor to another, not yet in the graph."""
    return schema.OperatorT(operator_code(model, name, version), [source], [result])


def add_buffer(model: schema.ModelT, values: np.ndarray) -> int:
    model.buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
    return len(model.buffers) - 1


def float_constants(model: schema.ModelT) -> dict[int, np.ndarray]:
    """The values of the main graph's float32 constants, by tensor index."""
    constants = {}
    for index, tensor in enumerate(model.subgraphs[0].tensors):
        data = model.buffers[tensor.buffer].data
        if tensor.type == schema.TensorType.FLOAT32 and data is not None and len(data):
            constants[index] = data.view("<f4").reshape(tensor.shape)
    return constants


def halve_weights(content: bytes) -> bytes:
    """Store large constants as float16 behind a DEQUANTIZE, as TensorFlow's own float16 conversion does."""
    model = unpack(content)
    graph = model.subgraphs[0]
    for index, values in float_constants(model).items():
        if values.size < SMALLEST_HALVED_CONSTANT:
            continue
        tensor, buffer = graph.tensors[index], add_buffer(model, values.astype("<f2"))
        graph.tensors.append(schema.TensorT(tensor.shape, schema.TensorType.FLOAT16, buffer, tensor.name + b"/float16"))
        tensor.buffer = 0
        graph.operators.insert(0, new_operator(model, "DEQUANTIZE", 3, len(graph.tensors) - 1, index))
    return pack(model)


def count_multiply_adds(content: bytes) -> int:
    model = unpack(content)
    graph = model.subgraphs[0]
    total = 0
    for operator in graph.operators:
        shapes = [graph.tensors[index].shape.tolist() for index in operator.inputs[:2]]
        outputs = math.prod(graph.tensors[operator.outputs[0]].shape.tolist())
        match operator_name(model, operator):
            case "CONV_2D" | "FULLY_CONNECTED":
                total += outputs * math.prod(shapes[1][1:])
            case "DEPTHWISE_CONV_2D":
                total += outputs * math.prod(shapes[1][1:3])
            case "BATCH_MATMUL":
                total += outputs * shapes[0][-2 if operator.builtinOptions.adjX else -1]
    return total


def _drop_unused_constants(model: schema.ModelT) -> None:
    kept = {entry.buffer for entry in model.metadata}
    for graph in model.subgraphs:
        used = {*graph.outputs, *(index for operator in graph.operators for index in operator.inputs)}
        for index, tensor in enumerate(graph.tensors):
            if index not in used:
                tensor.buffer = 0
            kept.add(tensor.buffer)
    for index in set(range(len(model.buffers))) - kept:
        model.buffers[index].data = None
