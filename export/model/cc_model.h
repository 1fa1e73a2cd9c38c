/* From a frame to the light, with the bundle's model. cc_camera.h includes this file. */
#ifndef CC_CAMERA_H
#include "cc_camera.h"
#elif !defined CC_MODEL_H
#define CC_MODEL_H

#ifdef __cplusplus
extern "C" {
#endif

/* All the memory that an estimate needs. It needs no setting up, and any camera may use it. It is too large for most
 * stacks, and each thread needs its own. */
typedef struct {
    float tensor[CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3]; /* the model's input */
    float scratch[CC_SCRATCH_VALUES];
    uintptr_t tensor_camera[2]; /* whose frame the tensor holds: see cc_set_tensor_camera */
    uint32_t tensor_digest;     /* of the tensor that cc_fill_tensor made that note for, or 0 */
    bool is_default_camera;
} cc_workspace;

/* Start from {0}. A mosaic then gets the shading tables of the camera's tuning file, if there are any. */
typedef struct {
    cc_corrections corrections; /* a shading map here takes the place of those tables */
    bool no_shading_tables;     /* the data are corrected already */
    cc_sensor_mode sensor_mode; /* the crop and flips, for the tables */
    cc_controls controls;
    const cc_camera *camera; /* NULL for the bundle's default, CC_CAMERA */
} cc_options;

/* The calls below are inline, so that each file of a program gets the default camera of the header that it includes.
 * What they call is named after the bundle, so that it cannot come from one with another model or release. */
#define CC_JOINED(name, id) name##_##id
#define CC_NAMED(name, id) CC_JOINED(name, id)
#define CC_OF_THIS_BUNDLE(name) CC_NAMED(name, CC_BUNDLE_ID)
#define CC_CALL(name, ...) CC_OF_THIS_BUNDLE(name)(&CC_CAMERA, __VA_ARGS__)
#define CC_DECLARE(name, ...) cc_status CC_OF_THIS_BUNDLE(name)(const cc_camera *default_camera, __VA_ARGS__)
CC_DECLARE(cc_estimate, const cc_frame *, const cc_options *, cc_workspace *, float *, float *);
CC_DECLARE(cc_fill_tensor, const cc_frame *, const cc_options *, cc_workspace *);
CC_DECLARE(cc_estimate_from_tensor, const cc_controls *, cc_workspace *, float *, float *);
CC_DECLARE(cc_track, cc_tracker *, const cc_frame *, const cc_options *, cc_workspace *, double, float *);
CC_DECLARE(cc_estimate_light_map, const cc_frame *, cc_workspace *, float *);
CC_DECLARE(cc_light_map_from_tensor, cc_workspace *, float *);
CC_DECLARE(cc_before_trunk, cc_workspace *, int8_t *);
CC_DECLARE(cc_after_trunk, const cc_controls *, cc_workspace *, const int8_t *const *, float *, float *);

/* The light's colour, of unit length, and the model's forecast of its error, or 0 if it makes none. With no signal
 * the status is above 0, and they are the camera's daylight white and a large error.
 * Here and below, `options`, `controls` and `expected_error_deg` may be NULL. */
static inline cc_status cc_estimate_illuminant_with(const cc_frame *frame, const cc_options *options,
                                                    cc_workspace *work, float illuminant[3], float *expected_error_deg)
{
    return CC_CALL(cc_estimate, frame, options, work, illuminant, expected_error_deg);
}

static inline cc_status cc_estimate_illuminant(const cc_frame *frame, cc_workspace *work, float illuminant[3],
                                               float *expected_error_deg)
{
    return CC_CALL(cc_estimate, frame, NULL, work, illuminant, expected_error_deg);
}

/* One frame of a video to the tracked light, within the controls. `interval_s` is the time since the frame before.
 * The model runs only if the view has changed, or after a second. With no signal the status is above 0, and the light
 * is the last one, or daylight before the first. When the options name another camera, the light is carried over. */
static inline cc_status cc_track(cc_tracker *tracker, const cc_frame *frame, const cc_options *options,
                                 cc_workspace *work, double interval_s, float illuminant[3])
{
    return CC_CALL(cc_track, tracker, frame, options, work, interval_s, illuminant);
}

/* An estimate's two halves. The first fills work->tensor, after which the frame may go back to the camera.
 * A call that fills the tensor notes its cc_camera in the workspace, and the calls that read the tensor use that.
 * The camera must last until they have. */
static inline cc_status cc_fill_tensor(const cc_frame *frame, const cc_options *options, cc_workspace *work)
{
    return CC_CALL(cc_fill_tensor, frame, options, work);
}

static inline cc_status cc_estimate_from_tensor(const cc_controls *controls, cc_workspace *work, float illuminant[3],
                                                float *expected_error_deg)
{
    return CC_CALL(cc_estimate_from_tensor, controls, work, illuminant, expected_error_deg);
}

/* If you fill or change the tensor yourself, as with cc_statistics_thumbnail, this says whose it is. NULL is the
 * default camera, and a program that uses no other need not call it. After a frame from another camera, a tensor of
 * yours has no camera until you do. The second word tells a note from memory that was never set. */
#define CC_CHECK_WORD(address) ((address) * 0x9e3779b1u + 0x7f4a7c15u)
static inline void cc_set_tensor_camera(cc_workspace *work, const cc_camera *camera)
{
    work->tensor_camera[0] = (uintptr_t)camera;
    work->tensor_camera[1] = CC_CHECK_WORD((uintptr_t)camera);
    work->tensor_digest = 0;
}

#ifdef CC_MAP_HEIGHT
/* The light in each cell of the frame, CC_MAP_HEIGHT x CC_MAP_WIDTH x 3. With no signal, all are daylight.
 * The first call is for the default camera. For another, call cc_fill_tensor and then the second. */
static inline cc_status cc_estimate_light_map(const cc_frame *frame, cc_workspace *work, float *light_map)
{
    return CC_CALL(cc_estimate_light_map, frame, work, light_map);
}

static inline cc_status cc_light_map_from_tensor(cc_workspace *work, float *light_map)
{
    return CC_CALL(cc_light_map_from_tensor, work, light_map);
}
#endif

#if CC_TRUNK_OUTPUTS
/* The second half, around npu/trunk.tflite. The first call writes that model's input, CC_TRUNK_INPUT_BYTES. The second
 * reads its outputs, in the model's order, and the workspace as the first call left it. */
static inline cc_status cc_before_trunk(cc_workspace *work, int8_t *trunk_input)
{
    return CC_CALL(cc_before_trunk, work, trunk_input);
}

static inline cc_status cc_after_trunk(const cc_controls *controls, cc_workspace *work,
                                       const int8_t *const trunk_outputs[CC_TRUNK_OUTPUTS], float illuminant[3],
                                       float *expected_error_deg)
{
    return CC_CALL(cc_after_trunk, controls, work, trunk_outputs, illuminant, expected_error_deg);
}
#endif

#ifdef __cplusplus
}
#endif
#endif
