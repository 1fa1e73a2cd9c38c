"""What people add around a photograph after it is taken. It says nothing about the cast."""

import cv2
import numpy as np

_CAPTION = "Summer holidays at the lake, 14 July"


def with_overlay(rng: np.random.Generator, codes: np.ndarray) -> np.ndarray:
    """A square 8-bit picture with a border, bars on two sides, or a caption bar."""
    side, color = len(codes), _color(rng)
    width, kind = max(int(side * rng.uniform(0.02, 0.2)), 1), rng.random()
    if kind < 0.5:
        margins = [width, width * (2 if rng.random() < 0.2 else 1), width, width]
    else:
        margins = [width, width, 0, 0] if kind < 0.65 else [0, 2 * width, 0, 0]
    top, bottom, left, right = margins
    framed = cv2.copyMakeBorder(codes, top, bottom, left, right, cv2.BORDER_CONSTANT, value=color)
    if kind >= 0.65 or rng.random() < 0.25:
        corner = int(rng.integers(side // 3)), len(framed) - bottom // 4
        text = _CAPTION[int(rng.integers(len(_CAPTION) // 2)) :]
        cv2.putText(framed, text, corner, cv2.FONT_HERSHEY_SIMPLEX, bottom / 50, _color(rng), 1, cv2.LINE_AA)
    return np.ascontiguousarray(np.rot90(framed, int(rng.integers(4))))


def _color(rng: np.random.Generator) -> list[float]:
    grey = float(rng.choice([0, 255, rng.uniform(200, 255), rng.uniform(0, 255)]))
    tint = rng.normal(0, rng.choice([0, 0, 0, 12, 80]), 3)
    return np.clip(grey + tint, 0, 255).round().tolist()
