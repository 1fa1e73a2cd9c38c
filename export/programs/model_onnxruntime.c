/* model.h on ONNX Runtime's C API, on one thread. */
#include <onnxruntime_c_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "cc_camera.h"
#include "model.h"

struct model {
    const OrtApi *ort;
    OrtEnv *environment;
    OrtSessionOptions *options;
    OrtSession *session;
    OrtMemoryInfo *memory;
};

static bool succeeded(const OrtApi *ort, OrtStatus *status)
{
    if (!status)
        return true;
    fprintf(stderr, "Error: ONNX Runtime: %s\n", ort->GetErrorMessage(status));
    ort->ReleaseStatus(status);
    return false;
}

model *model_open(const char *path)
{
    const OrtApi *ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    model *self = ort ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return NULL;
    self->ort = ort;
    if (succeeded(ort, ort->CreateEnv(ORT_LOGGING_LEVEL_ERROR, "cc_sdk", &self->environment)) &&
        succeeded(ort, ort->CreateSessionOptions(&self->options)) &&
        succeeded(ort, ort->SetIntraOpNumThreads(self->options, 1)) &&
        /* Without this, int8 sums saturate on x86 processors that lack VNNI. */
        succeeded(ort, ort->AddSessionConfigEntry(self->options, "session.x64quantprecision", "1")) &&
        succeeded(ort, ort->CreateSession(self->environment, path, self->options, &self->session)) &&
        succeeded(ort, ort->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &self->memory)))
        return self;
    model_close(self);
    return NULL;
}

static bool wrap(const model *self, float *values, const int64_t *shape, size_t rank, OrtValue **tensor)
{
    size_t bytes = sizeof *values;
    for (size_t axis = 0; axis < rank; axis++)
        bytes *= (size_t)shape[axis];
    return succeeded(self->ort, self->ort->CreateTensorWithDataAsOrtValue(self->memory, values, bytes, shape, rank,
                                                                          ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, tensor));
}

bool model_run(model *self, float *tensor, float illuminant[3], float *expected_error_deg)
{
    static const char *const input_names[] = {"image"}, *const output_names[] = {"illuminant", "expected_error_deg"};
    static const int64_t image_shape[] = {1, CC_MODEL_HEIGHT, CC_MODEL_WIDTH, 3}, rgb_shape[] = {1, 3};
    static const int64_t error_shape[] = {1, 1};
    OrtValue *input = NULL, *outputs[2] = {NULL, NULL};
    *expected_error_deg = 0;
    bool done = wrap(self, tensor, image_shape, 4, &input) && wrap(self, illuminant, rgb_shape, 2, &outputs[0]) &&
                wrap(self, expected_error_deg, error_shape, 2, &outputs[1]) &&
                succeeded(self->ort, self->ort->Run(self->session, NULL, input_names, (const OrtValue *const *)&input,
                                                    1, output_names, 1 + CC_MODEL_PREDICTS_ERROR, outputs));
    self->ort->ReleaseValue(input);
    self->ort->ReleaseValue(outputs[0]);
    self->ort->ReleaseValue(outputs[1]);
    return done;
}

void model_close(model *self)
{
    self->ort->ReleaseMemoryInfo(self->memory);
    self->ort->ReleaseSession(self->session);
    self->ort->ReleaseSessionOptions(self->options);
    self->ort->ReleaseEnv(self->environment);
    free(self);
}
