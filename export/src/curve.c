/* Companded codes back to linear values. It mirrors cc_sdk/frames/companding.py. */
#include <math.h>

#include "internal.h"

static bool rises(const float *values, size_t count, size_t step, bool strictly)
{
    for (size_t index = step; index < count * step; index += step)
        if (strictly ? !(values[index] > values[index - step]) : !(values[index] >= values[index - step]))
            return false;
    float last = values[(count - 1) * step];
    return values[0] >= 0 && last > values[0] && isfinite(last);
}

/* Whether the linear values are 16-bit codes themselves. Rounding would cost the shadows of a curve that ends at 1. */
static bool fits_words(const float *values, size_t count, size_t step, float last_code)
{
    float last = values[(count - 1) * step];
    if (last < last_code || last >= CODES)
        return false;
    for (size_t index = 0; index < count * step; index += step)
        if (values[index] != (float)(long)values[index])
            return false;
    return true;
}

/* Halves go to the even number, whatever the rounding mode. */
static double nearest(double value)
{
    long above = (long)(value + 0.5);
    return (double)((double)above - value == 0.5 ? above / 2 * 2 : above);
}

cc_status cc_view_curve(const cc_corrections *corrections, cc_view *view)
{
    size_t length = corrections->curve_length;
    if (!corrections->curve)
        return length ? CC_ERROR_CURVE : CC_OK;
    if (length < 2 || length > CODES + 1 || !rises(corrections->curve, length, 1, false))
        return CC_ERROR_CURVE;
    view->curve = corrections->curve;
    view->last_code = (unsigned)length - 1;
    view->has_whole_values = fits_words(view->curve, length, 1, (float)view->last_code);
    return CC_OK;
}

cc_status cc_curve_from_knees(const float *knees, int count, float *curve, size_t curve_length)
{
    if (!knees || !curve)
        return CC_ERROR_ARGUMENT;
    if (count < 2 || !rises(knees, (size_t)count, 2, true) || !rises(knees + 1, (size_t)count, 2, false))
        return CC_ERROR_CURVE;
    const float *last = knees + 2 * (count - 1);
    if (last[0] > CODES)
        return CC_ERROR_CURVE;
    bool is_rounded = fits_words(knees + 1, (size_t)count, 2, last[0]);
    for (size_t code = 0; code < curve_length; code++) {
        while (knees + 2 < last && (float)code > knees[2])
            knees += 2;
        double along = fmin(fmax((double)code, knees[0]), knees[2]) - knees[0];
        double value = knees[1] + ((double)knees[3] - knees[1]) / ((double)knees[2] - knees[0]) * along;
        curve[code] = (float)(is_rounded ? nearest(value) : value);
    }
    return CC_OK;
}
