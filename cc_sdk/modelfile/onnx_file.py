"""Reading, patching and running an .onnx."""

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from cc_sdk.modelfile.contract import SMALLEST_HALVED_CONSTANT
from cc_sdk.modelfile.record import RECORD_KEY

_LOG_FATAL_ONLY = 4


class Session:
    """A graph ready to run, from any thread."""

    def __init__(self, content: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _LOG_FATAL_ONLY
        # Without this, int8 sums saturate on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=0)
        (image,) = self._session.get_inputs()
        self.input_shape = tuple(image.shape)
        self.names = [tensor.name for tensor in (image, *self._session.get_outputs())]

    def run(self, image: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {self.names[0]: image})


def read_record(content: bytes) -> bytes:
    """The JSON record. Raises KeyError if the file has none."""
    return {entry.key: entry.value for entry in onnx.load_from_string(content).metadata_props}[RECORD_KEY].encode()


def bake(content: bytes, constants: dict[str, bytes], record: str) -> bytes:
    """Overwrite the named constants, and replace the record."""
    model = onnx.load_from_string(content)
    initializers = {tensor.name: tensor for tensor in model.graph.initializer}
    for name, values in constants.items():
        initializers[name].raw_data = values
    helper.set_model_props(model, {RECORD_KEY: record})
    return model.SerializeToString()


def to_float16(content: bytes) -> bytes:
    """The same graph with its weights stored as float16."""
    model = onnx.load_from_string(content)
    for tensor in model.graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size >= SMALLEST_HALVED_CONSTANT:
            name, half_name = tensor.name, f"{tensor.name}/float16"
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), half_name))
            model.graph.node.insert(0, helper.make_node("Cast", [half_name], [name], to=onnx.TensorProto.FLOAT))
    return model.SerializeToString()
