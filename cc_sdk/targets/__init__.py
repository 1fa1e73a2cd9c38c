"""What goes to a device: the C bundle with its generated model, the NPU's trunk, and libcamera's model."""
