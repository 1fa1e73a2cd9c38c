import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest
from click.testing import CliRunner
from keras import layers

from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.modelfile import ModelRecord, export_model, load_model, tflite_graph, zoo_names
from cc_sdk.networks.conversion import export_network, write_zoo_files
from cc_sdk.networks.saving import load_network, save_network
from tests.modelfile.thumbnails import FAR_CAMERA, camera_for, estimates, real_thumbnails, simulated_thumbnails

VERSION_1 = Path(__file__).parents[1] / "modelfile" / "version_1"


def assert_agrees_with_keras(model, network, thumbnails):
    """The camera's matrices are applied here, in NumPy."""
    matrix = model.camera.camera_to_reference if model.record.space == "reference" else np.eye(3)
    outputs = network(np.maximum(thumbnails @ matrix.T, 0).astype(np.float32), training=False)
    outputs = outputs if isinstance(outputs, dict) else {"illuminant": outputs}
    illuminants, errors = zip(*map(model.run, thumbnails), strict=True)
    assert angle_deg(illuminants, np.array(outputs["illuminant"]) @ np.linalg.inv(matrix).T).max() <= 0.01
    if "expected_error_deg" in outputs:
        assert errors == pytest.approx(np.array(outputs["expected_error_deg"])[:, 0], abs=0.01)
    else:
        assert set(errors) == {None}


@pytest.fixture(scope="module", params=zoo_names())
def zoo_entry(request, tmp_path_factory):
    name, folder = request.param, tmp_path_factory.mktemp("exported")
    files = [export_model(name, folder / f"awb.{suffix}", camera_for(name)) for suffix in ("tflite", "onnx")]
    return load_network(name)[0], files


def test_keras_tflite_and_onnx_agree(zoo_entry):
    network, files = zoo_entry
    for model in files:
        assert_agrees_with_keras(model, network, simulated_thumbnails(model))


def test_keras_tflite_and_onnx_agree_on_real_scenes(zoo_entry, real_data):
    network, files = zoo_entry
    for model in files:
        assert_agrees_with_keras(model, network, real_thumbnails(model, real_data, 16))


def small_network(shape=(16, 24, 3), outputs=3, dtype=None):
    """As a user might write it: neither of unit length nor free of exposure."""
    keras.utils.set_random_seed(0)
    return keras.Sequential(
        [
            keras.Input(shape),
            layers.Conv2D(8, 1, name="features", activation="relu"),
            layers.Conv2D(16, 3, activation="relu", name="trunk_1", dtype=dtype),
            layers.Conv2D(16, 3, activation="relu", name="trunk_2", dtype=dtype),
            layers.GlobalAveragePooling2D(),
            layers.Dense(16, "relu", name="trunk_3"),
            layers.Dense(outputs, "softplus"),
        ]
    )


@pytest.mark.parametrize("file_format", ["tflite", "onnx"])
def test_a_plain_keras_file_exports(file_format, tmp_path):
    network = small_network()
    network.save(tmp_path / "mine.keras")
    arguments = ["--model", tmp_path / "mine.keras", "--camera", FAR_CAMERA, "-o", tmp_path / f"awb.{file_format}"]
    assert "reference space" in CliRunner().invoke(main, ["export", *map(str, arguments)]).output
    model = load_model(tmp_path / f"awb.{file_format}")
    assert (model.record.model, model.input_size) == ("mine", (16, 24))
    assert_agrees_with_keras(model, network, simulated_thumbnails(model))
    assert str(tmp_path).encode() not in model.content


def test_a_network_trained_in_its_own_camera_is_not_converted_to_the_reference(tmp_path):
    network = small_network(shape=(None, None, 3))
    save_network(network, ModelRecord("mine", "native"), tmp_path / "mine.keras")
    model = export_network(tmp_path / "mine.keras", tmp_path / "awb.tflite", FAR_CAMERA)
    assert (model.record.space, model.input_size) == ("native", (64, 64))
    assert_agrees_with_keras(model, network, simulated_thumbnails(model))


