"""SFU Gray Ball (Ciurea and Funt, 2003): video frames as JPEG, a folder per clip, labelled in `file.lst`'s order."""

from pathlib import PureWindowsPath

import numpy as np

from cc_sdk.datasets.folder import Folder, read_lines, read_mat, reading
from cc_sdk.datasets.labels import LabelledImage, Target
from cc_sdk.errors import CCError

LIST = "file.lst"

_BALL = Target.box(225, 130, 335, 239, of=(360, 240))
# The labels were read off the non-linear frames, at no known level. A pure power law needs none.
_GAMMA = 2.2


def read_gray_ball(folder: Folder) -> list[LabelledImage]:
    """Each clip is a place and a fold. Frames that the list leaves out have no label."""
    with reading(list_file := folder.file(LIST)):
        frames = [PureWindowsPath(line).parts[-2:] for line in read_lines(list_file)]
        clips = sorted({clip for clip, _ in frames})
    labels_files = folder.matching("*.mat")
    if len(labels_files) != 1:
        raise CCError(f"Gray Ball has one .mat file of labels. Received: {len(labels_files)} in {folder.root}.")
    with reading(labels_files[0]):
        labels = np.reshape(read_mat(labels_files[0])["real_rgb"], (-1, 3))
    if len(labels) != len(frames):
        raise CCError(f"{LIST} names one frame per label. Received: frames={len(frames)}, labels={len(labels)}.")
    return [
        LabelledImage(
            folder.file(f"{clip}/{frame}"),
            f"{clip}/{frame}",
            (np.sign(label) * np.abs(label) ** _GAMMA).tolist(),
            "gray_ball",
            fold=clips.index(clip) + 1,
            place=clip,
            target=_BALL,
        )
        for (clip, frame), label in zip(frames, labels, strict=True)
    ]
