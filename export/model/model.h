/* The generated model.c. `m` is a workspace's scratch. `results` gets the illuminant, then any expected error. */
#ifndef CC_GENERATED_MODEL_H
#define CC_GENERATED_MODEL_H

#include <stdint.h>

/* So that no other bundle's model can stand in for this one, even from a shared library. */
#ifdef CC_OF_THIS_BUNDLE
#define cc_model_whole CC_OF_THIS_BUNDLE(cc_model_whole)
#define cc_model_light_map CC_OF_THIS_BUNDLE(cc_model_light_map)
#define cc_model_before_trunk CC_OF_THIS_BUNDLE(cc_model_before_trunk)
#define cc_model_after_trunk CC_OF_THIS_BUNDLE(cc_model_after_trunk)
#endif

/* The model's first and last matrix, column by column, and its answer for a black image. */
typedef struct {
    float to_network[9], from_network[9], daylight[3];
} cc_model_camera;

void cc_model_whole(const cc_model_camera *camera, const float *image, float *m, float *results);

/* Only for a model that has this output. */
void cc_model_light_map(const cc_model_camera *camera, const float *image, float *m, float *light_map);

/* Only in a bundle that has npu/trunk.tflite. */
void cc_model_before_trunk(const cc_model_camera *camera, const float *image, float *m, int8_t *trunk_input);
void cc_model_after_trunk(const cc_model_camera *camera, const float *image, float *m,
                          const int8_t *const trunk_outputs[], float *results);

#endif
