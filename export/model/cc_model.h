/* From a frame to the light, with the model that was generated for this camera. cc_camera.h includes this file. */
#ifndef CC_CAMERA_H
#include "cc_camera.h"
#elif !defined CC_MODEL_H
#define CC_MODEL_H

#ifdef __cplusplus
extern "C" {
#endif

/* All the memory that an estimate needs. It needs no setting up, and keeps nothing from one frame to the next. It is
 * too large for most stacks, and each thread needs its own. */
typedef struct {
    float tensor[CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3]; /* the model's input */
    float scratch[CC_SCRATCH_VALUES];
} cc_workspace;

/* Start from {0}. A mosaic then gets the shading tables of the camera's tuning file, if there are any. */
typedef struct {
    cc_corrections corrections; /* a shading map here takes the place of those tables */
    bool no_shading_tables;     /* the data are corrected already */
    cc_sensor_mode sensor_mode; /* the crop and flips, for the tables */
    cc_controls controls;
} cc_options;

/* The light's colour, of unit length, and the model's forecast of its error, or 0 if it makes none. With no signal
 * the status is above 0, and they are the camera's daylight white and a large error.
 * Here and below, `options`, `controls` and `expected_error_deg` may be NULL. */
cc_status cc_estimate_illuminant(const cc_frame *frame, cc_workspace *work, float illuminant[3],
                                 float *expected_error_deg);
cc_status cc_estimate_illuminant_with(const cc_frame *frame, const cc_options *options, cc_workspace *work,
                                      float illuminant[3], float *expected_error_deg);

/* Its two halves. The first fills work->tensor, after which the frame may go back to the camera.
 * cc_statistics_thumbnail can fill it too. */
cc_status cc_fill_tensor(const cc_frame *frame, const cc_options *options, cc_workspace *work);
cc_status cc_estimate_from_tensor(const cc_controls *controls, cc_workspace *work, float illuminant[3],
                                  float *expected_error_deg);

/* One frame of a video to the tracked light, within the controls. `interval_s` is the time since the frame before.
 * The model runs only if the view has changed, or after a second. With no signal the status is above 0, and the light
 * is the last one, or daylight before the first. */
cc_status cc_track(cc_tracker *tracker, const cc_frame *frame, const cc_options *options, cc_workspace *work,
                   double interval_s, float illuminant[3]);

#ifdef CC_MAP_HEIGHT
/* The light in each cell of the frame, CC_MAP_HEIGHT x CC_MAP_WIDTH x 3. With no signal, all are daylight. */
cc_status cc_estimate_light_map(const cc_frame *frame, cc_workspace *work, float *light_map);
cc_status cc_light_map_from_tensor(cc_workspace *work, float *light_map);
#endif

#if CC_TRUNK_OUTPUTS
/* The second half, around npu/trunk.tflite. The first call writes that model's input, CC_TRUNK_INPUT_BYTES. The second
 * reads its outputs, in the model's order, and the workspace as the first call left it. */
cc_status cc_before_trunk(cc_workspace *work, int8_t *trunk_input);
cc_status cc_after_trunk(const cc_controls *controls, cc_workspace *work,
                         const int8_t *const trunk_outputs[CC_TRUNK_OUTPUTS], float illuminant[3],
                         float *expected_error_deg);
#endif

#ifdef __cplusplus
}
#endif
#endif
