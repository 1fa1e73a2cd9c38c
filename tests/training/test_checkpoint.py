import json

import numpy as np
import pytest

from cc_sdk import CCError
from cc_sdk.training.checkpoint import Checkpoint


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"format_version": 2}, "Upgrade"),
        ({"format_version": "1"}, "damaged"),
        ({"format_version": 1, "arrays": [["weights", 1]]}, "damaged"),
    ],
)
def test_a_newer_or_foreign_checkpoint_is_named(tmp_path, header, cause):
    np.savez(tmp_path / "checkpoint.npz", header=json.dumps(header))
    with pytest.raises(CCError, match=cause):
        Checkpoint.load(tmp_path / "checkpoint.npz")
