/* Modes, limits, warmth and manual white balance. It mirrors cc_sdk/estimation/controls.py. */
#include <math.h>
#include <string.h>

#include "internal.h"

static const cc_range ANY_KELVIN = {LOWEST_KELVIN, HIGHEST_KELVIN}, ANY_DUV = {-LARGEST_DUV, LARGEST_DUV};

static bool is_set(cc_range range) { return range.lowest != 0 || range.highest != 0; }
static bool limits_tint(const cc_controls *controls) { return controls->no_tint || is_set(controls->duv_range); }
static bool limits(const cc_controls *controls) { return is_set(controls->kelvin_range) || limits_tint(controls); }
static cc_range duv_range(const cc_controls *controls) { return limits_tint(controls) ? controls->duv_range : ANY_DUV; }

static cc_range kelvin_range(const cc_controls *controls)
{
    cc_range range = controls->kelvin_range;
    if (!is_set(range))
        return ANY_KELVIN;
    /* A limit may lie beyond all lights. An impossible one is left for the check to find. */
    bool is_possible = range.lowest > 0 && isfinite(range.highest);
    return is_possible ? (cc_range){cc_max(range.lowest, LOWEST_KELVIN), cc_min(range.highest, HIGHEST_KELVIN)} : range;
}

static bool is_any_set(const cc_controls *controls)
{
    return controls && (controls->mode || controls->warmth != 0 || limits(controls));
}

static bool lies_in(cc_range range, cc_range allowed)
{
    return allowed.lowest <= range.lowest && range.lowest <= range.highest && range.highest <= allowed.highest;
}

static float clamp(float value, cc_range range, float margin)
{
    margin = cc_min(margin, (range.highest - range.lowest) / 2);
    return cc_min(cc_max(value, range.lowest + margin), range.highest - margin);
}

static cc_white inside(cc_white white, cc_range kelvin, cc_range duv)
{
    const cc_range mired = {1e6f / kelvin.highest, 1e6f / kelvin.lowest};
    return (cc_white){clamp(white.mired, mired, INSIDE_MIRED), clamp(white.duv, duv, INSIDE_DUV)};
}

static float usual_duv(float mired)
{
    return DAYLIGHT_DUV * clamp((1e6f / mired - LAMP_KELVIN) / (DAYLIGHT_KELVIN - LAMP_KELVIN), (cc_range){0, 1}, 0);
}

static bool is_same(cc_white first, cc_white second) { return first.mired == second.mired && first.duv == second.duv; }

static void write_light(const cc_camera *camera, const cc_controls *controls, cc_white white, float illuminant[3])
{
    float least_duv = clamp(0, duv_range(controls), INSIDE_DUV), tint = white.duv - least_duv;
    for (int halvings = 0; halvings <= TINT_HALVINGS; halvings++, tint /= 2) {
        cc_color_of(camera, (cc_white){white.mired, least_duv + tint}, illuminant);
        if (cc_floor_light(illuminant))
            return;
    }
}

cc_status cc_check_controls(const cc_camera *camera, const cc_controls *controls)
{
    if (!is_any_set(controls))
        return CC_OK;
    cc_range mode = controls->mode ? *controls->mode : ANY_KELVIN, kelvin = kelvin_range(controls);
    if (!lies_in(mode, ANY_KELVIN) || !lies_in(kelvin, ANY_KELVIN) || !lies_in(duv_range(controls), ANY_DUV) ||
        kelvin.lowest > mode.highest || kelvin.highest < mode.lowest ||
        (controls->no_tint && is_set(controls->duv_range)) || !(controls->warmth >= 0 && controls->warmth <= 1))
        return CC_ERROR_CONTROLS;
    return cc_is_calibrated(camera) ? CC_OK : CC_ERROR_NO_CAMERA;
}

static cc_status locate(const cc_camera *camera, const cc_controls *controls, const float illuminant[3],
                        cc_white *white)
{
    float light[3];
    cc_status status = cc_plausible_light(illuminant, light) ? cc_check_controls(camera, controls) : CC_ERROR_ARGUMENT;
    if (status == CC_OK && is_any_set(controls))
        *white = cc_white_of(camera, light);
    return status;
}

cc_status cc_apply_controls(const cc_camera *camera, const cc_controls *controls, float illuminant[3])
{
    cc_white found = {0, 0};
    cc_status status = locate(camera, controls, illuminant, &found);
    if (status != CC_OK || !is_any_set(controls))
        return status;
    cc_white white = controls->mode ? inside(found, *controls->mode, ANY_DUV) : found;
    if (controls->warmth > 0 && white.mired > 1e6f / D65_KELVIN) {
        float cooler = cc_blend(white.mired, 1e6f / D65_KELVIN, controls->warmth);
        white = (cc_white){cooler, white.duv + usual_duv(cooler) - usual_duv(white.mired)};
    }
    if (limits(controls) || !is_same(white, found))
        white = inside(white, kelvin_range(controls), duv_range(controls));
    if (!is_same(white, found))
        write_light(camera, controls, white, illuminant);
    return CC_OK;
}

cc_status cc_light_at(const cc_camera *camera, float cct_kelvin, float duv, float illuminant[3])
{
    float light[3];
    if (!illuminant)
        return CC_ERROR_ARGUMENT;
    if (!lies_in((cc_range){cct_kelvin, cct_kelvin}, ANY_KELVIN) || !lies_in((cc_range){duv, duv}, ANY_DUV))
        return CC_ERROR_CONTROLS;
    if (!cc_is_calibrated(camera))
        return CC_ERROR_NO_CAMERA;
    cc_color_of(camera, (cc_white){1e6f / cct_kelvin, clamp(duv, ANY_DUV, INSIDE_DUV)}, light);
    if (!cc_floor_light(light))
        return CC_ERROR_CONTROLS;
    memcpy(illuminant, light, sizeof light);
    return CC_OK;
}
