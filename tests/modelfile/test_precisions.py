import numpy as np
import pytest
from ai_edge_litert.schema_py_generated import TensorType

from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.modelfile import export_model, load_model, tflite_graph, zoo_names
from cc_sdk.modelfile.check import mixed_probe_images
from tests.modelfile.half_precision import HalfPrecisionModel
from tests.modelfile.thumbnails import (
    CHROMANETS,
    FAR_CAMERA,
    camera_for,
    estimates,
    real_thumbnails,
    simulated_thumbnails,
)

# From LiteRT's tflite/delegates/gpu/common/model_builder.cc at commit 12390952.
GPU_OPERATORS = """
    ABS ADD AVERAGE_POOL_2D BATCH_MATMUL CAST CONCATENATION CONV_2D COS DEPTHWISE_CONV_2D DIV EQUAL EXP FLOOR
    FULLY_CONNECTED GATHER GELU GREATER GREATER_EQUAL HARD_SWISH LEAKY_RELU LESS LESS_EQUAL LOG LOGISTIC MAX_POOL_2D
    MAXIMUM MEAN MINIMUM MUL NEG NOT_EQUAL ONE_HOT PACK PAD POW PRELU REDUCE_MAX REDUCE_MIN RELU RELU6 RESHAPE
    RESIZE_BILINEAR RSQRT SELECT SIN SLICE SOFTMAX SPLIT SQRT SQUARE STRIDED_SLICE SUB SUM TANH TILE TRANSPOSE
    TRANSPOSE_CONV
"""
MEAN_DRIFT_DEG = {"float16": 0.05, "int8": 0.2}


def float_weight_bytes(name):
    model = tflite_graph.unpack(load_model(name, camera_for(name)).content)
    buffers = {tensor.buffer for tensor in model.subgraphs[0].tensors if tensor.type == TensorType.FLOAT32}
    return sum(len(data) for index in buffers if (data := model.buffers[index].data) is not None)


@pytest.mark.parametrize("file_format", ["tflite", "onnx"])
@pytest.mark.parametrize("name", CHROMANETS)
class TestSmallPrecisions:
    def test_sizes(self, name, file_format, tmp_path):
        full, half, int8 = (
            export_model(name, tmp_path / f"awb.{file_format}", camera_for(name), precision)
            for precision in ("float32", "Float16", "INT8")
        )
        assert len(full.content) <= (2_000_000 if name == "chromanet_srgb" else 1_000_000)
        # The weights take half the space. The operators that widen them may cost a tenth of what that saves.
        assert len(full.content) - len(half.content) > 0.9 * float_weight_bytes(name) / 2
        assert len(int8.content) <= min(700_000 if name == "chromanet_srgb" else 300_000, len(half.content))
        assert [model.record.precision for model in (half, int8)] == ["float16", "int8"]

    def test_drift_on_real_scenes(self, name, file_format, tmp_path, real_data):
        full = load_model(name, camera_for(name))
        thumbnails = real_thumbnails(full, real_data, 100)
        for precision, limit in MEAN_DRIFT_DEG.items():
            small = export_model(name, tmp_path / f"awb.{file_format}", full.camera, precision)
            assert 0 < angle_deg(estimates(small, thumbnails), estimates(full, thumbnails)).mean() <= limit


@pytest.mark.parametrize("name", sorted(set(zoo_names()) - set(CHROMANETS)))
def test_other_networks_offer_float16_and_refuse_int8_by_name(name, tmp_path):
    with pytest.raises(CCError, match=f"{name} has no int8"):
        export_model(name, tmp_path / "awb.tflite", FAR_CAMERA, "int8")
    assert not list(tmp_path.iterdir())
    assert export_model(name, tmp_path / "awb.tflite", FAR_CAMERA, "float16").record.precision == "float16"


def test_an_unknown_precision_is_refused(tmp_path):
    with pytest.raises(CCError, match="precision='int4'"):
        export_model("chromanet", tmp_path / "awb.tflite", FAR_CAMERA, "int4")


@pytest.mark.parametrize("name", [*CHROMANETS, "chromanet_large", "chromanet_map"])
class TestPhoneGpu:
    def test_operators_and_ranks(self, name):
        model = tflite_graph.unpack(load_model(name, camera_for(name)).content)
        (graph,) = model.subgraphs
        assert {tflite_graph.operator_name(model, op) for op in graph.operators} <= set(GPU_OPERATORS.split())
        # The delegate refuses a fifth axis, and takes the first axis of any result for the batch.
        shapes = [graph.tensors[index].shape for operator in graph.operators for index in operator.outputs]
        assert all(len(shape) <= 4 and shape[0] == 1 for shape in shapes)

    def test_no_logarithm_meets_the_zeros_that_pad_channels_to_fours(self, name):
        """Its infinity would become NaN in the next convolution. Only a scalar addend or floor reaches the padding."""
        model = tflite_graph.unpack(load_model(name, camera_for(name)).content)
        (graph,) = model.subgraphs
        sources = {operator.outputs[0]: operator for operator in graph.operators}

        def is_lifted(index):
            operator = sources[index]
            kind = tflite_graph.operator_name(model, operator)
            if kind in ("MAX_POOL_2D", "RESHAPE"):
                return is_lifted(operator.inputs[0])
            return kind in ("ADD", "MAXIMUM") and np.prod(graph.tensors[operator.inputs[1]].shape) == 1

        logs = [op.inputs[0] for op in graph.operators if tflite_graph.operator_name(model, op) == "LOG"]
        assert logs
        assert all(is_lifted(index) for index in logs if graph.tensors[index].shape[-1] % 4)

    def test_half_precision_on_black_white_and_very_dark_frames(self, name):
        model = load_model(name, camera_for(name))
        scene = simulated_thumbnails(model, 1)[0]
        one_lamp = scene * 0
        one_lamp[20, 20] = model.daylight_white
        # A photograph is never darker than its first code above black.
        darkest = 1 / 255 / 12.92 if model.record.space == "srgb" else 1e-4
        frames = [scene * 0, np.ones_like(scene), scene, scene * 1e-3, scene * darkest, one_lamp]
        assert half_precision_drift(model, frames).max() <= 0.3

    def test_half_precision_on_real_scenes(self, name, real_data):
        model = load_model(name, camera_for(name))
        assert half_precision_drift(model, real_thumbnails(model, real_data, 12)).max() <= 0.3


def test_the_half_precision_run_notices_an_overflow():
    model = load_model("chromanet", FAR_CAMERA)
    with pytest.raises(FloatingPointError):
        HalfPrecisionModel(model.content).run(np.full((*model.input_size, 3), 65535, np.float32))


def half_precision_drift(model, frames):
    return angle_deg(estimates(HalfPrecisionModel(model.content), frames), estimates(model, frames))


def test_the_light_map_in_half_precision():
    model = load_model("chromanet_map", FAR_CAMERA)
    frames = mixed_probe_images(*model.input_size).astype(np.float32)
    frames[1, :20, :9] = 0
    for frame in (*frames, frames[0] * 1e-3):
        lights = model.run_map(frame)[1]
        assert angle_deg(lights[0, 20], lights[-1, -1]) > 10
        assert angle_deg(HalfPrecisionModel(model.content).run(frame)[2], lights).max() <= 0.3
