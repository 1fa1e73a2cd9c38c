"""Operators around an exported .tflite that turn it into a model for libcamera: zones and lux in, kelvin out."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike

from cc_sdk.frames.levels import CLIP_MARGIN
from cc_sdk.modelfile import tflite_graph

_FLOAT, _INT, _BOOL = schema.TensorType.FLOAT32, schema.TensorType.INT32, schema.TensorType.BOOL
UNKNOWN_LUX = 400
"""What libcamera passes when it has no reading."""
LUX_LAYER = "lux_features"
"""A network's layer of this name gives zeros, which mean that lux is unknown. Here `lux_features` takes its place."""
_LUX_LIMITS = (1, 200_000)
_LOG_LUX_SCALE = 0.4


def lux_features(lux: np.ndarray) -> np.ndarray:
    """(N, 1, 1, 2): 1 and the scaled log of lux, or two zeros where it is unknown, NaN or not above 0."""
    lux = np.where(lux > 0, lux, UNKNOWN_LUX)
    level = _LOG_LUX_SCALE * np.log(np.clip(lux, *_LUX_LIMITS) / UNKNOWN_LUX)
    return np.column_stack([lux != UNKNOWN_LUX, level]).astype(np.float32)[:, None, None]


class _Builder:
    """Adds tensors to a model's graph, and collects operators."""

    def __init__(self, model: schema.ModelT) -> None:
        self.model, self.tensors = model, model.subgraphs[0].tensors
        self.operators: list[schema.OperatorT] = []

    def tensor(self, name: str, shape: tuple[int, ...], kind: int = _FLOAT, buffer: int = 0) -> int:
        self.tensors.append(schema.TensorT(np.array(shape, np.int32), kind, buffer, name.encode()))
        return len(self.tensors) - 1

    def constant(self, values: ArrayLike, kind: int = _FLOAT) -> int:
        array = np.asarray(values, "<f4" if kind == _FLOAT else "<i4")
        name = f"libcamera/constant_{len(self.tensors)}"
        return self.tensor(name, array.shape, kind, tflite_graph.add_buffer(self.model, array))

    def apply(
        self, name: str, inputs: list[int], shape: tuple[int, ...], options: Any, kind: int = _FLOAT, version: int = 1
    ) -> int:
        result = self.tensor(f"libcamera/{name.lower()}_{len(self.tensors)}", shape, kind)
        options_type = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T") if options else "NONE")
        code = tflite_graph.operator_code(self.model, name, version)
        self.operators.append(schema.OperatorT(code, inputs, [result], options_type, options))
        return result

    def zero_unless(self, image: int, tested: int, comparison: str, level: float, options: Any) -> int:
        """`image`, with 0 in each zone where the largest channel of `tested` fails the comparison with `level`."""
        shape = tuple(self.tensors[image].shape)
        plane, channels = (*shape[:3], 1), self.constant([3], _INT)
        peak = self.apply("REDUCE_MAX", [tested, channels], plane, schema.ReducerOptionsT(keepDims=True))
        passed = self.apply(comparison, [peak, self.constant(level)], plane, options, _BOOL)
        weight = self.apply("CAST", [passed], plane, schema.CastOptionsT(_BOOL, _FLOAT))
        return self.apply("MUL", [image, weight], shape, schema.MulOptionsT())

    def lux_features(self, lux: int) -> None:
        """The operators of the function `lux_features`."""
        single, pair, (lowest, highest) = (1,), (1, 1, 1, 2), _LUX_LIMITS
        is_reading = self.apply("GREATER", [lux, self.constant(0)], single, schema.GreaterOptionsT(), _BOOL)
        lux = self.apply("SELECT", [is_reading, lux, self.constant([UNKNOWN_LUX])], single, schema.SelectOptionsT())
        limited = self.apply("MAXIMUM", [lux, self.constant(lowest)], single, schema.MaximumMinimumOptionsT())
        limited = self.apply("MINIMUM", [limited, self.constant(highest)], single, schema.MaximumMinimumOptionsT())
        level = self.apply("LOG", [limited], single, None)
        slopes, offsets = np.reshape([0, _LOG_LUX_SCALE], pair), [1, -_LOG_LUX_SCALE * np.log(UNKNOWN_LUX)]
        features = self.apply("MUL", [level, self.constant(slopes)], pair, schema.MulOptionsT())
        features = self.apply("ADD", [features, self.constant(offsets)], pair, schema.AddOptionsT())
        known = self.apply("NOT_EQUAL", [lux, self.constant(UNKNOWN_LUX)], single, schema.NotEqualOptionsT(), _BOOL)
        known = self.apply("CAST", [known], single, schema.CastOptionsT(_BOOL, _FLOAT))
        self.apply("MUL", [features, known], pair, schema.MulOptionsT())

    def end_in(self, tensor: int) -> None:
        """Let the last operator write to one of the network's own tensors."""
        self.operators[-1].outputs = [tensor]
        self.tensors.pop()


def wrap_for_libcamera(
    content: bytes, size: tuple[int, int], zone_to_camera: np.ndarray, kelvin: np.ndarray, scores: np.ndarray
) -> bytes:
    """The model's answer is the entry of `kelvin` whose row of `scores` has the largest product with the illuminant."""
    model = tflite_graph.unpack(content)
    graph, before, after = model.subgraphs[0], _Builder(model), _Builder(model)
    image, illuminant, shape = graph.inputs[0], graph.outputs[0], (1, *size, 3)

    zones, lux = before.tensor("zones", shape), before.tensor("lux", (1,))
    weights = [before.constant(zone_to_camera[:, None, None]), before.constant(np.zeros(3))]
    rgb = before.apply("CONV_2D", [zones, *weights], shape, schema.Conv2DOptionsT(strideW=1, strideH=1))
    rgb = before.zero_unless(rgb, rgb, "LESS", CLIP_MARGIN, schema.LessOptionsT())
    # libcamera does not clip rendered zones, but the tools of raspberrypi/awb_nn do, at exactly 1.
    rgb = before.zero_unless(rgb, zones, "NOT_EQUAL", 1, schema.NotEqualOptionsT())
    image_shape = tuple(graph.tensors[image].shape)
    bilinear = schema.ResizeBilinearOptionsT(halfPixelCenters=True)
    before.apply("RESIZE_BILINEAR", [rgb, before.constant(image_shape[1:3], _INT)], image_shape, bilinear, version=3)
    before.end_in(image)
    for operator in list(graph.operators):
        if graph.tensors[operator.outputs[0]].name.startswith(f"{LUX_LAYER}:".encode()):
            graph.operators.remove(operator)
            before.lux_features(lux)
            before.end_in(operator.outputs[0])

    weights = [after.constant(scores), after.constant(np.zeros(len(scores)))]
    score = after.apply("FULLY_CONNECTED", [illuminant, *weights], (1, len(scores)), schema.FullyConnectedOptionsT())
    best = after.apply("ARG_MAX", [score, after.constant(1, _INT)], (1,), schema.ArgMaxOptionsT(_INT), _INT)
    answer = after.apply("GATHER", [after.constant(kelvin), best], (1,), schema.GatherOptionsT())
    graph.tensors[answer].name = b"kelvin"

    graph.operators = [*before.operators, *graph.operators, *after.operators]
    graph.inputs, graph.outputs, model.signatureDefs = [zones, lux], [answer], None
    return tflite_graph.pack(model)
