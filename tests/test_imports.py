import subprocess
import sys


def test_importing_and_estimating_load_no_training_or_onnx_library():
    program = (
        "import sys, numpy, cc_sdk;"
        "cc_sdk.estimate_illuminant(numpy.random.default_rng(0).random((64, 64, 3)), camera='nikon_d810');"
        "print([name for name in ('keras', 'tensorflow', 'onnx', 'onnxruntime') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
