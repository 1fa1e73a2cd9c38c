/* Following the light. It mirrors cc_sdk/estimation/tracking/light_filter.py, which explains the method. */
#include <math.h>

#include "internal.h"

#define DEGREES_PER_RADIAN 57.29577951308232

static double share_of(double interval_s, double time_constant_s) { return -expm1(-interval_s / time_constant_s); }
static double speed_of(const cc_tracker *tracker) { return tracker->speed > 0 ? tracker->speed : 1; }
static bool is_frozen(const cc_tracker *tracker) { return tracker->locked && tracker->started; }
static double size_of(cc_chroma chroma) { return hypot(chroma.red, chroma.blue); }

static cc_chroma plus(cc_chroma chroma, double times, cc_chroma other)
{
    return (cc_chroma){chroma.red + times * other.red, chroma.blue + times * other.blue};
}

static double distance_deg(cc_chroma difference)
{
    double red = difference.red, blue = difference.blue;
    return DEGREES_PER_RADIAN * sqrt(2 * (red * red - red * blue + blue * blue)) / 3;
}

static cc_chroma to_chroma(const float rgb[3])
{
    double least = CHANNEL_FLOOR * cc_max(rgb[0], cc_max(rgb[1], rgb[2])), green = fmax(rgb[1], least);
    return (cc_chroma){log(fmax(rgb[0], least) / green), log(fmax(rgb[2], least) / green)};
}

static void to_rgb(cc_chroma light, float rgb[3])
{
    const double logs[3] = {light.red, 0, light.blue}, top = fmax(fmax(light.red, light.blue), 0);
    for (int color = 0; color < 3; color++)
        rgb[color] = cc_max((float)exp(logs[color] - top), CHANNEL_FLOOR);
}

static bool can_advance(const cc_tracker *tracker, double interval_s)
{
    return tracker && tracker->speed >= 0 && tracker->speed <= FASTEST_SPEED && interval_s >= 0 &&
           interval_s <= LONGEST_INTERVAL_S;
}

static void advance(cc_tracker *tracker, double interval_s)
{
    if (!tracker->started || tracker->holding)
        return;
    tracker->since_estimate_s += interval_s;
    cc_chroma ahead = plus(tracker->light, -1, tracker->output);
    if (size_of(ahead) <= AT_REST)
        return;
    tracker->withheld = plus(tracker->withheld, -share_of(interval_s, EASING_S), tracker->withheld);
    tracker->output = plus(tracker->output, share_of(interval_s, GLIDE_S), plus(ahead, -1, tracker->withheld));
}

static void compare_with_key(cc_tracker *tracker)
{
    cc_look *look = &tracker->look;
    if (!tracker->has_key) {
        look->shift = (cc_chroma){0, 0}, look->scatter = 0, look->renews_key = true;
        look->novelty = fmin(tracker->novelty + CAMERA_NOVELTY, MOST_NOVELTY);
        return;
    }
    cc_change change = cc_compare_glances(&tracker->key, &look->glance);
    look->scatter = change.scatter;
    look->shift = plus(change.shift, -1, tracker->followed);
    double size = size_of(look->shift), views = fmax(change.texture, SCATTER_AS_TEXTURE * change.scatter) / NEW_VIEW;
    bool is_measured = change.texture < LIGHT_TEXTURE;
    if (!is_measured || size <= (LIGHT_SCATTERS + SCATTERS_PER_TEXTURE * change.texture) * change.scatter)
        look->shift = (cc_chroma){0, 0};
    look->renews_key = views >= 0.5 && (is_measured || size + change.scatter >= SAME_CHROMA);
    double novelty = LIGHT_NOVELTY * size_of(look->shift) + look->renews_key * pow(views, NOVELTY_POWER);
    look->novelty = fmin(tracker->novelty + novelty, MOST_NOVELTY);
}

static void take_look(cc_tracker *tracker)
{
    const cc_look *look = &tracker->look;
    tracker->light = plus(tracker->light, 1, look->shift);
    tracker->followed = plus(tracker->followed, 1, look->shift);
    tracker->novelty = look->novelty;
    tracker->holding = false;
    if (!look->renews_key)
        return;
    double error_deg = distance_deg((cc_chroma){size_of(tracker->followed) > 0 ? look->scatter : 0, 0});
    tracker->variance += error_deg * error_deg;
    tracker->key = look->glance, tracker->has_key = true, tracker->followed = (cc_chroma){0, 0};
}

static cc_status look_at_view(cc_tracker *tracker, const cc_view *view, double interval_s)
{
    cc_look *look = &tracker->look;
    /* The time of a frame that never got its estimate still passes. */
    look->interval_s = (look->needs_estimate ? look->interval_s : 0) + speed_of(tracker) * interval_s;
    look->needs_estimate = false;
    if (is_frozen(tracker))
        return CC_OK;
    cc_glance_at(view, &look->glance);
    compare_with_key(tracker);
    double waited_s = tracker->since_estimate_s + look->interval_s;
    look->needs_estimate = !tracker->started || tracker->holding || waited_s > DUE_S ||
                           look->novelty * share_of(waited_s, SPENDING_S) > DUE_NOVELTY;
    if (!look->needs_estimate) {
        take_look(tracker);
        advance(tracker, look->interval_s);
    }
    return CC_OK;
}

cc_status cc_tracker_look(cc_tracker *tracker, const cc_frame *frame, const cc_corrections *corrections,
                          double interval_s)
{
    cc_view view;
    cc_status status = can_advance(tracker, interval_s) ? cc_view_frame(frame, corrections, &view) : CC_ERROR_ARGUMENT;
    return status == CC_OK ? look_at_view(tracker, &view, interval_s) : status;
}

