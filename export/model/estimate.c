/* Around the generated model. It mirrors cc_sdk/estimation/estimator.py. */
#include "cc_camera.h"
#include "colorimetry.h"
#include "model.h"

#define TENSOR_VALUES (CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3)

/* Two bundles that differ in more than their camera would share the rest of the library. They clash on this name. */
const char cc_all_bundles_in_a_program_need_the_same_model_and_release = 0;

static const cc_camera *camera_in(const cc_options *options, const cc_camera *default_camera)
{
    return options && options->camera ? options->camera : default_camera;
}

/* Never 0. Every seventh value reaches all rows, columns and channels. */
static uint32_t digest_of(const cc_workspace *work)
{
    uint32_t digest = 0, bits;
    for (int index = 0; index < TENSOR_VALUES; index += 7) {
        memcpy(&bits, work->tensor + index, sizeof bits);
        digest = 31 * digest + bits;
    }
    return digest ? digest : 1;
}

/* NULL if the caller has written over another camera's tensor, since the new one could be any camera's. */
static const cc_camera *tensor_camera(const cc_workspace *work, const cc_camera *default_camera)
{
    bool is_noted = work && work->tensor_camera[0] && work->tensor_camera[1] == CC_CHECK_WORD(work->tensor_camera[0]);
    if (is_noted && work->tensor_digest && work->tensor_digest != digest_of(work))
        return work->is_default_camera ? default_camera : NULL;
    return is_noted ? (const cc_camera *)work->tensor_camera[0] : default_camera;
}

static void daylight_of(const cc_camera *camera, float white[3])
{
    if (cc_has_matrices(camera))
        memcpy(white, camera->daylight_white, sizeof camera->daylight_white);
    else
        cc_white_through(cc_reference_at(D65_KELVIN), D65_KELVIN, white);
}

static cc_model_camera for_model(const cc_camera *camera)
{
    const cc_matrix identity = {{1, 0, 0, 0, 1, 0, 0, 0, 1}};
    const cc_matrix to = CC_MODEL_NEEDS_CAMERA ? cc_transposed(cc_matrix_of(camera->camera_to_reference)) : identity;
    cc_model_camera made;
    memcpy(made.to_network, to.at, sizeof to.at);
    memcpy(made.from_network, cc_inverse(to).at, sizeof to.at);
    daylight_of(camera, made.daylight);
    return made;
}

static cc_status check_call(const cc_camera *camera, const cc_controls *controls, const cc_workspace *work,
                            const void *result)
{
    if (!work || !result)
        return CC_ERROR_ARGUMENT;
    return CC_MODEL_NEEDS_CAMERA && !cc_has_matrices(camera) ? CC_ERROR_NO_CAMERA : cc_check_controls(camera, controls);
}

/* A caller may have filled the tensor. The model's maxima would drop a NaN, and give a light all the same. */
static cc_status check_tensor(const cc_workspace *work)
{
    int32_t is_finite = -1, is_lit = 0;
    for (int index = 0; index < TENSOR_VALUES; index++) {
        is_finite &= -(work->tensor[index] - work->tensor[index] == 0);
        is_lit |= -(work->tensor[index] > 0);
    }
    return !is_finite ? CC_ERROR_ARGUMENT : is_lit ? CC_OK : CC_NO_SIGNAL_BLACK;
}

/* `results` are the model's, if the status is CC_OK. */
static cc_status conclude(cc_status status, const float *results, const cc_camera *camera, const cc_controls *controls,
                          float illuminant[3], float *expected_error_deg)
{
    if (status < CC_OK)
        return status;
    if (status == CC_OK && !cc_plausible_light(results, illuminant))
        status = CC_NO_SIGNAL_MODEL;
    if (status != CC_OK)
        daylight_of(camera, illuminant);
    cc_to_unit_length(illuminant);
    cc_apply_controls(camera, controls, illuminant);
    if (expected_error_deg)
        *expected_error_deg = status == CC_OK ? results[3] : NO_SIGNAL_ERROR_DEG;
    return status;
}

/* The tables are by the golden module's colours. */
static cc_status shade_by_tables(const cc_camera *camera, const cc_options *options, const cc_grid *grid,
                                 cc_survey *survey, cc_workspace *work, cc_view *view)
{
    const double red = survey->sums[0], blue = survey->sums[2];
    cc_shading shading;
    survey->sums[0] /= camera->unit_ratios[0], survey->sums[2] /= camera->unit_ratios[2];
    cc_status status = cc_shading_for_survey(camera->shading_tables, options ? &options->sensor_mode : NULL, grid,
                                             survey, work->scratch, CC_SCRATCH_VALUES, &shading);
    survey->sums[0] = red, survey->sums[2] = blue;
    return status == CC_OK ? cc_view_map(&shading, view->height, view->width, &view->map) : status;
}

