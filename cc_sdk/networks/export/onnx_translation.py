"""A .tflite of the portable operators, restated as ONNX with channels first.

tf2onnx keeps TensorFlow's channels-last layout between convolutions, with a transposition or a reshape around each.
Importers for small runtimes get those wrong, and they slow the rest.
"""

from typing import Any

import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper

from cc_sdk.modelfile import tflite_graph

_ELEMENTWISE = {"ABS": "Abs", "ADD": "Add", "DIV": "Div", "EXP": "Exp", "LOG": "Log", "MAXIMUM": "Max"}
_ELEMENTWISE |= {"MINIMUM": "Min", "MUL": "Mul", "NEG": "Neg", "RELU": "Relu", "SQRT": "Sqrt", "SUB": "Sub"}
_ELEMENTWISE |= {"LOGISTIC": "Sigmoid"}
_POOLINGS = {"AVERAGE_POOL_2D": "AveragePool", "MAX_POOL_2D": "MaxPool"}
_CHANNELS_FIRST, _CHANNELS_LAST = (0, 3, 1, 2), (0, 2, 3, 1)
_ACTIVATIONS = {schema.ActivationFunctionType.NONE: None, schema.ActivationFunctionType.RELU: "Relu"}


class NotPortable(Exception):
    """The graph has an operator, or a use of one, that is not translated."""


def translate(content: bytes, opset: int) -> onnx.ModelProto:
    """The ONNX graph has the same input and outputs. Its constants keep their names."""
    model = tflite_graph.unpack(content)
    graph, translator = model.subgraphs[0], _Translator(model)
    for operator in graph.operators:
        translator.add(operator)
    inputs, outputs = (
        [helper.make_tensor_value_info(translator.name(i), onnx.TensorProto.FLOAT, translator.shape(i)) for i in ends]
        for ends in (graph.inputs, graph.outputs)
    )
    translated = helper.make_graph(translator.nodes, "cc_sdk", inputs, outputs, list(translator.constants.values()))
    return helper.make_model_gen_version(translated, opset_imports=[helper.make_opsetid("", opset)])


