"""Resilient backpropagation, which Keras lacks."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("cc_sdk")
class Rprop(keras.optimizers.Optimizer):
    """Rprop (Riedmiller and Braun, 1993) in the variant without backtracking, iRprop- (Igel and Hüsken, 2000).

    Each weight moves against its gradient's sign by its own step, which starts at `learning_rate`, grows by `increase`
    while the sign holds and shrinks by `decrease` when it flips. Noisy signs shrink every step, so use full or very
    large batches.
    """

    def __init__(
        self,
        learning_rate: float = 0.01,
        increase: float = 1.2,
        decrease: float = 0.5,
        min_step: float = 1e-6,
        max_step: float = 50.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.increase, self.decrease, self.min_step, self.max_step = increase, decrease, min_step, max_step

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._signs = self.add_optimizer_variables(variables, "sign")
        self._scales = self.add_optimizer_variables(variables, "step_over_learning_rate", "ones")

    def update_step(self, gradient: Any, variable: keras.Variable, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        rate, sign = ops.cast(learning_rate, variable.dtype), ops.sign(ops.cast(gradient, variable.dtype))
        agreement = sign * self._signs[index]
        factor = ops.where(agreement > 0, self.increase, ops.where(agreement < 0, self.decrease, 1.0))
        step = ops.clip(rate * self._scales[index] * factor, self.min_step, self.max_step)
        # After a flip the weight rests for one update, and its step is not shrunk again.
        sign = ops.where(agreement < 0, 0.0, sign)
        self.assign_sub(variable, sign * step)
        self.assign(self._signs[index], sign)
        self.assign(self._scales[index], step / rate)

    def get_config(self) -> dict[str, Any]:
        names = ("increase", "decrease", "min_step", "max_step")
        return super().get_config() | {name: getattr(self, name) for name in names}
