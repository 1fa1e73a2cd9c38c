"""Turns chosen operators of a float .tflite into int8 ones.

TensorFlow's own quantiser can leave layers in float only through its debugger.
"""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from cc_sdk.modelfile import tflite_graph

WEIGHT_STEPS = 64
"""To either side of 0. With 7 bits, no sum saturates on x86 processors that lack VNNI, whatever the runtime."""
# The operators' first int8 versions, which tflite-runtime 2.14 has.
_INT8_VERSIONS = {"CONV_2D": 3, "FULLY_CONNECTED": 4, "AVERAGE_POOL_2D": 2}


def quantize_tflite(content: bytes, layers: list[str], images: np.ndarray) -> bytes:
    """Quantise the convolutions, dense layers and average poolings among `layers`, with ranges from `images`."""
    model = tflite_graph.unpack(content)
    graph = model.subgraphs[0]
    trunk = [
        operator
        for operator in graph.operators
        if tflite_graph.operator_name(model, operator) in _INT8_VERSIONS
        and any(layer in graph.tensors[operator.outputs[0]].name.decode() for layer in layers)
    ]
    ranges = _observe(content, {ends[0] for op in trunk for ends in (op.inputs, op.outputs)}, images)
    twins = {index: _add_int8_twin(graph, index, *span) for index, span in ranges.items()}
    read_as_float = {index for operator in graph.operators if operator not in trunk for index in operator.inputs}
    operators, in_int8 = [], set()
    for operator in graph.operators:
        if operator not in trunk:
            operators.append(operator)
            continue
        source, result = operator.inputs[0], operator.outputs[0]
        if source not in in_int8:
            operators.append(tflite_graph.new_operator(model, "QUANTIZE", 1, source, twins[source]))
        if (name := tflite_graph.operator_name(model, operator)) == "AVERAGE_POOL_2D":
            graph.tensors[twins[result]].quantization = graph.tensors[twins[source]].quantization
            operator.inputs, operator.outputs = [twins[source]], [twins[result]]
        else:
            _quantize_operator(model, operator, twins[source], twins[result])
        operator.opcodeIndex = tflite_graph.operator_code(model, name, _INT8_VERSIONS[name])
        operators.append(operator)
        if result in read_as_float:
            operators.append(tflite_graph.new_operator(model, "DEQUANTIZE", 2, twins[result], result))
        in_int8 |= {source, result}
    graph.operators = operators
    return tflite_graph.pack(model)


def _observe(content: bytes, tensors: set[int], images: np.ndarray) -> dict[int, tuple[float, float]]:
    """Each tensor's range."""
    interpreter = Interpreter(
        model_content=content,
        experimental_preserve_all_tensors=True,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    ranges = dict.fromkeys(sorted(tensors), (0.0, 0.0))
    for image in images:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], image[None])
        interpreter.invoke()
        for index, (low, high) in ranges.items():
            values = interpreter.get_tensor(index)
            ranges[index] = min(low, values.min()), max(high, values.max())
    return ranges


def _add_int8_twin(graph: schema.SubGraphT, index: int, low: float, high: float) -> int:
    scale = (high - low) / 255 or 1.0
    tensor = graph.tensors[index]
    quantization = schema.QuantizationParametersT(scale=[scale], zeroPoint=[round(-128 - low / scale)])
    graph.tensors.append(schema.TensorT(tensor.shape, schema.TensorType.INT8, 0, tensor.name + b"/int8", quantization))
    return len(graph.tensors) - 1


def _quantize_operator(model: schema.ModelT, operator: schema.OperatorT, source: int, result: int) -> None:
    tensors, name = model.subgraphs[0].tensors, tflite_graph.operator_name(model, operator)
    constants = tflite_graph.float_constants(model)
    kernel = constants[operator.inputs[1]]
    bias = constants.get(operator.inputs[2], np.zeros(len(kernel)))
    filters = kernel.reshape(len(kernel), -1)
    # A scale per filter came to FULLY_CONNECTED only after version 2.14.
    peaks = np.abs(filters).max(axis=1 if name == "CONV_2D" else (0, 1), keepdims=True)
    # The floor keeps the bias of a dead filter within int32.
    scales = np.maximum(peaks, 1e-3 * peaks.max()) / WEIGHT_STEPS
    steps = np.round(filters / scales)
    bias_scales = scales[:, 0] * tensors[source].quantization.scale[0]
    prefix = tensors[result].name
    operator.inputs = [
        source,
        _add_constant(model, prefix + b"/weights", steps.reshape(kernel.shape).astype("i1"), scales[:, 0]),
        _add_constant(model, prefix + b"/bias", np.round(bias / bias_scales).astype("<i4"), bias_scales),
    ]
    operator.outputs = [result]


def _add_constant(model: schema.ModelT, name: bytes, values: np.ndarray, scales: np.ndarray) -> int:
    tensor_type = schema.TensorType.INT8 if values.dtype == np.int8 else schema.TensorType.INT32
    quantization = schema.QuantizationParametersT(scale=scales.tolist(), zeroPoint=[0] * len(scales))
    tensors = model.subgraphs[0].tensors
    tensors.append(
        schema.TensorT(values.shape, tensor_type, tflite_graph.add_buffer(model, values), name, quantization)
    )
    return len(tensors) - 1