class _Translator:
    def __init__(self, model: schema.ModelT) -> None:
        self.model, self.graph = model, model.subgraphs[0]
        self.floats = tflite_graph.float_constants(model)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, onnx.TensorProto] = {}
        (image,) = self.graph.inputs
        self.results = {image: self._node("Transpose", [self.name(image)], perm=_CHANNELS_FIRST)}

    def name(self, index: int) -> str:
        return self.graph.tensors[index].name.decode()

    def shape(self, index: int) -> list[int]:
        return self.graph.tensors[index].shape.tolist()

    def add(self, operator: schema.OperatorT) -> None:
        kind, (output,) = tflite_graph.operator_name(self.model, operator), operator.outputs[:1]
        activation = getattr(operator.builtinOptions, "fusedActivationFunction", schema.ActivationFunctionType.NONE)
        is_end = output in self.graph.outputs
        is_flat = is_end and kind == "RESHAPE"
        if activation not in _ACTIVATIONS or len(self.shape(output)) != 4 - 2 * is_flat:
            raise NotPortable(kind)
        first_node = len(self.nodes)
        result = self._operation(kind, list(operator.inputs), operator.builtinOptions, self.shape(output))
        if rectifier := _ACTIVATIONS[activation]:
            result = self._node(rectifier, [result])
        for number, node in enumerate(self.nodes[first_node:]):
            node.name = self.name(output) + "/relu" * number
        if is_end and not is_flat:
            self._node("Transpose", [result], perm=_CHANNELS_LAST)
        if is_end:
            self.nodes[-1].output[0] = self.name(output)
        self.results[output] = result

    def _operation(self, kind: str, inputs: list[int], options: Any, shape: list[int]) -> str:
        if kind == "ADD" and not self.floats.keys() & inputs and self.shape(inputs[0]) != self.shape(inputs[1]):
            # OpenCV 5 merges a sum into the convolution before it, and then refuses to broadcast.
            small, large = sorted(inputs, key=lambda index: np.prod(self.shape(index)))
            return self._node("Sub", [self._operand(large), self._node("Neg", [self._operand(small)])])
        if kind in _ELEMENTWISE:
            return self._node(_ELEMENTWISE[kind], [self._operand(index) for index in inputs])
        if kind == "CONCATENATION" and options.axis in (-1, 3):
            return self._node("Concat", [self._operand(index) for index in inputs], axis=1)
        source, source_shape = [self._operand(inputs[0])], self.shape(inputs[0])
        if kind == "RSQRT":
            return self._node("Reciprocal", [self._node("Sqrt", source)])
        if kind == "RESHAPE" and source_shape[1:3] == [1, 1] and len(shape) == 2:
            return self._node("Flatten", source)
        if kind == "MEAN" and self._integers(inputs[1]) == [1, 2]:
            return self._node("GlobalAveragePool", source)
        if kind in _POOLINGS and options.padding == schema.Padding.VALID:
            window, strides = [options.filterHeight, options.filterWidth], [options.strideH, options.strideW]
            return self._node(_POOLINGS[kind], source, kernel_shape=window, strides=strides)
        if kind == "RESIZE_BILINEAR" and options.halfPixelCenters:
            scales = np.divide(shape, source_shape, dtype=np.float32)[list(_CHANNELS_FIRST)]
            # The default mode under another name, without which OpenCV 4 refuses the file.
            how = {"mode": "linear", "coordinate_transformation_mode": "pytorch_half_pixel"}
            return self._node("Resize", [*source, "", self._constant(f"{scales}", scales)], **how)
        if kind == "SLICE" and shape[3] == source_shape[3] and self._integers(inputs[1]):
            starts = np.array(self._integers(inputs[1])[1:3])
            bounds = (starts, starts + shape[1:3], np.array([2, 3]))
            return self._node("Slice", source + [self._constant(f"{each}", each.astype(np.int64)) for each in bounds])
        if kind in ("CONV_2D", "DEPTHWISE_CONV_2D") and shape[1:3] == source_shape[1:3] and inputs[1] in self.floats:
            return self._convolution(kind == "DEPTHWISE_CONV_2D", source, inputs, options)
        raise NotPortable(kind)

    def _convolution(self, is_depthwise: bool, source: list[str], inputs: list[int], options: Any) -> str:
        kernel = self.floats[inputs[1]].transpose((3, 0, 1, 2) if is_depthwise else _CHANNELS_FIRST)
        window = list(kernel.shape[2:])
        if {options.dilationHFactor, options.dilationWFactor, *(side % 2 for side in window)} != {1}:
            raise NotPortable("a dilated or even convolution")
        weights = [self._constant(self.name(inputs[1]), kernel)]
        if (bias := self.floats.get(inputs[2])) is not None and bias.any():
            weights.append(self._constant(self.name(inputs[2]), bias))
        groups = self.shape(inputs[0])[3] if is_depthwise else 1
        return self._node(
            "Conv", source + weights, kernel_shape=window, pads=[n // 2 for n in window] * 2, group=groups
        )

    def _operand(self, index: int) -> str:
        if index not in self.floats:
            return self.results[index]
        values = self.floats[index]
        if values.size == 1:
            return self._constant(self.name(index), values.reshape(()))
        return self._constant(self.name(index), np.array(values, ndmin=4).transpose(_CHANNELS_FIRST))

    def _integers(self, index: int) -> list[int]:
        data = self.model.buffers[self.graph.tensors[index].buffer].data
        return [] if data is None else data.view("<i4").tolist()

    def _constant(self, name: str, values: np.ndarray) -> str:
        tensor = numpy_helper.from_array(values, name)
        # One constant may serve as a bias and as an addend, in two shapes.
        if self.constants.setdefault(name, tensor) != tensor:
            return self._constant(f"{name}'", values)
        return name

    def _node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        result = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [result], result, **attributes))
        return result
