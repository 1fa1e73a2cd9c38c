"""Simulated lights, sensors and cameras, which make new training scenes from the labelled ones."""
