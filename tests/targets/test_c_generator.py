"""Generated C against LiteRT, on graphs that no network of ours has."""

import subprocess

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from cc_sdk.targets.c_model import generate_model
from cc_sdk.targets.c_text import c_floats
from cc_sdk.targets.lowering import UnsupportedOperatorError
from tests.targets.graphs import Graph, random_graph
from tests.targets.library import SOURCES
from tests.targets.tools import SANITIZERS, STRICT_C99, run, tool

# The scratch has its exact size, and starts as NaN.
MAIN = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
%s
typedef void model(const cc_model_camera *, const float *, float *, float *);
static const struct { model *run; size_t inputs, scratch, outputs; } models[] = {%s};
int main(void)
{
    for (size_t index = 0; index < sizeof models / sizeof *models; index++) {
        size_t inputs = 4 * models[index].inputs, scratch = 4 * models[index].scratch;
        float *image = malloc(inputs), *m = memset(malloc(scratch), 0xFF, scratch);
        float *results = malloc(4 * models[index].outputs);
        if (fread(image, inputs, 1, stdin))
            models[index].run(NULL, image, m, results);
        fwrite(results, 4, models[index].outputs, stdout);
        free(image), free(m), free(results);
    }
}
"""


def in_litert(content, image):
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, image[None])
    interpreter.invoke()
    return np.concatenate([interpreter.get_tensor(each["index"]).ravel() for each in interpreter.get_output_details()])


def in_c(cases, folder, compiler="gcc"):
    """For each (graph, image, number of outputs)."""
    sources, rows = [], []
    for number, (content, image, count) in enumerate(cases):
        model = generate_model(content)
        names = ["cc_model_whole", *(f"c{index}" for index in range(model.source.count("static const float")))]
        sources += [*(f"#define {name} model{number}_{name}" for name in names), model.source]
        sources += [f"#undef {name}" for name in names]
        rows.append(f"{{model{number}_cc_model_whole, {image.size}, {model.scratch_values}, {count}}}")
    (folder / "main.c").write_text(MAIN % ("\n".join(sources), ", ".join(rows)))
    (folder / "cc_camera.h").touch()
    flags = [*STRICT_C99, f"-I{SOURCES}/model", *(SANITIZERS if compiler == "gcc" else [])]
    run(
        tool(compiler), *flags, "-O2" if compiler == "clang" else "-O0", "-c", SOURCES / "model/operators.c", cwd=folder
    )
    run(compiler, *flags, "main.c", "operators.o", "-lm", cwd=folder)
    images = b"".join(image.tobytes() for _, image, _ in cases)
    results = np.frombuffer(
        subprocess.run(folder / "a.out", input=images, stdout=subprocess.PIPE, check=True).stdout, "f4"
    )
    return np.split(results, np.cumsum([count for *_, count in cases])[:-1])


@pytest.mark.parametrize(("compiler", "seeds"), [("gcc", range(30)), ("clang", range(30, 45))])
def test_random_graphs(tmp_path, compiler, seeds):
    cases, expected = [], []
    for seed in seeds:
        content, size = random_graph(seed)
        image = np.random.default_rng(seed).normal(0, 1, (*size, 3)).astype("f4")
        expected.append(in_litert(content, image))
        cases.append((content, image, len(expected[-1])))
    for seed, found, wanted in zip(seeds, in_c(cases, tmp_path, compiler), expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-4, equal_nan=False, err_msg=f"seed {seed}")


def test_constants_keep_their_digits_whatever_numpy_is_set_to_print():
    with np.printoptions(legacy="1.13"):
        assert c_floats([8 / 3, 1]) == "{2.6666667f, 1.0f}"


def test_the_logarithm_is_exact_to_a_floats_last_digits_and_at_its_edges(tmp_path):
    graph = Graph(0, (12, 400))
    content = graph.pack([graph.add("LOG", [0])])
    image = np.concatenate([np.geomspace(2e-38, 3e38, 7200), np.linspace(0.5, 2, 7200)]).astype("f4").reshape(12, -1, 3)
    image[:5, 7, 1] = 0, -1, np.inf, np.nan, 1e-42
    with np.errstate(all="ignore"):
        expected = np.log(image.astype(float)).ravel()
    np.testing.assert_allclose(in_c([(content, image, image.size)], tmp_path)[0], expected, rtol=3e-7, atol=1e-7)


def test_a_chain_of_local_operators_keeps_only_a_few_rows():
    graph, tensor = Graph(0, (200, 16)), 0
    for _ in range(4):
        tensor = graph.add("MAX_POOL_2D", [tensor], None, "Pool2D", strideH=1, strideW=1, filterHeight=3, filterWidth=3)
    mean = graph.add("MEAN", [tensor, graph.constant([1, 2])], (1, 1, 3), "Reducer", keepDims=True)
    assert generate_model(graph.pack([mean])).scratch_values < 20 * 16 * 3


def test_what_the_generator_lacks_is_named():
    graph = Graph(0, (8, 8))
    with pytest.raises(UnsupportedOperatorError, match=r"^COS, SIN$"):
        generate_model(graph.pack([graph.add("SIN", [graph.add("COS", [0])])]))
    graph = Graph(0, (8, 8))
    inputs = [0, graph.weights(3, 3, 3, 3), graph.weights(3)]
    with pytest.raises(UnsupportedOperatorError, match="CONV_2D with dilation"):
        generate_model(
            graph.pack([graph.add("CONV_2D", inputs, None, "Conv2D", strideH=1, strideW=1, dilationHFactor=2)])
        )
