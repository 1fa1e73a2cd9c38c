"""Light transfer (Fourure et al., 2016): a scene as it would look under another training scene's light."""

import numpy as np


def draw_lights(
    rng: np.random.Generator, lights: np.ndarray, indices: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Labels for the scenes at `indices`, `share` of them redrawn from `lights`, and their (B, 1, 1, 3) gains."""
    donors = np.where(rng.random(len(indices)) < share, rng.integers(len(lights), size=len(indices)), indices)
    return lights[donors], (lights[donors] / lights[indices])[:, None, None]