def test_a_first_layer_that_scales_is_not_folded_into_the_ccm(tmp_path):
    network = keras.Sequential(
        [keras.Input((16, 24, 3)), layers.Rescaling(4.0), small_network(), layers.Rescaling(3.0)]
    )
    network.save(tmp_path / "mine.keras")
    model = export_network(tmp_path / "mine.keras", tmp_path / "awb.tflite", FAR_CAMERA)
    assert_agrees_with_keras(model, network, simulated_thumbnails(model))


def test_zoo_files_of_a_mixed_precision_network(tmp_path):
    save_network(small_network(dtype="mixed_bfloat16"), ModelRecord("tiny", "reference"), tmp_path / "tiny.keras")
    with pytest.raises(CCError, match="needs scenes"):
        write_zoo_files(tmp_path / "tiny.keras", tmp_path / "tiny")
    images = np.random.default_rng(0).random((20, 16, 24, 3)).astype(np.float16)
    names = [f"scene_{number}" for number in range(20)]
    np.savez(tmp_path / f"{FAR_CAMERA}.npz", images=images, illuminants=np.full((20, 3), 3**-0.5), names=names)
    folder = write_zoo_files(tmp_path / "tiny.keras", tmp_path / "tiny", tmp_path / f"{FAR_CAMERA}.npz")

    full = load_model(folder / "model.tflite")
    thumbnails = simulated_thumbnails(full)
    assert_agrees_with_keras(full, load_network(folder / "weights.keras")[0], thumbnails)
    for name in ("model_int8.tflite", "model_int8.onnx"):
        assert 0 < angle_deg(estimates(load_model(folder / name), thumbnails), estimates(full, thumbnails)).max() < 0.2
    int8 = tflite_graph.unpack((folder / "model_int8.tflite").read_bytes())
    operators = " ".join(tflite_graph.operator_name(int8, operator) for operator in int8.subgraphs[0].operators)
    assert " CONV_2D QUANTIZE CONV_2D CONV_2D DEQUANTIZE MEAN QUANTIZE FULLY_CONNECTED DEQUANTIZE " in operators


def with_layer(layer):
    return keras.Sequential([keras.Input((16, 24, 3)), layer, small_network()])


def log_network():
    image = keras.Input((8, 8, 3))
    return keras.Model(image, keras.ops.mean(keras.ops.log(image), axis=(1, 2)))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: small_network(shape=(16, 16, 1)), "input_shape="),
        (lambda: small_network(outputs=2), "output shapes"),
        (lambda: with_layer(layers.Lambda(lambda image: image * 2)), "safe mode"),
        (log_network, "finite colour"),
    ],
)
def test_an_unfit_network_is_refused(build, message, tmp_path):
    build().save(tmp_path / "mine.keras")
    with pytest.raises(CCError, match=message):
        export_network(tmp_path / "mine.keras", tmp_path / "awb.tflite", FAR_CAMERA)
    assert not (tmp_path / "awb.tflite").exists()


def test_own_networks_are_refused_int8_by_name(tmp_path):
    with pytest.raises(CCError, match=r"int8.*weights\.keras"):
        export_network(VERSION_1 / "weights.keras", tmp_path / "awb.tflite", FAR_CAMERA, "int8")


def test_a_version_1_network_still_loads():
    network, record = load_network(VERSION_1 / "weights.keras")
    assert record == ModelRecord("tiny", "reference", "none: random weights", "Apache-2.0")
    model = load_model(VERSION_1 / "model.tflite")
    assert_agrees_with_keras(model, network, simulated_thumbnails(model))


def test_files_that_are_not_our_networks_are_refused(tmp_path):
    small_network().save(tmp_path / "plain.keras")
    (tmp_path / "text.keras").write_text("not an archive")
    with zipfile.ZipFile(tmp_path / "hollow.keras", "w") as archive:
        archive.writestr("cc_sdk.json", ModelRecord("hollow", "any").to_json())
    messages = {"plain": "has no record", "text": "is a .keras file", "hollow": "cannot load", "gone": "No such file"}
    for name, message in messages.items():
        with pytest.raises(CCError, match=message):
            load_network(tmp_path / f"{name}.keras")
