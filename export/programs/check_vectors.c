/* cc_check_vectors: each stage against what the Python package gave. Run it in the bundle's folder.
 * Built with WITH_MODEL it also checks the interpreter, and takes the model's path. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cc_camera.h"
#include "cc_vectors.h"
#include "model.h"
#include "raw_file.h"

#define TENSOR_VALUES (CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3)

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

static bool check_thumbnail(const cc_vector *vector, const float *expected)
{
    static float tensor[TENSOR_VALUES];
    cc_frame frame = vector->frame;
    void *data = read_file(vector->frame_path, &frame.size_bytes);
    frame.data = data;
    cc_status status = cc_thumbnail(&frame, tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    free(data);
    return (vector->has_signal ? status == CC_OK : status > CC_OK) && agree(tensor, expected, TENSOR_VALUES, 1e-4f);
}

static bool check_color(const cc_vector *vector)
{
    float gains[3], kelvin = 0, duv;
    cc_temperature(&CC_CAMERA, vector->illuminant, &kelvin, &duv);
    return cc_gains(vector->illuminant, gains) == CC_OK && agree(gains, vector->gains, 3, 1e-4f) &&
           agree(&kelvin, &vector->cct_kelvin, 1, 0.01f * vector->cct_kelvin);
}

static bool check(const cc_vector *vector, model *network)
{
    size_t size_bytes;
    float *tensor = read_file(vector->tensor_path, &size_bytes);
    bool has_tensor = size_bytes == TENSOR_VALUES * sizeof *tensor;
    bool passed = report(vector, "thumbnail", has_tensor && check_thumbnail(vector, tensor));
#ifdef WITH_MODEL
    float illuminant[3], error_deg;
    passed &= report(vector, "model",
                     has_tensor && model_run(network, tensor, illuminant, &error_deg) &&
                         agree(illuminant, vector->illuminant, 3, CC_VECTOR_TOLERANCE) &&
                         agree(&error_deg, &vector->expected_error_deg, 1, 0.25f * vector->expected_error_deg));
#else
    (void)network;
#endif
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
    (void)argc, (void)argv;
    printf("The model is not checked: this build has no runtime.\n");
#endif
    bool passed = true;
    for (size_t index = 0; index < sizeof CC_VECTORS / sizeof *CC_VECTORS; index++)
        passed &= check(&CC_VECTORS[index], network);
#ifdef WITH_MODEL
    model_close(network);
#endif
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
