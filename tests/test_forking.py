import os
import subprocess
import sys

import pytest

# In a process of its own: pytest's may hold TensorFlow's threads, which no fork survives.
FORKS = """
import os, signal, threading
import numpy as np
import cc_sdk

scene = np.random.default_rng(0).random((64, 64, 3), np.float32) * np.float32([0.5, 1, 0.6])

def answer():
    estimate = cc_sdk.estimate_illuminant(scene, "canon_600d")
    return estimate.cct_kelvin, cc_sdk.apply_von_kries(scene, estimate).sum()

def keep_busy():
    while not done.is_set():
        answer()

expected, done = answer(), threading.Event()
threading.Thread(target=keep_busy).start()
try:
    for _ in range(40):
        if not (child := os.fork()):
            signal.alarm(20)
            os._exit(answer() != expected)
        assert os.waitpid(child, 0)[1] == 0
finally:
    done.set()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_children_forked_while_another_thread_estimates_give_the_same_answer():
    subprocess.run([sys.executable, "-c", FORKS], check=True, timeout=120)
