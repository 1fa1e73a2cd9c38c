/* Filtering over time. It mirrors cc_sdk/estimation/tracking/light_filter.py. */
#include <math.h>
#include <string.h>

#include "internal.h"

#define DEGREES_PER_RADIAN 57.29577951308232

static double share_of(double interval_s, double time_constant_s) { return -expm1(-interval_s / time_constant_s); }
static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
static double speed_of(const cc_tracker *tracker) { return tracker->speed > 0 ? tracker->speed : 1; }

static bool can_advance(const cc_tracker *tracker, double interval_s)
{
    return tracker && tracker->speed >= 0 && tracker->speed <= FASTEST_SPEED && interval_s >= 0 &&
           interval_s <= LONGEST_INTERVAL_S;
}

static double angle_deg(const double a[3], const double b[3])
{
    return DEGREES_PER_RADIAN * acos(fmin(dot(a, b) / sqrt(dot(a, a) * dot(b, b)), 1));
}

static void move_towards(double rgb[3], const double target[3], double share)
{
    for (int color = 0; color < 3; color++)
        rgb[color] += share * (target[color] - rgb[color]);
}

static cc_average empty_average(const double rgb[3]) { return (cc_average){{rgb[0], rgb[1], rgb[2]}, 0, 0}; }

static void add(cc_average *average, const double rgb[3], double weight, double interval_s, double memory_s)
{
    average->age_s += interval_s;
    bool is_young = average->age_s < CONFIRM_S + interval_s;
    double share = is_young ? interval_s / average->age_s : share_of(interval_s, memory_s);
    average->weight += share * (weight - average->weight);
    move_towards(average->rgb, rgb, share * weight / average->weight);
}

static double trusted_s(const cc_average *average, double trusted_weight)
{
    return average->age_s * fmin(1, average->weight / trusted_weight);
}

static void start(cc_tracker *tracker, const double rgb[3], double weight)
{
    memcpy(tracker->rgb, rgb, sizeof tracker->rgb);
    memcpy(tracker->previous, rgb, sizeof tracker->previous);
    memcpy(tracker->recent, rgb, sizeof tracker->recent);
    tracker->steady = tracker->run = tracker->rest = empty_average(rgb);
    add(&tracker->steady, rgb, weight, speed_of(tracker) * FRAME_INTERVAL_S, STEADY_S);
    tracker->started = true;
}

static void follow_runs(cc_tracker *tracker, const double rgb[3], double weight, double interval_s)
{
    cc_average *steady = &tracker->steady, *run = &tracker->run;
    double step = angle_deg(rgb, tracker->previous), distance = angle_deg(rgb, steady->rgb);
    if (step > fmax(JUMP_DEG, fmax(JUMP_JITTERS * tracker->jitter_deg, distance / 2)))
        tracker->alert_s = ALERT_S;
    else if (distance <= JUMP_DEG)
        tracker->alert_s = fmax(tracker->alert_s - interval_s, 0);
    tracker->jitter_deg += share_of(interval_s, JITTER_S) * (fmin(step, JUMP_DEG) - tracker->jitter_deg);
    memcpy(tracker->previous, rgb, sizeof tracker->previous);

    add(steady, rgb, weight, interval_s, STEADY_S);
    bool is_alert = tracker->alert_s > 0, is_away = distance > (is_alert ? JUMP_DEG : CREEP_DEG);
    if (!is_away || angle_deg(rgb, run->rgb) > fmax(SCATTER * distance, JUMP_JITTERS * tracker->jitter_deg / 2))
        *run = empty_average(rgb);
    if (!is_away)
        return;
    add(run, rgb, weight, run->age_s > 0 ? interval_s : interval_s / 2, STEADY_S);
    double trusted_weight = (is_alert ? JUMP_TRUST : CREEP_TRUST) * steady->weight;
    trusted_weight = fmin(trusted_weight, SURE_ERRORS * SURE_ERRORS / (distance * distance));
    if (trusted_s(run, trusted_weight) >= CONFIRM_S) {
        *steady = *run;
        *run = empty_average(rgb);
        tracker->alert_s = ALERT_S;
    }
}

