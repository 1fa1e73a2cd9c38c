"""Random .tflite graphs of every operator that the C generator takes, made without TensorFlow."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from cc_sdk.modelfile import tflite_graph

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID


class Graph:
    def __init__(self, seed, size):
        self.rng, self.graph = np.random.default_rng(seed), schema.SubGraphT([], [0], [], [])
        self.model = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()], metadata=[])
        self.tensor((*size, 3))

    def tensor(self, shape):
        self.graph.tensors.append(schema.TensorT([1, *map(int, shape)], name=f"t{len(self.graph.tensors)}"))
        return len(self.graph.tensors) - 1

    def constant(self, values):
        values = np.array(values, "<i4" if np.asarray(values).dtype.kind == "i" else "<f4")
        kind = schema.TensorType.INT32 if values.dtype.kind == "i" else schema.TensorType.FLOAT32
        self.graph.tensors.append(schema.TensorT(values.shape, kind, tflite_graph.add_buffer(self.model, values), "c"))
        return len(self.graph.tensors) - 1

    def weights(self, *shape):
        return self.constant(self.rng.normal(0, np.prod(shape[1:] or 4) ** -0.5, shape))

    def shape(self, index):
        return tuple(self.graph.tensors[index].shape[1:])

    def add(self, name, inputs, shape=None, kind=None, **options):
        result = self.tensor(shape or self.shape(inputs[0]))
        operator = schema.OperatorT(tflite_graph.operator_code(self.model, name, 1), inputs, [result])
        if kind:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, f"{kind}Options")
            operator.builtinOptions = getattr(schema, f"{kind}OptionsT")(**options)
        self.graph.operators.append(operator)
        return result

    def pack(self, outputs):
        self.graph.outputs = outputs
        return tflite_graph.pack(self.model)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def window(self, source):
        sides = np.array(self.shape(source)[:2])
        size = np.minimum(self.pick((1, 1), (2, 2), (3, 3), (3, 3), (5, 2)), sides)
        stride, padding = np.array(self.pick((1, 1), (1, 1), (1, 1), (2, 2), (1, 3))), self.pick(SAME, SAME, VALID)
        outputs = -(-(sides - (size - 1) * (padding == VALID)) // stride)
        options = {"strideH": stride[0], "strideW": stride[1], "fusedActivationFunction": self.pick(0, 0, 1, 2, 3)}
        return size.tolist(), outputs.tolist(), options | {"padding": padding}

    def convolve(self, source):
        (size, outputs, options), filters = self.window(source), self.pick(1, 3, 4, 7)
        inputs = [source, self.weights(filters, *size, self.shape(source)[2]), self.weights(filters)]
        return self.add("CONV_2D", inputs, (*outputs, filters), "Conv2D", **options)

    def filter(self, source):
        (size, outputs, options), channels = self.window(source), self.shape(source)[2]
        inputs = [source, self.weights(1, *size, channels), self.weights(channels)]
        return self.add(
            "DEPTHWISE_CONV_2D", inputs, (*outputs, channels), "DepthwiseConv2D", depthMultiplier=1, **options
        )

    def pool(self, source):
        size, outputs, options = self.window(source)
        options |= {"filterHeight": size[0], "filterWidth": size[1]}
        name = self.pick("AVERAGE_POOL_2D", "MAX_POOL_2D")
        return self.add(name, [source], (*outputs, self.shape(source)[2]), "Pool2D", **options)

    def dense(self, source):
        for outputs in self.rng.integers(1, 8, 2):
            *sides, channels = self.shape(source)
            inputs = [source, self.weights(outputs, channels), self.pick(self.weights(outputs), -1)]
            source = self.add("FULLY_CONNECTED", inputs, (*sides, outputs), "FullyConnected", keepNumDims=True)
        return source

    def positive(self, source):
        return self.add("ADD", [self.add("ABS", [source]), self.constant(0.5)], None, "Add")

    def pointwise(self, source):
        name = self.pick("NEG", "SQUARE", "RELU", "RELU6", "TANH", "LOGISTIC", "EXP", "LOG", "SQRT", "RSQRT")
        source = self.add("TANH", [source]) if name in ("EXP", "SQUARE") else source
        return self.add(name, [self.positive(source) if name in ("LOG", "SQRT", "RSQRT") else source])

    def with_options(self, source):
        if self.pick(False, True):
            return self.add("LEAKY_RELU", [source], None, "LeakyRelu", alpha=self.pick(0.2, 1.5))
        return self.add("SOFTMAX", [source], None, "Softmax", beta=0.7)

    def reduced(self, source):
        axes = self.pick([1, 2], [1, 2], [-1], [1], [2], [1, 2, 3])
        shape = np.zeros((1, *self.shape(source))).sum(tuple(axes), keepdims=True).shape[1:]
        name = self.pick("MEAN", "SUM", "REDUCE_MAX")
        return self.add("TANH", [self.add(name, [source, self.constant(axes)], shape, "Reducer", keepDims=True)])

    def combine(self, source):
        """With a broadcast reduction of itself, a constant, or a branch that lags by a row."""
        shape = self.shape(source)
        options = {"padding": SAME, "strideH": 1, "strideW": 1, "filterHeight": 3, "filterWidth": 3}
        other = self.pick(
            lambda: self.reduced(source),
            lambda: self.weights(1, *(self.pick(side, 1) for side in shape)),
            lambda: self.add("MAX_POOL_2D", [source], None, "Pool2D", **options),
        )()
        first, second = self.pick((source, other), (other, source))
        name = self.pick("ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM")
        kind = "MaximumMinimum" if name.endswith("MUM") else name.title()
        return self.add(name, [first, self.positive(second) if name == "DIV" else second], shape, kind)

    def join(self, source):
        *sides, channels = self.shape(source)
        inputs = [self.combine(source), source]
        return self.add("CONCATENATION", inputs, (*sides, 2 * channels), "Concatenation", axis=self.pick(-1, 3))

    def cut(self, source):
        begin = self.rng.integers(0, np.array(self.shape(source)) // 3 + 1)
        shape = [max(side - start - self.pick(0, 1), 1) for side, start in zip(self.shape(source), begin, strict=True)]
        return self.add("SLICE", [source, self.constant([0, *begin]), self.constant([1, *shape])], shape)

    def reshape(self, source):
        shape = self.rng.permutation(self.shape(source)).tolist()
        return self.add("RESHAPE", [source, self.constant([1, *shape])], shape)

    def resize(self, source):
        size = self.pick([12, 24], [16, 13], [8, 36])
        options = self.pick({}, {"alignCorners": True}, {"halfPixelCenters": True})
        shape = (*size, self.shape(source)[2])
        return self.add("RESIZE_BILINEAR", [source, self.constant(size)], shape, "ResizeBilinear", **options)


def random_graph(seed):
    """The file, and its input's size."""
    size = [(24, 24), (17, 29), (32, 12)][seed % 3]
    graph = Graph(seed, size)
    layers = [graph.convolve, graph.filter, graph.pool, graph.combine] * 2 + [graph.dense, graph.pointwise]
    layers += [graph.with_options, graph.join, graph.cut, graph.reshape, graph.resize]
    tensors = [0]
    for _ in range(14):
        tensors.append(graph.pick(*layers)(graph.pick(*tensors[-2:])))
    read = {index for operator in graph.graph.operators for index in operator.inputs}
    return graph.pack([index for index in tensors if index not in read]), size
