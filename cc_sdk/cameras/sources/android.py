"""Finds the cameras in the text of `adb shell dumpsys media.camera`, and in JSON such as the camera ITS tools write."""

import re
from typing import Any

from cc_sdk.cameras.sources.stated_matrices import describes_a_sensor

Cameras = dict[str, dict[str, Any]]

# The headings of AOSP's CameraProviderManager.cpp, then that of CameraService.cpp before Android 8.
_HEADING = re.compile(
    r"Camera HAL device \S*/([^\s/]+) \(\S+\) static information|Physical camera (\S+) characteristics"
    r"|Camera (\S+) (?:static )?information"
)
# camera_metadata.c writes "name (tag): type[count]", then the values in brackets on the lines below.
_ENTRY = re.compile(r"(android\.sensor\.[\w.]+) \(\w+\): \w+\[\d+\]((?:\s*\[[^\]\n]*\])+)")
# How the output starts, also where the service lists no camera or will not answer.
_DUMPSYS = re.compile(
    r"Number of camera devices|Camera module HAL API|media\.camera|can't dump Camera|Service global info"
)
_MAX_DEPTH = 4


def cameras_in_dumpsys(text: str) -> Cameras:
    """Each camera's `android.sensor` entries, by its id. Cameras on the legacy interface have none."""
    headings = list(_HEADING.finditer(text))
    ids = ["0", *(heading[heading.lastindex or 0] for heading in headings)]
    starts = [0, *(heading.end() for heading in headings), len(text)]
    cameras: Cameras = {camera_id: {} for camera_id in ids[1:]}
    for camera_id, start, end in zip(ids, starts, starts[1:], strict=False):
        for name, values in _ENTRY.findall(text, start, end):
            cameras.setdefault(camera_id, {}).setdefault(name, values)
    return cameras or ({"": {}} if _DUMPSYS.search(text) else {})


def cameras_in_json(value: Any, keys: tuple[str, ...] = ()) -> Cameras:
    """The objects that describe a sensor, by the keys or list positions that lead to them."""
    if isinstance(value, dict) and describes_a_sensor(value):
        return {"/".join(keys): value}
    if not isinstance(value, dict | list) or len(keys) == _MAX_DEPTH:
        return {}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: found for key, child in children for name, found in cameras_in_json(child, (*keys, str(key))).items()}
