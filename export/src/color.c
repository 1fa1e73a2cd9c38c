/* From an illuminant to gains, colour temperature and the colour matrix. */
#include <math.h>

#include "internal.h"

#define REFINEMENTS 3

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

static float dot(const float a[3], const float b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

void cc_to_unit_length(float rgb[3])
{
    float length = sqrtf(dot(rgb, rgb));
    for (int color = 0; color < 3; color++)
        rgb[color] /= length;
}

/* Robertson's method. Returns the isotherm before the light, with the share of the way to the next in `share`; that is
 * outside 0..1 for a light beyond either end. */
static const cc_isotherm *locate(const cc_camera *camera, const float light[3], float *share)
{
    const cc_isotherm *line = camera->isotherms, *last = line + camera->count - 2;
    while (line < last && dot(line[1].along, light) > 0)
        line++;
    float before = dot(line[0].along, light) / dot(line[0].scale, light);
    float after = dot(line[1].along, light) / dot(line[1].scale, light);
    *share = before / (before - after);
    return line;
}

static cc_white white_between(const cc_isotherm line[2], float share, const float light[3])
{
    float before = dot(line[0].across, light) / dot(line[0].scale, light);
    float after = dot(line[1].across, light) / dot(line[1].scale, light);
    return (cc_white){cc_blend(line[0].mired, line[1].mired, share), cc_blend(before, after, share)};
}

cc_white cc_white_of(const cc_camera *camera, const float light[3])
{
    float share;
    const cc_isotherm *line = locate(camera, light, &share);
    return white_between(line, cc_min(cc_max(share, 0), 1), light);
}

/* The light lies on two planes: that of its isotherm, and that of its Duv. Each is a blend of the two neighbouring
 * lines', by weights that depend a little on the light itself. */
void cc_color_of(const cc_camera *camera, cc_white white, float light[3])
{
    const cc_isotherm *line = camera->isotherms, *last = line + camera->count - 2;
    while (line < last && line[1].mired < white.mired)
        line++;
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
        scales[0] = dot(line[0].scale, light);
        scales[1] = dot(line[1].scale, light);
    }
    for (int color = 0; color < 3; color++)
        light[color] /= scales[0];
}

bool cc_temperature(const cc_camera *camera, const float illuminant[3], float *cct_kelvin, float *duv)
{
    float light[3], share;
    if (!cc_is_calibrated(camera) || !cct_kelvin || !duv || !cc_plausible_light(illuminant, light))
        return false;
    const cc_isotherm *line = locate(camera, light, &share);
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
    const cc_isotherm *line = locate(camera, light, &share);
    share = cc_min(cc_max(share, 0), 1);
    for (int entry = 0; entry < 9; entry++)
        matrix[entry] = cc_blend(line[0].camera_to_srgb[entry], line[1].camera_to_srgb[entry], share);
    return true;
}
