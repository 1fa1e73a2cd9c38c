/* From an illuminant to gains, colour temperature and the colour matrix. */
#include "colorimetry.h"

#define REFINEMENTS 3
/* The search for a light's isotherm takes steps of this many lines first. */
#define LONG_STEP 16

bool cc_plausible_light(const float illuminant[3], float light[3])
{
    if (!illuminant || !isfinite(illuminant[0]) || !isfinite(illuminant[1]) || !isfinite(illuminant[2]))
        return false;
    float largest = cc_max(illuminant[0], cc_max(illuminant[1], illuminant[2]));
    if (cc_min(illuminant[0], cc_min(illuminant[1], illuminant[2])) <= 0)
        return false;
    for (int color = 0; color < 3; color++)
        light[color] = cc_max(illuminant[color] / largest, CHANNEL_FLOOR);
    return true;
}

cc_status cc_gains_from_one(const float illuminant[3], float gains[3])
{
    if (!gains || !cc_plausible_light(illuminant, gains))
        return CC_ERROR_ARGUMENT;
    for (int color = 0; color < 3; color++)
        gains[color] = 1 / gains[color];
    return CC_OK;
}

cc_status cc_gains(const float illuminant[3], float gains[3])
{
    cc_status status = cc_gains_from_one(illuminant, gains);
    if (status == CC_OK) {
        gains[0] /= gains[1];
        gains[2] /= gains[1];
        gains[1] = 1;
    }
    return status;
}

uint32_t cc_fixed_point(float gain, int fraction_bits, uint32_t max_code)
{
    double code = floor(ldexp(isnan(gain) ? 1 : gain, fraction_bits) + 0.5);
    return (uint32_t)fmin(fmax(code, 1), max_code);
}

bool cc_floor_light(float rgb[3])
{
    float floor = CHANNEL_FLOOR * cc_max(rgb[0], cc_max(rgb[1], rgb[2]));
    bool is_whole = cc_min(rgb[0], cc_min(rgb[1], rgb[2])) >= floor;
    for (int color = 0; color < 3; color++)
        rgb[color] = cc_max(rgb[color], floor);
    cc_to_unit_length(rgb);
    return is_whole;
}

/* A camera has a line at each point of the Planckian locus. The header of an older bundle lists its lines instead. */
static int last_pair(const cc_camera *camera) { return (camera->isotherms ? camera->count : CC_LOCUS_POINTS) - 2; }

static float mired_of(const cc_camera *camera, int index)
{
    return camera->isotherms ? camera->isotherms[index].mired
                             : (float)(CC_LOCUS_FIRST_MIRED + CC_LOCUS_STEP_MIRED * index);
}

/* Without its camera_to_srgb. Each line has its own colour matrix, so finding a light needs no iteration. */
static cc_isotherm isotherm(const cc_camera *camera, int index)
{
    if (camera->isotherms)
        return camera->isotherms[index];
    /* Its rows give CIE 1960 u and v times their denominator, and that denominator. */
    const cc_matrix xyz_to_uv = {{4, 0, 0, 0, 6, 0, 1, 15, 3}};
    const float *point = cc_planckian_locus + 4 * index, *tangent = point + 2;
    cc_isotherm line = {.mired = mired_of(camera, index)};
    const cc_matrix to_uv = cc_product(xyz_to_uv, cc_inverse(cc_matrix_at(camera, 1e6f / line.mired)));
    for (int color = 0; color < 3; color++) {
        line.scale[color] = to_uv.at[6 + color];
        float u = to_uv.at[color] - point[0] * line.scale[color];
        float v = to_uv.at[3 + color] - point[1] * line.scale[color];
        line.along[color] = tangent[0] * u + tangent[1] * v;
        line.across[color] = tangent[0] * v - tangent[1] * u;
    }
    return line;
}

static cc_matrix camera_to_srgb_of(const cc_camera *camera, int index)
{
    float kelvin = 1e6f / mired_of(camera, index);
    return camera->isotherms ? cc_matrix_of(camera->isotherms[index].camera_to_srgb)
                             : cc_camera_to_srgb_at(cc_matrix_at(camera, kelvin), kelvin);
}

