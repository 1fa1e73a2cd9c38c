"""The optimizer for a stage."""

import math
from typing import Any

import keras
from keras import ops

from cc_sdk.training.recipe import Stage
from cc_sdk.training.rprop import Rprop

_WARM_UP_STEPS = 100
_SMALLEST_MUON_SIDE = 16


class ConvolutionMuon(keras.optimizers.Muon):
    """Keras's Muon leaves convolution kernels to AdamW; this one treats them as (inputs, filters) matrices."""

    def _should_use_adamw(self, variable: keras.Variable) -> bool:
        return len(variable.shape) < 2 or min(math.prod(variable.shape[:-1]), variable.shape[-1]) < _SMALLEST_MUON_SIDE

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        return ops.reshape(super().zeropower_via_newtonschulz5(ops.reshape(x, (-1, x.shape[-1])), steps), x.shape)

    def lr_adjust(self, x: Any) -> Any:
        return ops.reshape(super().lr_adjust(ops.reshape(x, (-1, x.shape[-1]))), x.shape)


def make_optimizer(stage: Stage) -> keras.optimizers.Optimizer:
    if stage.optimizer == "rprop":
        return Rprop(stage.learning_rate, weight_decay=stage.weight_decay or None)
    warm_up = min(_WARM_UP_STEPS, stage.steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, stage.steps - warm_up, warmup_target=stage.learning_rate, warmup_steps=warm_up
    )
    if stage.optimizer == "muon":
        return ConvolutionMuon(schedule, weight_decay=stage.weight_decay, momentum=0.9, adam_beta_2=0.99)
    return keras.optimizers.AdamW(schedule, weight_decay=stage.weight_decay)
