/* Catches colour matrices that no sensor has. It mirrors cc_sdk/cameras/plausibility.py. */
#include "colorimetry.h"

static bool is_in_range(const float daylight[3])
{
    const float red[2] = DAYLIGHT_RED_RANGE, blue[2] = DAYLIGHT_BLUE_RANGE, green = daylight[1];
    return red[0] * green < daylight[0] && daylight[0] < red[1] * green && blue[0] * green < daylight[2] &&
           daylight[2] < blue[1] * green;
}

bool cc_is_raw_daylight(const float rgb[3])
{
    return is_in_range(rgb) && cc_degrees_between(rgb, (const float[]){1, 1, 1}) >= NEUTRAL_DAYLIGHT_DEG;
}

static float norm(cc_matrix matrix)
{
    const float *m = matrix.at;
    return sqrtf(cc_dot(m, m) + cc_dot(m + 3, m + 3) + cc_dot(m + 6, m + 6));
}

/* Singular, diagonal like the identity, or for white-balanced RGB. */
static bool is_of_another_kind(cc_matrix matrix)
{
    float sums[3] = {1, 1, 1}, largest_other = 0;
    for (int entry = 0; entry < 9; entry++)
        largest_other = entry % 4 ? cc_max(largest_other, fabsf(matrix.at[entry])) : largest_other;
    cc_transform(matrix.at, sums, sums);
    return !(norm(matrix) * norm(cc_inverse(matrix)) <= MOST_CONDITION) ||
           largest_other <= DIAGONAL_WITHIN * fabsf(matrix.at[4]) ||
           cc_max(fabsf(sums[0] - sums[1]), fabsf(sums[2] - sums[1])) <= SAME_ROW_SUMS * fabsf(sums[1]);
}

/* The matrix for D65 that balances to the same colours, with its white moved as the reference sensor's moves. */
static cc_matrix in_daylight(cc_matrix matrix, float kelvin)
{
    float day[3], own[3];
    cc_white_through(cc_reference_at(D65_KELVIN), D65_KELVIN, day);
    cc_white_through(cc_reference_at(kelvin), kelvin, own);
    const float gains[3] = {day[0] / own[0], day[1] / own[1], day[2] / own[2]};
    return cc_product(cc_scaled_rows(matrix, gains), cc_adaptation_to(kelvin));
}

/* The Mahalanobis distance from measured sensors. */
static float distance_as_daylight(cc_matrix matrix)
{
    float daylight[3], features[CC_SENSOR_FEATURES], squares = 0;
    cc_d65_xyz(daylight);
    cc_transform(matrix.at, daylight, daylight);
    if (!is_in_range(daylight))
        return INFINITY;
    features[0] = logf(daylight[0] / daylight[1]), features[1] = logf(daylight[2] / daylight[1]);
    for (int entry = 0, next = 2; entry < 9; entry++)
        if (entry % 4)
            features[next++] = matrix.at[entry] / daylight[entry / 3];
    for (int row = 0; row < CC_SENSOR_FEATURES; row++) {
        const float *weights = cc_sensor_whitening + row * CC_SENSOR_FEATURES;
        float deviations = 0;
        for (int column = 0; column < CC_SENSOR_FEATURES; column++)
            deviations += weights[column] * (features[column] - cc_sensor_mean[column]);
        squares += deviations * deviations;
    }
    return sqrtf(squares);
}

static float distance(cc_matrix matrix, float kelvin)
{
    return cc_min(distance_as_daylight(matrix), distance_as_daylight(in_daylight(matrix, kelvin)));
}

/* Whether, after white balance, each of sRGB's primaries is strongest in the channel of its own name. */
static bool has_rgb_channels(cc_matrix matrix)
{
    const cc_matrix primaries = cc_balanced_rows(cc_product(matrix, cc_matrix_of(cc_srgb_to_xyz)));
    for (int entry = 0; entry < 9; entry++)
        if (!(primaries.at[entry] <= primaries.at[entry % 3 * 4]))
            return false;
    return true;
}

static cc_matrix flipped(cc_matrix matrix)
{
    const float *m = matrix.at;
    return (cc_matrix){{m[6], m[7], m[8], m[3], m[4], m[5], m[0], m[1], m[2]}};
}

/* Whether matrices `first` to `end` are much nearer to a sensor's with one slip undone. */
static bool have_slipped(const cc_camera *camera, int first, int end, float least_margin)
{
    cc_matrix (*const undoings[])(cc_matrix) = {cc_transposed, cc_inverse, flipped};
    for (int slip = 0; slip < 3; slip++) {
        float stated = 0, undone = 0, furthest = 0;
        for (int index = first; index < end; index++) {
            const cc_matrix matrix = cc_matrix_of(camera->xyz_to_camera[index]);
            float left = distance(undoings[slip](matrix), camera->kelvin[index]);
            stated += distance(matrix, camera->kelvin[index]), undone += left, furthest = cc_max(furthest, left);
        }
        float margin = cc_min(cc_max(MARGIN_SHARE * undone, least_margin), MOST_MARGIN);
        if (furthest < NEAR_SENSOR && stated - undone > margin)
            return true;
    }
    return false;
}

cc_status cc_check_matrices(const cc_camera *camera)
{
    const int count = camera->matrix_count;
    for (int index = 0; index < count; index++)
        if (is_of_another_kind(cc_matrix_of(camera->xyz_to_camera[index])))
            return CC_ERROR_MATRIX;
    if (have_slipped(camera, 0, count, LEAST_MARGIN) || have_slipped(camera, 0, 1, MOST_MARGIN) ||
        have_slipped(camera, count - 1, count, MOST_MARGIN))
        return CC_ERROR_MATRIX_ORDER;
    for (int index = 0; index < count; index++) {
        const cc_matrix matrix = cc_matrix_of(camera->xyz_to_camera[index]);
        float kelvin = camera->kelvin[index];
        if (!(distance(matrix, kelvin) <= FURTHEST_SENSOR) || !has_rgb_channels(in_daylight(matrix, kelvin)))
            return CC_ERROR_MATRIX;
    }
    return CC_OK;
}
