import keras
import numpy as np
import pytest

from cc_sdk.training.rprop import Rprop


def moves(optimizer, gradients):
    weight, positions = keras.Variable([0.0]), [0.0]
    for gradient in gradients:
        optimizer.apply([keras.ops.array([float(gradient)])], [weight])
        positions.append(weight.numpy()[0])
    return np.diff(positions)


def test_steps_follow_signs_alone_and_rest_after_a_flip():
    assert moves(Rprop(0.1), [5, 1e-9, 300, -2, -2, -7]) == pytest.approx([-0.1, -0.12, -0.144, 0, 0.072, 0.0864], 1e-5)


def test_steps_stay_within_their_limits():
    optimizer = Rprop(0.1, min_step=0.08, max_step=0.11)
    assert moves(optimizer, [1, 1, 1, -1, -1]) == pytest.approx([-0.1, -0.11, -0.11, 0, 0.08], 1e-5)


def test_it_fits_a_model_and_survives_saving(tmp_path):
    inputs = np.random.default_rng(0).normal(size=(32, 2)) * [100, 0.01]
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, kernel_initializer="zeros")])
    model.compile(Rprop(increase=1.3), "mse")
    for _ in range(2):
        for _ in range(60):
            model.train_on_batch(inputs, inputs @ [0.03, -40])
        model.save(tmp_path / "model.keras")
        model = keras.saving.load_model(tmp_path / "model.keras")
    assert (model.optimizer.increase, model.optimizer.iterations.numpy()) == (1.3, 120)
    assert model.get_weights()[0].ravel() == pytest.approx([0.03, -40], 0.01)
