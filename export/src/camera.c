/* Cameras made on the device. It mirrors cc_sdk/cameras/calibration.py and camera.py. */
#include "colorimetry.h"

static cc_matrix scaled(cc_matrix matrix, float scale)
{
    return cc_scaled_rows(matrix, (const float[]){scale, scale, scale});
}

/* On one scale, which blending needs. It is the DNG SDK's: the largest channel of a D50 white is 1. */
static void set_matrix(cc_camera *camera, int index, cc_matrix matrix)
{
    float white[3];
    cc_white_xyz(D50_KELVIN, white);
    cc_transform(matrix.at, white, white);
    matrix = scaled(matrix, 1 / cc_max(fabsf(white[0]), cc_max(fabsf(white[1]), fabsf(white[2]))));
    memcpy(camera->xyz_to_camera[index], matrix.at, sizeof matrix.at);
}

/* Many Qualcomm phones state sRGB's primaries under each light's gains. No one sensor has two such matrices. */
static bool states_only_whites(const cc_camera *camera)
{
    float daylights[2][3];
    for (int index = 0; index < camera->matrix_count; index++) {
        cc_matrix to_srgb = cc_camera_to_srgb_at(cc_matrix_of(camera->xyz_to_camera[index]), camera->kelvin[index]);
        for (int entry = 0; entry < 9; entry++)
            if (fabsf(to_srgb.at[entry] - (float)(entry % 4 == 0)) > NO_CROSS_TALK)
                return false;
        cc_d65_xyz(daylights[index]);
        cc_transform(camera->xyz_to_camera[index], daylights[index], daylights[index]);
    }
    return camera->matrix_count == 2 && cc_degrees_between(daylights[0], daylights[1]) >= OTHER_SENSOR_DEG;
}

static void take_reference_colors(cc_camera *camera)
{
    for (int index = 0; index < camera->matrix_count; index++) {
        float kelvin = camera->kelvin[index], own[3], reference[3];
        cc_white_through(cc_matrix_of(camera->xyz_to_camera[index]), kelvin, own);
        cc_white_through(cc_reference_at(kelvin), kelvin, reference);
        const float gains[3] = {own[0] / reference[0], own[1] / reference[1], own[2] / reference[2]};
        set_matrix(camera, index, cc_scaled_rows(cc_reference_at(kelvin), gains));
    }
}

static void set_daylight(cc_camera *camera)
{
    cc_white_through(cc_matrix_at(camera, D65_KELVIN), D65_KELVIN, camera->daylight_white);
}

static bool is_calibration_light(float kelvin)
{
    const float range[2] = CALIBRATION_KELVIN;
    return range[0] <= kelvin && kelvin <= range[1];
}

cc_status cc_camera_from_matrices(cc_camera *camera, const float xyz_to_camera_1[9], float kelvin_1,
                                  const float xyz_to_camera_2[9], float kelvin_2)
{
    if (!camera || !xyz_to_camera_1)
        return CC_ERROR_ARGUMENT;
    bool has_wrong_second = xyz_to_camera_2 && (!is_calibration_light(kelvin_2) || kelvin_1 == kelvin_2);
    if (!is_calibration_light(kelvin_1) || has_wrong_second)
        return CC_ERROR_CALIBRATION;
    cc_camera made = {.matrix_count = xyz_to_camera_2 ? 2 : 1, .unit_ratios = {1, 1, 1}};
    int first = xyz_to_camera_2 && kelvin_2 < kelvin_1;
    made.kelvin[first] = kelvin_1, set_matrix(&made, first, cc_matrix_of(xyz_to_camera_1));
    if (xyz_to_camera_2)
        made.kelvin[!first] = kelvin_2, set_matrix(&made, !first, cc_matrix_of(xyz_to_camera_2));
    cc_status status = cc_check_matrices(&made);
    if (status != CC_OK)
        return status;
    if (states_only_whites(&made))
        take_reference_colors(&made);
    set_daylight(&made);
    if (!cc_is_raw_daylight(made.daylight_white))
        return CC_ERROR_MATRIX;

    cc_matrix fit = cc_fit_to_reference(&made);
    float mapped[3], reference[3];
    cc_transform(fit.at, made.daylight_white, mapped);
    cc_white_through(cc_reference_at(D65_KELVIN), D65_KELVIN, reference);
    if (!(cc_degrees_between(mapped, reference) <= MOST_DAYLIGHT_MISS_DEG))
        return CC_ERROR_MATRIX;
    fit = scaled(fit, made.daylight_white[1] / mapped[1]);
    memcpy(made.camera_to_reference, fit.at, sizeof fit.at);
    *camera = made;
    return CC_OK;
}

static bool is_unit_ratio(float ratio) { return 1 / MOST_UNIT_RATIO <= ratio && ratio <= MOST_UNIT_RATIO; }

cc_status cc_camera_for_unit(cc_camera *unit, const cc_camera *golden, float red, float blue)
{
    const float ratios[3] = {red, 1, blue};
    if (!unit || !golden)
        return CC_ERROR_ARGUMENT;
    if (!is_unit_ratio(red) || !is_unit_ratio(blue))
        return CC_ERROR_CALIBRATION;
    if (!cc_has_matrices(golden))
        return CC_ERROR_NO_CAMERA;
    *unit = *golden;
    for (int index = 0; index < unit->matrix_count; index++)
        set_matrix(unit, index, cc_scaled_rows(cc_matrix_of(unit->xyz_to_camera[index]), ratios));
    for (int entry = 0; entry < 9; entry++)
        unit->camera_to_reference[entry] /= ratios[entry % 3];
    unit->unit_ratios[0] *= red, unit->unit_ratios[2] *= blue;
    set_daylight(unit);
    return CC_OK;
}

cc_status cc_light_for_camera(const cc_camera *from, const cc_camera *to, const float illuminant[3], float converted[3])
{
    float light[3];
    if (!converted || !cc_plausible_light(illuminant, light))
        return CC_ERROR_ARGUMENT;
    if (!cc_has_matrices(from) || !cc_has_matrices(to))
        return CC_ERROR_NO_CAMERA;
    cc_transform(from->camera_to_reference, light, light);
    cc_transform(cc_inverse(cc_matrix_of(to->camera_to_reference)).at, light, converted);
    cc_floor_light(converted);
    return CC_OK;
}

static bool is_same(cc_matrix first, cc_matrix second)
{
    for (int entry = 0; entry < 9; entry++)
        if (first.at[entry] != second.at[entry])
            return false;
    return true;
}

cc_status cc_tracker_set_camera(cc_tracker *tracker, const cc_camera *camera)
{
    const cc_matrix none = {{0}}, next = cc_has_matrices(camera) ? cc_matrix_of(camera->camera_to_reference) : none;
    if (!tracker)
        return CC_ERROR_ARGUMENT;
    const cc_matrix last = cc_matrix_of(tracker->camera_to_reference);
    if (is_same(last, next))
        return CC_OK;
    if (is_same(last, none) || is_same(next, none) ||
        cc_tracker_carry_over(tracker, cc_product(cc_inverse(next), last).at) != CC_OK) {
        bool locked = tracker->locked;
        float speed = tracker->speed;
        memset(tracker, 0, sizeof *tracker);
        tracker->locked = locked, tracker->speed = speed;
    }
    memcpy(tracker->camera_to_reference, next.at, sizeof next.at);
    return CC_OK;
}