cc_status cc_tracker_look_at_statistics(cc_tracker *tracker, const cc_statistics *statistics, double interval_s)
{
    cc_zones zones;
    cc_view view;
    if (!can_advance(tracker, interval_s))
        return CC_ERROR_ARGUMENT;
    cc_status status = cc_view_statistics(statistics, &zones, &view);
    return status == CC_OK ? look_at_view(tracker, &view, interval_s) : status;
}

bool cc_tracker_needs_estimate(const cc_tracker *tracker)
{
    return tracker && tracker->look.needs_estimate && !is_frozen(tracker);
}

static void start(cc_tracker *tracker, cc_chroma light, double error_deg)
{
    double spent = MOST_NOVELTY * share_of(FRAME_INTERVAL_S, SPENDING_S);
    tracker->output = tracker->light = light;
    tracker->novelty = MOST_NOVELTY - spent;
    tracker->variance = error_deg * error_deg / (VIEW_WEIGHT * spent);
    tracker->started = true;
}

static void correct(cc_tracker *tracker, cc_chroma light, double error_deg)
{
    double interval_s = tracker->look.interval_s, error_variance = error_deg * error_deg;
    tracker->novelty = fmax(tracker->novelty, SURER_NOVELTY - error_variance / (VIEW_WEIGHT * tracker->variance));
    double spent = tracker->novelty * share_of(tracker->since_estimate_s + interval_s, SPENDING_S);
    if (tracker->novelty - spent < 2 * DUE_NOVELTY)
        spent = tracker->novelty;
    cc_chroma difference = plus(light, -1, tracker->light);
    double distance = distance_deg(difference);
    double excess = distance * distance - SURPRISE * (tracker->variance + error_variance);
    tracker->novelty -= spent;
    tracker->surprise = fmax(tracker->surprise * exp(-spent), SURPRISE_GAIN * excess);
    tracker->variance += spent * (VIEW_VARIANCE + tracker->surprise);
    double weight = tracker->variance * VIEW_WEIGHT * spent, gain = weight / (weight + error_variance);
    bool is_last = tracker->novelty == 0;
    tracker->light = plus(tracker->light, gain, difference);
    tracker->withheld = plus(tracker->withheld, is_last * gain, difference);
    tracker->variance *= 1 - gain;
    tracker->last_step_deg = is_last ? 0 : gain * distance;
    advance(tracker, interval_s);
    tracker->since_estimate_s = 0;
}

cc_status cc_tracker_add_estimate(cc_tracker *tracker, const float illuminant[3], float expected_error_deg)
{
    float light[3];
    if (!cc_plausible_light(illuminant, light) || !isfinite(expected_error_deg)) {
        cc_tracker_hold(tracker);
        return CC_ERROR_ARGUMENT;
    }
    if (!cc_tracker_needs_estimate(tracker))
        return CC_ERROR_ARGUMENT;
    double error_deg = expected_error_deg > 0 ? expected_error_deg : USUAL_ERROR_DEG;
    error_deg = fmin(fmax(error_deg, LEAST_ERROR_DEG), MOST_ERROR_DEG);
    tracker->expected_error_deg = expected_error_deg;
    if (tracker->sure && error_deg >= DOUBTFUL_DEG) {
        cc_tracker_hold(tracker);
        return CC_OK;
    }
    tracker->sure |= error_deg < DOUBTFUL_DEG;
    tracker->look.needs_estimate = false;
    take_look(tracker);
    (tracker->started ? correct : start)(tracker, to_chroma(light), error_deg);
    return CC_OK;
}

void cc_tracker_hold(cc_tracker *tracker)
{
    if (tracker && !is_frozen(tracker))
        tracker->holding = true, tracker->look.needs_estimate = false;
}

cc_status cc_tracker_skip(cc_tracker *tracker, double interval_s)
{
    if (!can_advance(tracker, interval_s))
        return CC_ERROR_ARGUMENT;
    if (!is_frozen(tracker))
        advance(tracker, speed_of(tracker) * interval_s);
    return CC_OK;
}

static bool carry(const float matrix[9], cc_chroma *light)
{
    float rgb[3], seen[3];
    to_rgb(*light, rgb);
    for (int row = 0; row < 3; row++)
        seen[row] = matrix[3 * row] * rgb[0] + matrix[3 * row + 1] * rgb[1] + matrix[3 * row + 2] * rgb[2];
    if (!isfinite(seen[0] + seen[1] + seen[2]) || cc_max(seen[0], cc_max(seen[1], seen[2])) <= 0)
        return false;
    *light = to_chroma(seen);
    return true;
}

cc_status cc_tracker_carry_over(cc_tracker *tracker, const float matrix[9])
{
    if (!tracker || !matrix)
        return CC_ERROR_ARGUMENT;
    cc_chroma light = tracker->light, output = tracker->output;
    if (!carry(matrix, &light) || !carry(matrix, &output))
        return CC_ERROR_ARGUMENT;
    tracker->light = light, tracker->output = output;
    tracker->has_key = tracker->look.needs_estimate = false;
    return CC_OK;
}

bool cc_tracker_illuminant(const cc_tracker *tracker, float illuminant[3])
{
    if (!tracker || !illuminant || !tracker->started)
        return false;
    to_rgb(tracker->output, illuminant);
    cc_to_unit_length(illuminant);
    return true;
}

bool cc_tracker_converged(const cc_tracker *tracker)
{
    if (!tracker || !tracker->started)
        return false;
    double ahead_deg = distance_deg(plus(tracker->light, -1, tracker->output));
    return tracker->locked || fmax(ahead_deg, tracker->last_step_deg) <= ARRIVED_DEG;
}
