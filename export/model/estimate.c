/* Around the generated model. It mirrors cc_sdk/estimation/estimator.py. */
#include <math.h>
#include <string.h>

#include "cc_camera.h"
#include "internal.h"
#include "model.h"

#define TENSOR_VALUES (CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3)

static cc_status check_call(const cc_controls *controls, const cc_workspace *work, const float *illuminant)
{
    return work && illuminant ? cc_check_controls(&CC_CAMERA, controls) : CC_ERROR_ARGUMENT;
}

/* A caller may have filled the tensor. The model's maxima would drop a NaN, and give a light all the same. */
static cc_status check_tensor(const cc_workspace *work)
{
    bool is_finite = true, is_lit = false;
    for (int index = 0; index < TENSOR_VALUES; index++) {
        is_finite &= isfinite(work->tensor[index]) != 0;
        is_lit |= work->tensor[index] > 0;
    }
    return !is_finite ? CC_ERROR_ARGUMENT : is_lit ? CC_OK : CC_NO_SIGNAL_BLACK;
}

/* `results` are the model's, if the status is CC_OK. */
static cc_status conclude(cc_status status, const float *results, const cc_controls *controls, float illuminant[3],
                          float *expected_error_deg)
{
    if (status < CC_OK)
        return status;
    if (status == CC_OK && !cc_plausible_light(results, illuminant))
        status = CC_NO_SIGNAL_MODEL;
    if (status != CC_OK)
        memcpy(illuminant, CC_DAYLIGHT_WHITE, sizeof CC_DAYLIGHT_WHITE);
    cc_to_unit_length(illuminant);
    cc_apply_controls(&CC_CAMERA, controls, illuminant);
    if (expected_error_deg)
        *expected_error_deg = status == CC_OK ? results[3] : NO_SIGNAL_ERROR_DEG;
    return status;
}

cc_status cc_fill_tensor(const cc_frame *frame, const cc_options *options, cc_workspace *work)
{
    cc_view view;
    cc_status status = work ? cc_view_frame(frame, options ? &options->corrections : NULL, &view) : CC_ERROR_ARGUMENT;
    if (status != CC_OK)
        return status;
    cc_grid grid = cc_thumbnail_grid(&view, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    cc_survey survey = cc_survey_grid(&grid);
    if (CC_SHADING_TABLES.count && view.period > 1 && !view.map.gains && !(options && options->no_shading_tables)) {
        cc_shading shading;
        status = cc_shading_for_survey(&CC_SHADING_TABLES, options ? &options->sensor_mode : NULL, &survey,
                                       work->scratch, CC_SCRATCH_VALUES, &shading);
        if (status != CC_OK || (status = cc_view_map(&shading, view.height, view.width, &view.map)) != CC_OK)
            return status;
    }
    return cc_grid_thumbnail(&grid, &survey, work->tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
}

cc_status cc_estimate_from_tensor(const cc_controls *controls, cc_workspace *work, float illuminant[3],
                                  float *expected_error_deg)
{
    float results[4] = {0, 0, 0, 0};
    cc_status status = check_call(controls, work, illuminant);
    if (status == CC_OK && (status = check_tensor(work)) == CC_OK)
        cc_model_whole(work->tensor, work->scratch, results);
    return conclude(status, results, controls, illuminant, expected_error_deg);
}

cc_status cc_estimate_illuminant_with(const cc_frame *frame, const cc_options *options, cc_workspace *work,
                                      float illuminant[3], float *expected_error_deg)
{
    const cc_controls *controls = options ? &options->controls : NULL;
    cc_status status = check_call(controls, work, illuminant);
    if (status == CC_OK && (status = cc_fill_tensor(frame, options, work)) == CC_OK)
        return cc_estimate_from_tensor(controls, work, illuminant, expected_error_deg);
    return conclude(status, NULL, controls, illuminant, expected_error_deg);
}

cc_status cc_estimate_illuminant(const cc_frame *frame, cc_workspace *work, float illuminant[3],
                                 float *expected_error_deg)
{
    return cc_estimate_illuminant_with(frame, NULL, work, illuminant, expected_error_deg);
}

cc_status cc_track(cc_tracker *tracker, const cc_frame *frame, const cc_options *options, cc_workspace *work,
                   double interval_s, float illuminant[3])
{
    const cc_controls *controls = options ? &options->controls : NULL;
    cc_status status = check_call(controls, work, illuminant);
    if (status == CC_OK)
        status = cc_tracker_look(tracker, frame, options ? &options->corrections : NULL, interval_s);
    if (status == CC_OK && cc_tracker_needs_estimate(tracker)) {
        float light[3], expected_error_deg = NO_SIGNAL_ERROR_DEG;
        if ((status = cc_fill_tensor(frame, options, work)) == CC_OK)
            status = cc_estimate_from_tensor(NULL, work, light, &expected_error_deg);
        if (status == CC_OK && cc_tracker_add_estimate(tracker, light, expected_error_deg) != CC_OK)
            status = CC_NO_SIGNAL_MODEL;
        if (status > CC_OK) {
            cc_tracker_hold(tracker);
            tracker->expected_error_deg = NO_SIGNAL_ERROR_DEG;
        }
    }
    if (status < CC_OK)
        return status;
    if (!cc_tracker_illuminant(tracker, illuminant))
        return conclude(status, NULL, controls, illuminant, NULL);
    cc_apply_controls(&CC_CAMERA, controls, illuminant);
    return status;
}

#ifdef CC_MAP_HEIGHT
static cc_status fill_light_map(cc_status status, cc_workspace *work, float *light_map)
{
    if (status == CC_OK)
        cc_model_light_map(work->tensor, work->scratch, light_map);
    for (int cell = 0; status > CC_OK && cell < CC_MAP_HEIGHT * CC_MAP_WIDTH; cell++)
        memcpy(light_map + 3 * cell, CC_DAYLIGHT_WHITE, sizeof CC_DAYLIGHT_WHITE);
    return status;
}

cc_status cc_estimate_light_map(const cc_frame *frame, cc_workspace *work, float *light_map)
{
    return fill_light_map(light_map ? cc_fill_tensor(frame, NULL, work) : CC_ERROR_ARGUMENT, work, light_map);
}

cc_status cc_light_map_from_tensor(cc_workspace *work, float *light_map)
{
    return fill_light_map(work && light_map ? check_tensor(work) : CC_ERROR_ARGUMENT, work, light_map);
}
#endif

#if CC_TRUNK_OUTPUTS
cc_status cc_before_trunk(cc_workspace *work, int8_t *trunk_input)
{
    cc_status status = work && trunk_input ? check_tensor(work) : CC_ERROR_ARGUMENT;
    if (status >= CC_OK)
        cc_model_before_trunk(work->tensor, work->scratch, trunk_input);
    return status;
}

cc_status cc_after_trunk(const cc_controls *controls, cc_workspace *work,
                         const int8_t *const trunk_outputs[CC_TRUNK_OUTPUTS], float illuminant[3],
                         float *expected_error_deg)
{
    float results[4] = {0, 0, 0, 0};
    cc_status status = check_call(controls, work, illuminant);
    for (int output = 0; output < CC_TRUNK_OUTPUTS; output++)
        status = trunk_outputs && trunk_outputs[output] ? status : CC_ERROR_ARGUMENT;
    if (status == CC_OK && (status = check_tensor(work)) == CC_OK)
        cc_model_after_trunk(work->tensor, work->scratch, trunk_outputs, results);
    return conclude(status, results, controls, illuminant, expected_error_deg);
}
#endif
