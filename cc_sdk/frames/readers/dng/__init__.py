"""The DNG reader."""