static bool lies_past(const cc_camera *camera, int index, const float light[3])
{
    const cc_isotherm line = isotherm(camera, index);
    return cc_dot(line.along, light) > 0;
}

/* Robertson's method. Finds the two isotherms around the light, and the share of the way from the first to the second,
 * which is outside 0..1 for a light beyond either end. Returns the first one's index. */
static int locate(const cc_camera *camera, const float light[3], cc_isotherm line[2], float *share)
{
    int index = 0;
    for (int step = LONG_STEP; step > 0; step /= 4)
        while (index + step <= last_pair(camera) && lies_past(camera, index + step, light))
            index += step;
    line[0] = isotherm(camera, index), line[1] = isotherm(camera, index + 1);
    float before = cc_dot(line[0].along, light) / cc_dot(line[0].scale, light);
    float after = cc_dot(line[1].along, light) / cc_dot(line[1].scale, light);
    *share = before / (before - after);
    return index;
}

static cc_white white_between(const cc_isotherm line[2], float share, const float light[3])
{
    float before = cc_dot(line[0].across, light) / cc_dot(line[0].scale, light);
    float after = cc_dot(line[1].across, light) / cc_dot(line[1].scale, light);
    return (cc_white){cc_blend(line[0].mired, line[1].mired, share), cc_blend(before, after, share)};
}

cc_white cc_white_of(const cc_camera *camera, const float light[3])
{
    float share;
    cc_isotherm line[2];
    locate(camera, light, line, &share);
    return white_between(line, cc_min(cc_max(share, 0), 1), light);
}

/* The light lies on two planes: that of its isotherm, and that of its Duv. Each is a blend of the two neighbouring
 * lines', by weights that depend a little on the light itself. */
void cc_color_of(const cc_camera *camera, cc_white white, float light[3])
{
    int index = 0;
    while (index < last_pair(camera) && mired_of(camera, index + 1) < white.mired)
        index++;
    const cc_isotherm line[2] = {isotherm(camera, index), isotherm(camera, index + 1)};
    float share = (white.mired - line[0].mired) / (line[1].mired - line[0].mired), scales[2] = {1, 1};
    for (int round = 0; round < REFINEMENTS; round++) {
        float along[3], across[3], weight = share * scales[0] / cc_blend(scales[1], scales[0], share);
        for (int color = 0; color < 3; color++) {
            along[color] = cc_blend(line[0].along[color], line[1].along[color], weight);
            across[color] = cc_blend(line[0].across[color], line[1].across[color], weight) -
                            white.duv * cc_blend(line[0].scale[color], line[1].scale[color], weight);
        }
        for (int color = 0; color < 3; color++) {
            int next = (color + 1) % 3, third = (color + 2) % 3;
            light[color] = along[next] * across[third] - along[third] * across[next];
        }
        scales[0] = cc_dot(line[0].scale, light);
        scales[1] = cc_dot(line[1].scale, light);
    }
    for (int color = 0; color < 3; color++)
        light[color] /= scales[0];
}

bool cc_temperature(const cc_camera *camera, const float illuminant[3], float *cct_kelvin, float *duv)
{
    float light[3], share;
    if (!cc_is_calibrated(camera) || !cct_kelvin || !duv || !cc_plausible_light(illuminant, light))
        return false;
    cc_isotherm line[2];
    locate(camera, light, line, &share);
    cc_white white = white_between(line, share, light);
    if (!(share >= 0 && share <= 1 && fabsf(white.duv) <= MAX_DUV))
        return false;
    *cct_kelvin = 1e6f / white.mired;
    *duv = white.duv;
    return true;
}

bool cc_camera_to_srgb(const cc_camera *camera, const float illuminant[3], float matrix[9])
{
    float light[3], share;
    if (!cc_is_calibrated(camera) || !matrix || !cc_plausible_light(illuminant, light))
        return false;
    cc_isotherm line[2];
    int index = locate(camera, light, line, &share);
    const cc_matrix before = camera_to_srgb_of(camera, index), after = camera_to_srgb_of(camera, index + 1);
    share = cc_min(cc_max(share, 0), 1);
    for (int entry = 0; entry < 9; entry++)
        matrix[entry] = cc_blend(before.at[entry], after.at[entry], share);
    return true;
}
