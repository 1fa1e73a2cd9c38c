"""Estimating the colour of the light."""
