"""Training the weights for libcamera, on zone-sized scenes and the frames that Raspberry Pi labelled."""
