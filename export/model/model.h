/* The generated model.c. `m` is a workspace's scratch. `results` gets the illuminant, then any expected error. */
#ifndef CC_GENERATED_MODEL_H
#define CC_GENERATED_MODEL_H

#include <stdint.h>

void cc_model_whole(const float *image, float *m, float *results);

/* Only for a model that has this output. */
void cc_model_light_map(const float *image, float *m, float *light_map);

/* Only in a bundle that has npu/trunk.tflite. */
void cc_model_before_trunk(const float *image, float *m, int8_t *trunk_input);
void cc_model_after_trunk(const float *image, float *m, const int8_t *const trunk_outputs[], float *results);

#endif
