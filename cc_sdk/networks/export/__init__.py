"""The steps from a Keras network to a .tflite or .onnx graph."""