CC_DECLARE(cc_fill_tensor, const cc_frame *frame, const cc_options *options, cc_workspace *work)
{
    const cc_camera *camera = camera_in(options, default_camera);
    cc_view view;
    cc_status status = work ? cc_view_frame(frame, options ? &options->corrections : NULL, &view) : CC_ERROR_ARGUMENT;
    if (status != CC_OK)
        return status;
    cc_grid grid = cc_thumbnail_grid(&view, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    cc_survey survey;
    cc_take_survey(&grid, &survey);
    bool has_tables = camera->shading_tables && camera->shading_tables->count;
    if (has_tables && view.period > 1 && !view.map.gains && !(options && options->no_shading_tables))
        status = shade_by_tables(camera, options, &grid, &survey, work, &view);
    if (status == CC_OK)
        status = cc_grid_thumbnail(&grid, &survey, work->tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    if (status >= CC_OK) {
        cc_set_tensor_camera(work, camera);
        work->tensor_digest = digest_of(work), work->is_default_camera = !options || !options->camera;
    }
    return status;
}

CC_DECLARE(cc_estimate_from_tensor, const cc_controls *controls, cc_workspace *work, float *illuminant,
           float *expected_error_deg)
{
    const cc_camera *camera = tensor_camera(work, default_camera);
    float results[4] = {0, 0, 0, 0};
    cc_status status = check_call(camera, controls, work, illuminant);
    if (status == CC_OK && (status = check_tensor(work)) == CC_OK) {
        const cc_model_camera matrices = for_model(camera);
        cc_model_whole(&matrices, work->tensor, work->scratch, results);
    }
    return conclude(status, results, camera, controls, illuminant, expected_error_deg);
}

static cc_status estimate(const cc_camera *camera, const cc_frame *frame, const cc_options *options,
                          const cc_controls *controls, cc_workspace *work, float *illuminant, float *expected_error_deg)
{
    cc_status status = check_call(camera, controls, work, illuminant);
    if (status == CC_OK && (status = CC_OF_THIS_BUNDLE(cc_fill_tensor)(camera, frame, options, work)) == CC_OK)
        return CC_OF_THIS_BUNDLE(cc_estimate_from_tensor)(camera, controls, work, illuminant, expected_error_deg);
    return conclude(status, NULL, camera, controls, illuminant, expected_error_deg);
}

CC_DECLARE(cc_estimate, const cc_frame *frame, const cc_options *options, cc_workspace *work, float *illuminant,
           float *expected_error_deg)
{
    const cc_controls *controls = options ? &options->controls : NULL;
    return estimate(camera_in(options, default_camera), frame, options, controls, work, illuminant, expected_error_deg);
}

CC_DECLARE(cc_track, cc_tracker *tracker, const cc_frame *frame, const cc_options *options, cc_workspace *work,
           double interval_s, float *illuminant)
{
    const cc_camera *camera = camera_in(options, default_camera);
    const cc_controls *controls = options ? &options->controls : NULL;
    cc_status status = check_call(camera, controls, work, illuminant);
    if (status == CC_OK)
        status = cc_tracker_set_camera(tracker, camera);
    if (status == CC_OK)
        status = cc_tracker_look(tracker, frame, options ? &options->corrections : NULL, interval_s);
    if (status == CC_OK && cc_tracker_needs_estimate(tracker)) {
        float light[3], expected_error_deg;
        status = estimate(camera, frame, options, NULL, work, light, &expected_error_deg);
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
        return conclude(status, NULL, camera, controls, illuminant, NULL);
    cc_apply_controls(camera, controls, illuminant);
    return status;
}

#ifdef CC_MAP_HEIGHT
CC_DECLARE(cc_light_map_from_tensor, cc_workspace *work, float *light_map)
{
    const cc_camera *camera = tensor_camera(work, default_camera);
    cc_status status = check_call(camera, NULL, work, light_map);
    if (status != CC_OK || (status = check_tensor(work)) < CC_OK)
        return status;
    const cc_model_camera matrices = for_model(camera);
    if (status == CC_OK)
        cc_model_light_map(&matrices, work->tensor, work->scratch, light_map);
    for (int cell = 0; status > CC_OK && cell < CC_MAP_HEIGHT * CC_MAP_WIDTH; cell++)
        memcpy(light_map + 3 * cell, matrices.daylight, sizeof matrices.daylight);
    return status;
}

CC_DECLARE(cc_estimate_light_map, const cc_frame *frame, cc_workspace *work, float *light_map)
{
    cc_status status = check_call(default_camera, NULL, work, light_map);
    if (status != CC_OK || (status = CC_OF_THIS_BUNDLE(cc_fill_tensor)(default_camera, frame, NULL, work)) < CC_OK)
        return status;
    /* With no signal the tensor is black, and the first status says why. */
    cc_status second = CC_OF_THIS_BUNDLE(cc_light_map_from_tensor)(default_camera, work, light_map);
    return status == CC_OK ? second : status;
}
#endif

#if CC_TRUNK_OUTPUTS
CC_DECLARE(cc_before_trunk, cc_workspace *work, int8_t *trunk_input)
{
    const cc_camera *camera = tensor_camera(work, default_camera);
    cc_status status = check_call(camera, NULL, work, trunk_input);
    if (status == CC_OK && (status = check_tensor(work)) >= CC_OK) {
        const cc_model_camera matrices = for_model(camera);
        cc_model_before_trunk(&matrices, work->tensor, work->scratch, trunk_input);
    }
    return status;
}

CC_DECLARE(cc_after_trunk, const cc_controls *controls, cc_workspace *work, const int8_t *const *trunk_outputs,
           float *illuminant, float *expected_error_deg)
{
    const cc_camera *camera = tensor_camera(work, default_camera);
    float results[4] = {0, 0, 0, 0};
    cc_status status = check_call(camera, controls, work, illuminant);
    for (int output = 0; output < CC_TRUNK_OUTPUTS; output++)
        status = trunk_outputs && trunk_outputs[output] ? status : CC_ERROR_ARGUMENT;
    if (status == CC_OK && (status = check_tensor(work)) == CC_OK) {
        const cc_model_camera matrices = for_model(camera);
        cc_model_after_trunk(&matrices, work->tensor, work->scratch, trunk_outputs, results);
    }
    return conclude(status, results, camera, controls, illuminant, expected_error_deg);
}
#endif
