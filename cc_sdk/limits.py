"""The size limit, checked on a file's header before its pixels are decoded."""

from cc_sdk.errors import CCError

MAX_PIXELS = 250_000_000


def refuse_too_large(height: int, width: int, channels: int = 1, pages: int = 1) -> None:
    """Raise if an image of this shape is not to be decoded."""
    if height * width > MAX_PIXELS:
        raise CCError(f"An image may have up to {MAX_PIXELS // 10**6} megapixels. Received: {width} x {height}.")
    if height * width * pages > MAX_PIXELS:
        raise CCError(
            f"A file's pages or frames may have up to {MAX_PIXELS // 10**6} megapixels together. "
            f"Received: {pages} of {height * width / 1e6:.2f} megapixels."
        )
    if channels > 4:
        raise CCError(f"An image has at most 4 channels, stored last. Received: shape={height, width, channels}.")