static void follow_rest(cc_tracker *tracker, const double rgb[3], double weight, double interval_s)
{
    cc_average *steady = &tracker->steady, *rest = &tracker->rest;
    move_towards(tracker->recent, rgb, share_of(interval_s, RECENT_S));
    if (angle_deg(tracker->recent, rest->rgb) > fmax(REST_DEG, tracker->jitter_deg))
        *rest = empty_average(rgb);
    add(rest, rgb, weight, interval_s, REST_MEAN_S);
    double rested_s = tracker->alert_s > 0 ? trusted_s(rest, JUMP_TRUST * steady->weight) : rest->age_s;
    double distance = angle_deg(rest->rgb, steady->rgb);
    if (rested_s >= REST_S && distance > NEAR_DEG)
        move_towards(steady->rgb, rest->rgb, share_of(interval_s, GLIDE_S) * (1 - NEAR_DEG / distance));
}

static void observe(cc_tracker *tracker, const double rgb[3], double weight, double interval_s)
{
    const double doubtful_weight = 1 / (DOUBTFUL_DEG * DOUBTFUL_DEG);
    const cc_average known = tracker->steady;
    if (weight <= doubtful_weight && doubtful_weight < known.weight) {
        rgb = known.rgb;
        weight = known.weight;
    }
    follow_runs(tracker, rgb, weight, interval_s);
    follow_rest(tracker, rgb, weight, interval_s);
}

static void advance(cc_tracker *tracker, double interval_s)
{
    if (tracker->alert_s <= 0)
        interval_s *= fmin(fmax(angle_deg(tracker->rgb, tracker->steady.rgb) / SMALL_GLIDE_DEG, LEAST_PACE), 1);
    move_towards(tracker->rgb, tracker->steady.rgb, share_of(interval_s, GLIDE_S));
}

cc_status cc_tracker_update(cc_tracker *tracker, const float illuminant[3], float expected_error_deg, double interval_s)
{
    float light[3];
    if (!can_advance(tracker, interval_s))
        return CC_ERROR_ARGUMENT;
    if (!cc_plausible_light(illuminant, light) || !isfinite(expected_error_deg)) {
        cc_tracker_hold(tracker);
        return CC_ERROR_ARGUMENT;
    }
    double rgb[3] = {light[0], light[1], light[2]}, length = sqrt(dot(rgb, rgb));
    for (int color = 0; color < 3; color++)
        rgb[color] /= length;
    double error_deg = expected_error_deg > 0 ? expected_error_deg : USUAL_ERROR_DEG;
    error_deg = fmin(fmax(error_deg, LEAST_ERROR_DEG), MOST_ERROR_DEG);
    interval_s *= speed_of(tracker);
    double weight = 1 / (error_deg * error_deg), since_estimate_s = tracker->skipped_s + interval_s;

    if (!tracker->started) {
        start(tracker, rgb, weight);
    } else if (!tracker->locked) {
        if (since_estimate_s > 0)
            observe(tracker, rgb, weight, since_estimate_s);
        advance(tracker, interval_s);
    }
    tracker->skipped_s = 0;
    tracker->holding = false;
    return CC_OK;
}

void cc_tracker_hold(cc_tracker *tracker)
{
    if (tracker) {
        tracker->skipped_s = 0;
        tracker->holding = true;
    }
}

cc_status cc_tracker_skip(cc_tracker *tracker, double interval_s)
{
    if (!can_advance(tracker, interval_s))
        return CC_ERROR_ARGUMENT;
    if (tracker->locked)
        return CC_OK;
    interval_s *= speed_of(tracker);
    tracker->skipped_s += interval_s;
    if (tracker->started && !tracker->holding)
        advance(tracker, interval_s);
    return CC_OK;
}

bool cc_tracker_illuminant(const cc_tracker *tracker, float illuminant[3])
{
    if (!tracker || !illuminant || !tracker->started)
        return false;
    double length = sqrt(dot(tracker->rgb, tracker->rgb));
    for (int color = 0; color < 3; color++)
        illuminant[color] = (float)(tracker->rgb[color] / length);
    return true;
}

bool cc_tracker_converged(const cc_tracker *tracker)
{
    if (!tracker || !tracker->started)
        return false;
    return tracker->locked || (angle_deg(tracker->rgb, tracker->steady.rgb) <= ARRIVED_DEG &&
                               angle_deg(tracker->rgb, tracker->recent) <= AGREEING_DEG);
}
