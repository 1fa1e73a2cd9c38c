"""Runs a .tflite as a phone GPU would: every constant, result and partial sum is a float16."""

import copy

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from cc_sdk.modelfile import tflite_graph
from cc_sdk.modelfile.tflite_graph import schema

_ACTIVATION_RANGES = {
    schema.ActivationFunctionType.NONE: (-np.inf, np.inf),
    schema.ActivationFunctionType.RELU: (0, np.inf),
    schema.ActivationFunctionType.RELU6: (0, 6),
}


class HalfPrecisionModel:
    """Operators that add many values are redone here in float16. LiteRT runs the others, and the result is rounded.

    An overflow or a NaN anywhere raises FloatingPointError, also where a later operator would hide it.
    """

    def __init__(self, content):
        self._model = tflite_graph.unpack(content)
        self._graph = self._model.subgraphs[0]
        self._constants = {index: _half(values) for index, values in tflite_graph.float_constants(self._model).items()}
        self._steps = [(operator, self._step(operator)) for operator in self._graph.operators]

    def run(self, image):
        """The outputs for an (H, W, 3) image."""
        values = self._constants | {self._graph.inputs[0]: _half(image[None])}
        for operator, step in self._steps:
            with np.errstate(over="ignore", invalid="ignore"):
                results = step([values.get(index) for index in operator.inputs])
            for index, result in zip(operator.outputs, results, strict=True):
                tensor = self._graph.tensors[index]
                values[index] = _half(result).reshape(tensor.shape)
                if not np.isfinite(values[index]).all():
                    raise FloatingPointError(tensor.name.decode())
        return [values[index][0].astype(np.float64) for index in self._graph.outputs]

    def _step(self, operator):
        options, name = operator.builtinOptions, tflite_graph.operator_name(self._model, operator)
        shape = self._graph.tensors[operator.outputs[0]].shape
        match name:
            case "CONV_2D":
                return lambda x: [_dense(_windows(x[0], x[1].shape[1:3], options, shape), x[1], x[2], options)]
            case "FULLY_CONNECTED":
                return lambda x: [_dense(*x, options)]
            case "BATCH_MATMUL":
                return lambda x: [_dot(x[0].mT if options.adjX else x[0], x[1].mT if options.adjY else x[1])]
            case "SUM" | "MEAN":
                axes = self._model.buffers[self._graph.tensors[operator.inputs[1]].buffer].data.view("<i4")
                return lambda x: [_reduce(x[0], axes.tolist(), name == "MEAN")]
        return self._in_litert(operator)

    def _in_litert(self, operator):
        """The operator as a model of its own, with its float constants as inputs so that they come in rounded."""
        tensors, buffers = self._graph.tensors, [schema.BufferT()]
        used = [index for index in dict.fromkeys([*operator.inputs, *operator.outputs]) if index >= 0]
        own_tensors = [copy.copy(tensors[index]) for index in used]
        for index, tensor in zip(used, own_tensors, strict=True):
            stays_constant = index not in self._constants and self._model.buffers[tensor.buffer].data is not None
            buffers.append(self._model.buffers[tensor.buffer] if stays_constant else schema.BufferT())
            tensor.buffer = len(buffers) - 1
        alone = copy.copy(operator)
        alone.inputs, alone.outputs = ([used.index(i) for i in ends] for ends in (operator.inputs, operator.outputs))
        fed = [index for index in dict.fromkeys(alone.inputs) if buffers[index + 1].data is None]
        graph = schema.SubGraphT(own_tensors, fed, alone.outputs, [alone])
        model = schema.ModelT(3, self._model.operatorCodes, [graph], buffers=buffers, metadata=[])
        interpreter = Interpreter(
            model_content=tflite_graph.pack(model),
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
        interpreter.allocate_tensors()

        def step(inputs):
            for index, value in zip(alone.inputs, inputs, strict=True):
                if index in fed:
                    interpreter.set_tensor(index, value.astype(np.float32) if value.dtype == np.float16 else value)
            interpreter.invoke()
            return [interpreter.get_tensor(index) for index in alone.outputs]

        return step


def _half(values):
    with np.errstate(over="ignore"):
        return np.asarray(values, np.float16) if values.dtype.kind == "f" else values


def _windows(image, size, options, output_shape):
    """(1, H', W', kernel rows, kernel columns, channels): what each output position of a convolution sees."""
    assert options.dilationHFactor == options.dilationWFactor == 1
    strides = options.strideH, options.strideW
    missing = np.maximum((output_shape[1:3] - 1) * strides + size - image.shape[1:3], 0)
    padded = np.pad(image, [(0, 0), *((n // 2, n - n // 2) for n in missing), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, size, axis=(1, 2))
    return np.moveaxis(windows[:, :: strides[0], :: strides[1]], 3, -1)


def _dense(features, kernel, bias, options):
    filters = kernel.reshape(len(kernel), -1)
    result = _dot(features.reshape(-1, filters.shape[1]), filters.T)
    return np.clip(result if bias is None else result + bias, *_ACTIVATION_RANGES[options.fusedActivationFunction])


def _dot(left, right):
    """A matrix product that adds four terms at a time to a float16 sum, as the delegate's kernels do."""
    left, right, total = left.astype(np.float32), right.astype(np.float32), np.float16(0)
    for start in range(0, left.shape[-1], 4):
        total = _half(total + left[..., start : start + 4] @ right[..., start : start + 4, :])
    return total


def _reduce(values, axes, mean):
    """Sums in pairs, as a work group does. A mean divides only at the end, so its sum can overflow."""
    values = np.moveaxis(values, axes, range(len(axes)))
    values = values.reshape(-1, *values.shape[len(axes) :])
    count = len(values)
    while len(values) > 1:
        half = len(values) // 2
        values = np.concatenate([values[:half] + values[half : 2 * half], values[2 * half :]])
    return values[0].astype(np.float32) / (count if mean else 1)
