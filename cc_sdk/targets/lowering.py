"""From the operators of a float32 .tflite to steps.

Layers: CONV_2D, DEPTHWISE_CONV_2D (no dilation, groups or multiplier), FULLY_CONNECTED, AVERAGE_POOL_2D, MAX_POOL_2D.
Arithmetic: ADD, SUB, MUL, DIV, MAXIMUM, MINIMUM, MEAN, SUM, REDUCE_MAX.
Functions: ABS, NEG, SQUARE, SQRT, RSQRT, EXP, LOG, TANH, LOGISTIC, SOFTMAX, RELU, RELU6, LEAKY_RELU.
Shapes: RESHAPE, SLICE, RESIZE_BILINEAR, CONCATENATION of channels.
"""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from cc_sdk.errors import CCError
from cc_sdk.modelfile import tflite_graph
from cc_sdk.targets import steps
from cc_sdk.targets.steps import Shape, Tensor, Window, binary, unary

_DTYPES = {schema.TensorType.FLOAT32: "<f4", schema.TensorType.INT32: "<i4", schema.TensorType.INT64: "<i8"}
_ACTIVATIONS = {code: name for name, code in vars(schema.ActivationFunctionType).items() if name.isupper()}


def _softmax(source: Tensor) -> Tensor:
    powers = unary("exp", binary("sub", source, steps.reduce("max", source, {2})))
    return binary("div", powers, steps.reduce("sum", powers, {2}))


_BINARY = ("ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM")
_UNARY = ("ABS", "EXP", "LOG", "LOGISTIC", "RSQRT", "SQRT", "TANH")
_COMPOSED: dict[str, Callable[[Tensor], Tensor]] = {
    "NONE": lambda source: source,
    "NEG": lambda source: binary("mul", source, -1),
    "SQUARE": lambda source: binary("mul", source, source),
    "RELU": lambda source: binary("maximum", source, 0),
    "RELU6": lambda source: binary("minimum", binary("maximum", source, 0), 6),
    "RELU_N1_TO_1": lambda source: binary("minimum", binary("maximum", source, -1), 1),
}


class UnsupportedOperatorError(CCError):
    """The generator lacks an operator, or this form of it. The message names it."""


class _UnsupportedFormError(Exception):
    pass


