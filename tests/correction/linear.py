"""What `balance --linear` writes, as one array."""

from cc_sdk.correction.von_kries import frame_and_light
from cc_sdk.correction.writers import Form, choose_writer


def render_linear(img, estimate):
    frame, light = frame_and_light(img, estimate)
    return choose_writer(frame, light, Form.LINEAR).upright(frame.orientation)
