"""Training losses."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

# Keeps the root's slope finite where an estimate equals its label; about 0.2 degrees.
_SQUARED_DISTANCE_FLOOR = 1e-5
_EXPECTED_ERROR_WEIGHT = 0.005
_DEGREES_PER_RADIAN = 57.29578


def unit_distance(labels: Any, estimates: Any) -> Any:
    """Euclidean distance between unit vectors, per sample: the angle in radians, without arccos's infinite slope."""
    return ops.sqrt(ops.sum(ops.square(estimates - labels), axis=-1) + _SQUARED_DISTANCE_FLOOR)


class Objective(keras.Model):
    """Trains a model's illuminant and, if it has one, its expected error. Sample weights leave the latter alone.

    `to_loss_space` takes lights to the colours in which the illuminant's loss is measured.
    """

    def __init__(
        self, model: keras.Model, agreement: float, to_loss_space: Callable[[Any], Any] = lambda lights: lights
    ) -> None:
        super().__init__()
        self.model, self.agreement, self.to_loss_space = model, agreement, to_loss_space

    def call(self, inputs: Any, training: bool = False) -> Any:
        return self.model(inputs, training=training)

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        if not isinstance(y_pred, dict):
            return ops.mean(unit_distance(y, y_pred))
        if "illuminant" not in y_pred:
            # An ensemble's members, by name.
            return sum(self.compute_loss(x, y, each, sample_weight) for each in y_pred.values()) / len(y_pred)
        count, estimates = ops.shape(y)[0], y_pred["illuminant"]
        error_deg = ops.stop_gradient(unit_distance(y, estimates[:count])) * _DEGREES_PER_RADIAN
        expected = y_pred["expected_error_deg"][:count, 0]
        # The negative log likelihood of an exponential distribution, which is least at the mean error.
        surprise = error_deg / expected + ops.log(expected)
        estimates = self.to_loss_space(estimates)
        distance = unit_distance(self.to_loss_space(y), estimates[:count])
        if sample_weight is not None:
            distance = distance * sample_weight
        loss = ops.mean(distance + _EXPECTED_ERROR_WEIGHT * surprise)
        if self.agreement:
            twins = estimates[count:]
            loss += self.agreement * ops.mean(unit_distance(estimates[: ops.shape(twins)[0]], twins))
        return loss
