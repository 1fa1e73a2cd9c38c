"""Exported models (.tflite and .onnx) without TensorFlow: their record, baking in a camera, running them."""

from cc_sdk.modelfile.record import ModelRecord
from cc_sdk.modelfile.zoo import zoo_names

__all__ = ["ModelRecord", "zoo_names"]
