"""One reader for each kind of calibration."""