class Lowering:
    """Gives each tensor of a graph its steps. `given` are tensors that come from elsewhere, by index."""

    def __init__(self, model: schema.ModelT, given: dict[int, Tensor]) -> None:
        self._model, self._graph = model, model.subgraphs[0]
        self._tensors = dict(given)
        self._readers = Counter(index for operator in self._graph.operators for index in operator.inputs)
        self._mixes: dict[Tensor, tuple[Tensor, np.ndarray, np.ndarray]] = {}
        names = [tflite_graph.operator_name(model, operator) for operator in self._graph.operators]
        if lacking := sorted({name for name in names if not self._method(name)}):
            raise UnsupportedOperatorError(", ".join(lacking))
        for name, operator in zip(names, self._graph.operators, strict=True):
            if operator.outputs[0] not in given:
                try:
                    self._tensors[operator.outputs[0]] = self._lower(name, operator)
                except _UnsupportedFormError as error:
                    raise UnsupportedOperatorError(f"{name} {error}") from None

    def tensor(self, index: int) -> Tensor:
        if index not in self._tensors:
            self._tensors[index] = steps.constant(self._values(index).reshape(self._shape(index)))
        return self._tensors[index]

    def _method(self, name: str) -> Callable[..., Tensor] | None:
        if name in _BINARY:
            return lambda _, __, first, second: binary(name.lower(), self.tensor(first), self.tensor(second))
        if name in _UNARY:
            return lambda _, __, source: unary(name.lower(), self.tensor(source))
        if name in _COMPOSED:
            return lambda _, __, source: _COMPOSED[name](self.tensor(source))
        return getattr(self, f"_lower_{name.lower()}", None)

    def _lower(self, name: str, operator: schema.OperatorT) -> Tensor:
        options, shape, method = operator.builtinOptions, self._shape(operator.outputs[0]), self._method(name)
        activation = self._method(_ACTIVATIONS[getattr(options, "fusedActivationFunction", 0)])
        _require(activation is not None, "with this activation")
        _require(self._graph.tensors[operator.outputs[0]].type == schema.TensorType.FLOAT32, "on other than float32")
        assert method
        assert activation
        self._tensors[operator.outputs[0]] = steps.reshape(method(options, shape, *operator.inputs), shape)
        return activation(options, shape, operator.outputs[0])

    def _shape(self, index: int) -> Shape:
        *batch, height, width, channels = [1, 1, 1, *self._stated_shape(index)]
        _require(math.prod(batch) == 1, "on a batch, or on over four axes")
        return height, width, channels

    def _stated_shape(self, index: int) -> list[int]:
        shape = self._graph.tensors[index].shape
        return [] if shape is None else shape.tolist()

    def _values(self, index: int) -> np.ndarray:
        tensor = self._graph.tensors[index]
        data = self._model.buffers[tensor.buffer].data
        _require(data is not None and tensor.type in _DTYPES, "with weights or sizes that are not plain constants")
        values = data.view(_DTYPES[tensor.type]).reshape(self._stated_shape(index))
        _require(bool(np.isfinite(values).all()), "with a constant that is not finite")
        return values

    def _axis(self, index: int, axis: int) -> int:
        """A tensor's axis as 0, 1, 2 for height, width, channels; negative for the batch."""
        rank = len(self._stated_shape(index))
        return int(axis) % rank + 3 - rank

    def _window(self, options: Any, source: int, size: tuple[int, int], shape: Shape) -> Window:
        dilation = getattr(options, "dilationHFactor", 1), getattr(options, "dilationWFactor", 1)
        _require(dilation == (1, 1), "with dilation")
        stride = options.strideH, options.strideW
        above, left = (
            max((shape[axis] - 1) * stride[axis] + size[axis] - self._shape(source)[axis], 0) // 2 for axis in (0, 1)
        )
        return Window(size, stride, (above, left), shape[:2])

    def _biases(self, index: int, count: int) -> np.ndarray:
        return self._values(index) if index >= 0 else np.zeros(count)

    def _mix(self, source: Tensor, is_only_reader: bool, kernel: np.ndarray, bias: int) -> Tensor:
        weights = kernel.reshape(len(kernel), -1).T.astype(float)
        biases = self._biases(bias, len(kernel))
        if is_only_reader and source in self._mixes:
            # Two matrices in a row are one, unless the first is a bottleneck.
            earlier_source, earlier, earlier_biases = self._mixes[source]
            if len(earlier) * len(kernel) < earlier.size + weights.size:
                source, weights, biases = earlier_source, earlier @ weights, earlier_biases @ weights + biases
        result = steps.mix(source, steps.constant(weights.ravel()), biases)
        self._mixes[result] = source, weights, biases
        return result

    def _lower_conv_2d(self, options: Any, shape: Shape, source: int, kernel: int, bias: int = -1) -> Tensor:
        if kernel in self._tensors and self._tensors[kernel].pointer:
            return steps.mix(self.tensor(source), self._tensors[kernel], self._biases(bias, shape[2]))
        weights = self._values(kernel)
        _require(weights.shape[3] == self._shape(source)[2], "in groups")
        patches = steps.patches(self.tensor(source), self._window(options, source, weights.shape[1:3], shape))
        return self._mix(patches, self._readers[source] == 1, weights, bias)

    def _lower_fully_connected(self, _: Any, shape: Shape, source: int, kernel: int, bias: int = -1) -> Tensor:
        weights = self._values(kernel)
        inputs = steps.reshape(self.tensor(source), (*shape[:2], weights.shape[1]))
        return self._mix(inputs, self._readers[source] == 1, weights, bias)

    def _lower_depthwise_conv_2d(self, options: Any, shape: Shape, source: int, kernel: int, bias: int = -1) -> Tensor:
        _require(shape[2] == self._shape(source)[2], "with a depth multiplier")
        weights = self._values(kernel)[0]
        window = self._window(options, source, weights.shape[:2], shape)
        filtered = steps.filter_channels(self.tensor(source), weights, window)
        return binary("add", filtered, self.tensor(bias)) if bias >= 0 and self._values(bias).any() else filtered

    def _lower_average_pool_2d(self, options: Any, shape: Shape, source: int) -> Tensor:
        window, sides = self._pool_window(options, source, shape), self._shape(source)
        if window is None:
            return self._mean(source, {0, 1})
        # Padding does not count.
        starts = [np.arange(shape[axis]) * window.stride[axis] - window.before[axis] for axis in (0, 1)]
        counts = np.outer(*(np.minimum(s + window.size[n], sides[n]) - np.maximum(s, 0) for n, s in enumerate(starts)))
        means = steps.filter_channels(self.tensor(source), 1 / counts.max(), window)
        return binary("mul", means, steps.constant(counts.max() / counts[..., None])) if np.ptp(counts) else means

    def _lower_max_pool_2d(self, options: Any, shape: Shape, source: int) -> Tensor:
        window = self._pool_window(options, source, shape)
        return (
            steps.max_pool(self.tensor(source), window) if window else steps.reduce("max", self.tensor(source), {0, 1})
        )

    def _pool_window(self, options: Any, source: int, shape: Shape) -> Window | None:
        """None if it is the whole image."""
        size = options.filterHeight, options.filterWidth
        is_whole = size == self._shape(source)[:2] and shape[:2] == (1, 1)
        return None if is_whole else self._window(options, source, size, shape)

    def _axes(self, source: int, axes: int) -> set[int]:
        return {self._axis(source, axis) for axis in self._values(axes).ravel()} & {0, 1, 2}

    def _mean(self, source: int, axes: set[int]) -> Tensor:
        count = math.prod(self._shape(source)[axis] for axis in axes)
        return binary("div", steps.reduce("sum", self.tensor(source), axes), count)

    def _lower_mean(self, _: Any, __: Shape, source: int, axes: int) -> Tensor:
        return self._mean(source, self._axes(source, axes))

    def _lower_sum(self, _: Any, __: Shape, source: int, axes: int) -> Tensor:
        return steps.reduce("sum", self.tensor(source), self._axes(source, axes))

    def _lower_reduce_max(self, _: Any, __: Shape, source: int, axes: int) -> Tensor:
        return steps.reduce("max", self.tensor(source), self._axes(source, axes))

    def _lower_softmax(self, options: Any, _: Shape, source: int) -> Tensor:
        return _softmax(binary("mul", self.tensor(source), options.beta))

    def _lower_leaky_relu(self, options: Any, _: Shape, source: int) -> Tensor:
        sloped = binary("mul", self.tensor(source), options.alpha)
        return binary("maximum" if options.alpha <= 1 else "minimum", self.tensor(source), sloped)

    def _lower_concatenation(self, options: Any, _: Shape, *sources: int) -> Tensor:
        _require(self._axis(sources[0], options.axis) == 2, "along another axis than the last")
        return steps.join_channels([self.tensor(source) for source in sources])

    def _lower_reshape(self, _: Any, __: Shape, source: int, *___: int) -> Tensor:
        return self.tensor(source)

    def _lower_resize_bilinear(self, options: Any, shape: Shape, source: int, _: int) -> Tensor:
        ends = int(options.alignCorners)
        scales = [(self._shape(source)[axis] - ends) / max(shape[axis] - ends, 1) for axis in (0, 1)]
        starts = [(scale - 1) / 2 * options.halfPixelCenters for scale in scales]
        return steps.resize(self.tensor(source), shape[:2], scales, starts)

    def _lower_slice(self, _: Any, shape: Shape, source: int, begin: int, __: int) -> Tensor:
        top, left, channel = [0, 0, *self._values(begin).tolist()][-3:]
        return steps.crop(self.tensor(source), shape, (top, left, channel))


def _require(condition: bool, form: str) -> None:
    if not condition:
        raise _UnsupportedFormError(form)
