/* cc_check_vectors: each stage against what the Python package gave. Run it in the bundle's folder.
 * Built with WITH_MODEL it also checks the interpreter of model.h, and takes the model's path. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cc_camera.h"
#include "cc_vectors.h"
#include "model.h"
#include "raw_file.h"

#define TENSOR_VALUES (CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3)

static cc_camera camera;

static bool agree(const float *found, const float *expected, int count, float tolerance)
{
    for (int index = 0; index < count; index++)
        if (!(fabsf(found[index] - expected[index]) <= tolerance))
            return false;
    return true;
}

static bool report(const cc_vector *vector, const char *stage, bool passed)
{
    printf("%-6s %-11s %s\n", passed ? "ok" : "FAILED", stage, vector->frame_path);
    return passed;
}

/* NULL unless the file has this size. */
static void *read_exactly(const char *path, size_t expected_bytes)
{
    size_t size_bytes;
    void *data = read_file(path, &size_bytes);
    if (size_bytes == expected_bytes)
        return data;
    free(data);
    return NULL;
}

static bool has_its_status(const cc_vector *vector, cc_status status)
{
    return vector->has_signal ? status == CC_OK : status > CC_OK;
}

#if CC_MODEL_IN_C || defined WITH_MODEL
static bool has_its_light(const cc_vector *vector, const float illuminant[3], float error_deg, float tolerance)
{
    return agree(illuminant, vector->illuminant, 3, tolerance) &&
           (!CC_MODEL_PREDICTS_ERROR ||
            agree(&error_deg, &vector->expected_error_deg, 1, 0.25f * vector->expected_error_deg));
}
#endif

static bool check_thumbnail(const cc_vector *vector, const cc_frame *frame, const float *expected)
{
    static float tensor[TENSOR_VALUES];
    cc_status status = cc_thumbnail(frame, tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    return has_its_status(vector, status) && agree(tensor, expected, TENSOR_VALUES, 1e-4f);
}

static bool check_color(const cc_vector *vector)
{
    float gains[3], kelvin = 0, duv;
    cc_temperature(&camera, vector->illuminant, &kelvin, &duv);
    return cc_gains(vector->illuminant, gains) == CC_OK && agree(gains, vector->gains, 3, 1e-4f) &&
           agree(&kelvin, &vector->cct_kelvin, 1, 0.01f * vector->cct_kelvin);
}

#if CC_MODEL_IN_C
static cc_workspace work;

static bool check_estimate(const cc_vector *vector, const cc_frame *frame)
{
    const cc_options options = {.no_shading_tables = true, .camera = &camera};
    float illuminant[3], error_deg;
    return has_its_status(vector, cc_estimate_illuminant_with(frame, &options, &work, illuminant, &error_deg)) &&
           has_its_light(vector, illuminant, error_deg, CC_VECTOR_TOLERANCE);
}
#endif

#if CC_TRUNK_OUTPUTS
/* What comes before and after the trunk, whose own results are in files. */
static bool check_around_trunk(const cc_vector *vector, const float *tensor)
{
    static int8_t input[CC_TRUNK_INPUT_BYTES];
    int8_t *expected = read_exactly("vectors/trunk_input.i8", sizeof input), *owned[CC_TRUNK_OUTPUTS];
    const int8_t *outputs[CC_TRUNK_OUTPUTS];
    for (int output = 0; output < CC_TRUNK_OUTPUTS; output++) {
        char path[48];
        sprintf(path, "vectors/trunk_output_%d.i8", output);
        outputs[output] = owned[output] = read_exactly(path, CC_TRUNK_OUTPUT_BYTES[output]);
    }
    memcpy(work.tensor, tensor, sizeof work.tensor);
    cc_set_tensor_camera(&work, &camera);
    bool passed = expected && cc_before_trunk(&work, input) == CC_OK;
    for (size_t index = 0; passed && index < sizeof input; index++)
        passed = abs(input[index] - expected[index]) <= 1;
    float illuminant[3], error_deg;
    passed = passed && cc_after_trunk(NULL, &work, outputs, illuminant, &error_deg) == CC_OK &&
             has_its_light(vector, illuminant, error_deg, CC_TRUNK_TOLERANCE);
    for (int output = 0; output < CC_TRUNK_OUTPUTS; output++)
        free(owned[output]);
    free(expected);
    return passed;
}
#endif

static bool check(const cc_vector *vector, model *network)
{
    cc_frame frame = vector->frame;
    float *tensor = read_exactly(vector->tensor_path, TENSOR_VALUES * sizeof *tensor);
    void *data = read_file(vector->frame_path, &frame.size_bytes);
    frame.data = data;
    bool passed = report(vector, "thumbnail", tensor && check_thumbnail(vector, &frame, tensor));
#if CC_MODEL_IN_C
    passed &= report(vector, "estimate", check_estimate(vector, &frame));
#endif
#if CC_TRUNK_OUTPUTS
    if (vector == CC_VECTORS)
        passed &= report(vector, "around NPU", tensor && check_around_trunk(vector, tensor));
#endif
#ifdef WITH_MODEL
    float illuminant[3], error_deg;
    passed &= report(vector, "model",
                     tensor && model_run(network, tensor, illuminant, &error_deg) &&
                         has_its_light(vector, illuminant, error_deg, CC_VECTOR_TOLERANCE));
#else
    (void)network;
#endif
    free(data);
    free(tensor);
    return report(vector, "gains, CCT", check_color(vector)) && passed;
}

int main(int argc, char **argv)
{
    model *network = NULL;
#ifdef WITH_MODEL
    if (!(network = model_open(argc > 1 ? argv[1] : "model.onnx")))
        return EXIT_FAILURE;
#else
    if (argc > 1) {
        fprintf(stderr, "Error: This build has no interpreter to run %s.\n", argv[1]);
        return EXIT_FAILURE;
    }
    if (!CC_MODEL_IN_C)
        printf("The model is not checked: this build has no interpreter.\n");
#endif
#ifdef CC_VECTOR_MATRICES
    bool passed = report(CC_VECTORS, "camera", cc_camera_from_matrices(&camera, CC_VECTOR_MATRICES) == CC_OK);
#else
    bool passed = true;
    camera = CC_CAMERA;
#endif
    for (size_t index = 0; index < sizeof CC_VECTORS / sizeof *CC_VECTORS; index++)
        passed &= check(&CC_VECTORS[index], network);
#ifdef WITH_MODEL
    model_close(network);
#endif
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
