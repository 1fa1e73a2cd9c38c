"""TensorFlow's and tf2onnx's converters, with their output brought to the exported contract.

Converters reorder outputs, rename tensors and may note where the source files were. Afterwards the input, the outputs
and the camera's constants have their fixed names, and nothing about the converting machine is left.
"""

import contextlib
import io
import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from ai_edge_litert import schema_py_generated as schema
from tensorflow.lite.python.convert_phase import ConverterError

from cc_sdk.errors import CCError
from cc_sdk.modelfile import tflite_graph
from cc_sdk.modelfile.contract import INPUT_NAME, OUTPUT_NAMES
from cc_sdk.modelfile.record import RECORD_KEY
from cc_sdk.networks.export.onnx_translation import NotPortable, translate
from cc_sdk.networks.export.wrapper import MARKERS

# Old enough for the ONNX importers of NPU toolchains and OpenCV.
_ONNX_OPSET = 15


def convert(graph: Callable, file_format: str) -> bytes:
    """A wrapped network as a float32 file that is ready for `baking.bake`."""
    for name in ("absl", "tensorflow", "tf2onnx"):
        logging.getLogger(name).setLevel(logging.ERROR)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            return _to_tflite(graph) if file_format == "tflite" else _to_onnx(graph)
    except CCError:
        raise
    except Exception as error:  # The converters' exceptions share no root.
        raise CCError(
            f"The network cannot be converted to .{file_format} with built-in operators only: {str(error)[-500:]}"
        ) from error


def _to_tflite(graph: tf.types.experimental.PolymorphicFunction) -> bytes:
    function = graph.get_concrete_function()
    model = tflite_graph.unpack(tf.lite.TFLiteConverter.from_concrete_functions([function]).convert())
    subgraph = model.subgraphs[0]
    tensors = subgraph.tensors
    positions = {tensors[index].name.decode(): index for index in subgraph.outputs}
    outputs = tf.nest.pack_sequence_as(function.structured_outputs, function.outputs)
    subgraph.outputs = [positions[outputs[name].op.name] for name in OUTPUT_NAMES if name in outputs]

    _give_addends_a_batch_axis(model)
    for index, tensor in enumerate(tensors):
        # A fused operator's name lists all its sources with their paths, which can outweigh a small layer's weights.
        tensor.name = b"%s:%d" % (_layer_name(tensor.name), index)
    constants = {index: values.tobytes() for index, values in tflite_graph.float_constants(model).items()}
    for name, index in _find_markers(constants).items():
        tensors[index].name = name.encode()
    # A light map goes through the inverse too, so only a matrix's first result takes its name.
    results = {tensors[op.inputs[1]].name: op.outputs[0] for op in subgraph.operators[::-1] if len(op.inputs) > 1}
    for kernel, index in results.items():
        if kernel.endswith(b"/kernel"):
            tensors[index].name = kernel.removesuffix(b"/kernel")

    ends = dict(zip((INPUT_NAME, *OUTPUT_NAMES), (*subgraph.inputs, *subgraph.outputs), strict=False))
    for name, index in ends.items():
        tensors[index].name = name.encode()
    image, *outputs = (schema.TensorMapT(name, index) for name, index in ends.items())
    model.signatureDefs = [schema.SignatureDefT([image], outputs, "serving_default")]
    model.metadata = [entry for entry in model.metadata if entry.name == b"min_runtime_version"]
    model.metadata.append(schema.MetadataT(RECORD_KEY, tflite_graph.add_buffer(model, np.zeros(1, np.uint8))))
    return tflite_graph.pack(model)


def _layer_name(tensor_name: bytes) -> bytes:
    """The innermost Keras layer of "model/layer/operation;other/sources"; nothing for a constant."""
    return b"".join(tensor_name.split(b";")[0].split(b"/")[-2:-1])


def _give_addends_a_batch_axis(model: schema.ModelT) -> None:
    """Keras squeezes a [1, 1, 1, C] addend to [C], which the GPU delegate would read as a batch of C."""
    tensors, operators = model.subgraphs[0].tensors, model.subgraphs[0].operators
    for reshape in operators:
        addend = reshape.outputs[0]
        if tflite_graph.operator_name(model, reshape) != "RESHAPE" or len(tensors[addend].shape) != 1:
            continue
        users = [user for user in operators if addend in user.inputs]
        if all(tflite_graph.operator_name(model, u) == "ADD" and len(tensors[u.outputs[0]].shape) == 4 for u in users):
            shape = tensors[addend].shape = np.array([1, 1, 1, *tensors[addend].shape], "<i4")
            tensors.append(
                schema.TensorT([4], schema.TensorType.INT32, tflite_graph.add_buffer(model, shape), b"shape")
            )
            reshape.inputs = [reshape.inputs[0], len(tensors) - 1]


def _to_onnx(graph: tf.types.experimental.PolymorphicFunction) -> bytes:
    try:
        return translate(_to_tflite(graph), _ONNX_OPSET).SerializeToString()
    except (NotPortable, ConverterError):
        return _through_tf2onnx(graph)


def _through_tf2onnx(graph: tf.types.experimental.PolymorphicFunction) -> bytes:
    model, _ = tf2onnx.convert.from_function(graph, graph.input_signature, opset=_ONNX_OPSET)
    if unknown := {node.op_type for node in model.graph.node if not onnx.defs.has(node.op_type)}:
        raise CCError(f"An exported model has standard ONNX operators only. Received: {sorted(unknown)}.")
    markers = _find_markers({tensor.name: tensor.raw_data for tensor in model.graph.initializer})
    names = {old: new for new, old in markers.items()}
    for tensor in model.graph.initializer:
        tensor.name = names.get(tensor.name, tensor.name)
    model.graph.output.sort(key=lambda output: OUTPUT_NAMES.index(output.name))
    for node in model.graph.node:
        # OpenCV 4 silently reduces the wrong axes unless they are sorted.
        for attribute in node.attribute:
            if node.op_type.startswith("Reduce") and attribute.name == "axes":
                attribute.ints.sort()
        node.input[:] = [names.get(name, name) for name in node.input]
        if kernels := [name for name in node.input if name in markers and name.endswith("/kernel")]:
            node.name = kernels[0].removesuffix("/kernel")
    model.graph.doc_string = ""
    # tf2onnx declares the ai.onnx.ml domain, which nothing here uses and small runtimes lack.
    model.opset_import.sort(key=lambda opset: opset.domain)
    del model.opset_import[1:]
    return model.SerializeToString()


def _find_markers(constants: dict[Any, bytes]) -> dict[str, Any]:
    """Which of a graph's constants holds each of the camera's."""
    found = {}
    for name, marker in MARKERS.by_tensor_name().items():
        matches = [constant for constant, values in constants.items() if values == marker]
        if len(matches) != 1:
            raise CCError(f"The converter merged {name} with the network's own layers, so no camera can be baked in.")
        found[name] = matches[0]
    return found
