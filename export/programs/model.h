/* The interpreter. To use another runtime, write these three functions for it. They print why they fail. */
#ifndef MODEL_H
#define MODEL_H

#include <stdbool.h>

typedef struct model model;

/* NULL on failure. */
model *model_open(const char *path);
/* `tensor` is CC_MODEL_HEIGHT x CC_MODEL_WIDTH x 3. The expected error is 0 if the model does not predict it. */
bool model_run(model *self, float *tensor, float illuminant[3], float *expected_error_deg);
void model_close(model *self);

#endif
