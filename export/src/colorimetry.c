#include "colorimetry.h"

#define DEGREES_PER_RADIAN 57.29578f

void cc_to_unit_length(float rgb[3])
{
    float length = sqrtf(cc_dot(rgb, rgb));
    for (int color = 0; color < 3; color++)
        rgb[color] /= length;
}

void cc_transform(const float matrix[9], const float color[3], float result[3])
{
    const float made[3] = {cc_dot(matrix, color), cc_dot(matrix + 3, color), cc_dot(matrix + 6, color)};
    memcpy(result, made, sizeof made);
}

cc_matrix cc_transposed(cc_matrix matrix)
{
    const float *m = matrix.at;
    return (cc_matrix){{m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]}};
}

cc_matrix cc_product(cc_matrix left, cc_matrix right)
{
    const cc_matrix columns = cc_transposed(right);
    for (float *row = left.at; row < left.at + 9; row += 3)
        cc_transform(columns.at, row, row);
    return left;
}

static void cross(const float a[3], const float b[3], float result[3])
{
    result[0] = a[1] * b[2] - a[2] * b[1];
    result[1] = a[2] * b[0] - a[0] * b[2];
    result[2] = a[0] * b[1] - a[1] * b[0];
}

cc_matrix cc_inverse(cc_matrix matrix)
{
    const float *m = matrix.at;
    cc_matrix cofactors;
    cross(m + 3, m + 6, cofactors.at), cross(m + 6, m, cofactors.at + 3), cross(m, m + 3, cofactors.at + 6);
    float scale = 1 / cc_dot(m, cofactors.at);
    return cc_transposed(cc_scaled_rows(cofactors, (const float[]){scale, scale, scale}));
}

cc_matrix cc_scaled_rows(cc_matrix matrix, const float gains[3])
{
    for (int entry = 0; entry < 9; entry++)
        matrix.at[entry] *= gains[entry / 3];
    return matrix;
}

cc_matrix cc_balanced_rows(cc_matrix matrix)
{
    float sums[3] = {1, 1, 1};
    cc_transform(matrix.at, sums, sums);
    return cc_scaled_rows(matrix, (const float[]){1 / sums[0], 1 / sums[1], 1 / sums[2]});
}

float cc_degrees_between(const float first[3], const float second[3])
{
    float normal[3];
    cross(first, second, normal);
    return DEGREES_PER_RADIAN * atan2f(sqrtf(cc_dot(normal, normal)), cc_dot(first, second));
}

static float between(float value, float lowest, float highest) { return cc_min(cc_max(value, lowest), highest); }

void cc_white_xyz(float kelvin, float xyz[3])
{
    float place = between((1e6f / kelvin - CC_LOCUS_FIRST_MIRED) / CC_LOCUS_STEP_MIRED, 0, CC_LOCUS_POINTS - 1);
    int before = cc_least((int)place, CC_LOCUS_POINTS - 2);
    const float *point = cc_planckian_locus + 4 * before;
    float share = place - (float)before;
    float u = cc_blend(point[0], point[4], share), v = cc_blend(point[1], point[5], share);
    /* The daylight locus of CIE 15. */
    float t = 1000 / kelvin, day_x = kelvin <= 7000 ? ((-4.6070f * t + 2.9678f) * t + 0.09911f) * t + 0.244063f
                                                    : ((-2.0064f * t + 1.9018f) * t + 0.24748f) * t + 0.237040f;
    float day_y = (-3 * day_x + 2.87f) * day_x - 0.275f, daylight = between(kelvin / 1000 - 4, 0, 1);
    float x = cc_blend(3 * u / (2 * u - 8 * v + 4), day_x, daylight);
    float y = cc_blend(2 * v / (2 * u - 8 * v + 4), day_y, daylight);
    xyz[0] = x / y, xyz[1] = 1, xyz[2] = (1 - x - y) / y;
}

void cc_d65_xyz(float xyz[3]) { cc_transform(cc_srgb_to_xyz, (const float[]){1, 1, 1}, xyz); }

cc_matrix cc_adaptation_to(float kelvin)
{
    const cc_matrix bradford = cc_matrix_of(cc_xyz_to_bradford);
    float from[3], to[3];
    cc_d65_xyz(from), cc_white_xyz(kelvin, to);
    cc_transform(bradford.at, from, from), cc_transform(bradford.at, to, to);
    const float gains[3] = {to[0] / from[0], to[1] / from[1], to[2] / from[2]};
    return cc_product(cc_inverse(bradford), cc_scaled_rows(bradford, gains));
}

/* Linear in 1 / kelvin, holding the ends. */
static cc_matrix blend_by_temperature(float kelvin, const float known_kelvin[2], const float *warmer,
                                      const float *cooler)
{
    float share = between((1 / kelvin - 1 / known_kelvin[0]) / (1 / known_kelvin[1] - 1 / known_kelvin[0]), 0, 1);
    cc_matrix blended;
    for (int entry = 0; entry < 9; entry++)
        blended.at[entry] = cc_blend(warmer[entry], cooler[entry], share);
    return blended;
}

cc_matrix cc_matrix_at(const cc_camera *camera, float kelvin)
{
    int first = 0;
    if (camera->matrix_count == 1)
        return cc_matrix_of(camera->xyz_to_camera[0]);
    while (first < camera->matrix_count - 2 && camera->kelvin[first + 1] < kelvin)
        first++;
    return blend_by_temperature(kelvin, camera->kelvin + first, camera->xyz_to_camera[first],
                                camera->xyz_to_camera[first + 1]);
}

cc_matrix cc_reference_at(float kelvin)
{
    const float known_kelvin[2] = {A_KELVIN, D65_KELVIN};
    return blend_by_temperature(kelvin, known_kelvin, cc_reference_matrices, cc_reference_matrices + 9);
}

void cc_white_through(cc_matrix xyz_to_camera, float kelvin, float rgb[3])
{
    cc_white_xyz(kelvin, rgb);
    cc_transform(xyz_to_camera.at, rgb, rgb);
    cc_to_unit_length(rgb);
}

cc_matrix cc_camera_to_srgb_at(cc_matrix xyz_to_camera, float kelvin)
{
    cc_matrix adaptation = cc_adaptation_to(between(kelvin, WARMEST_ADAPTED_KELVIN, COOLEST_ADAPTED_KELVIN));
    cc_matrix srgb_to_camera = cc_product(cc_product(xyz_to_camera, adaptation), cc_matrix_of(cc_srgb_to_xyz));
    return cc_inverse(cc_balanced_rows(srgb_to_camera));
}
