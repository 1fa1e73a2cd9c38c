#include "correction_options.h"

#include <stdio.h>
#include <stdlib.h>

#include "npy_file.h"
#include "raw_file.h"

#define CODES 65536

static bool take_shading(const char *path, correction_options *found)
{
    int shape[3] = {0, 0, 0};
    free(found->gains);
    found->gains = is(path, "none") ? NULL : read_npy(path, shape);
    found->corrections.shading = (cc_shading){found->gains, shape[0], shape[1], shape[2]};
    found->is_shading_stated = true;
    return found->gains || is(path, "none");
}

/* A linear value for each code, or rows of a code and its linear value. */
static bool take_curve(const char *path, correction_options *found)
{
    int shape[3];
    float *values = read_npy(path, shape);
    free(found->curve);
    found->corrections.curve = found->curve = values;
    if (!values || shape[1] == 0) {
        found->corrections.curve_length = values ? (size_t)shape[0] : 0;
        return values;
    }
    float last_code = shape[1] == 2 && shape[2] == 0 ? values[2 * (shape[0] - 1)] : 0;
    size_t length = last_code >= 1 && last_code <= CODES ? (size_t)last_code + 1 : 0;
    found->corrections.curve = found->curve = length ? malloc(length * sizeof *values) : NULL;
    found->corrections.curve_length = length;
    bool is_done = cc_curve_from_knees(values, shape[0], found->curve, length) == CC_OK;
    if (!is_done)
        fprintf(stderr, "Error: %s.\n", cc_status_text(CC_ERROR_CURVE));
    free(values);
    return is_done;
}

static bool take_mode(const char *name, const char *value, cc_sensor_mode *mode)
{
    float given[4];
    if (is(name, "--flip")) {
        mode->hflip = is(value, "h") || is(value, "hv");
        mode->vflip = is(value, "v") || is(value, "hv");
        return mode->hflip || mode->vflip;
    }
    if (is(name, "--sensor-size") && parse_numbers(value, 'x', true, given, 2) == 2) {
        mode->sensor_width = (int)given[0], mode->sensor_height = (int)given[1];
        return true;
    }
    if (is(name, "--sensor-crop") && parse_numbers(value, ',', true, given, 4) == 4) {
        mode->x = (int)given[0], mode->y = (int)given[1], mode->width = (int)given[2], mode->height = (int)given[3];
        return true;
    }
    return false;
}

bool parse_all_options(int count, char **options, cc_frame *frame, correction_options *found)
{
    int others = 0;
    bool has_white = false;
    *found = (correction_options){.gains = NULL};
    for (int index = 0; index < count; index++) {
        const char *name = options[index], *value = index + 1 < count ? options[index + 1] : "";
        bool is_mode = is(name, "--flip") || is(name, "--sensor-size") || is(name, "--sensor-crop");
        has_white = has_white || is(name, "--white-level");
        if (is(name, "--no-pixel-checks")) {
            found->is_trusted = true;
        } else if (!is_mode && !is(name, "--shading") && !is(name, "--curve")) {
            options[others++] = options[index];
        } else if (is_mode ? take_mode(name, value, &found->mode)
                           : (is(name, "--curve") ? take_curve : take_shading)(value, found)) {
            index++;
        } else {
            fprintf(stderr, "Error: Cannot use this option's value: %s. See " CORRECTION_OPTIONS "\n", name);
            return false;
        }
    }
    if (!parse_frame_options(others, options, frame))
        return false;
    if (found->curve && !has_white) {
        size_t highest = (size_t)frame->white_level, last = found->corrections.curve_length - 1;
        frame->white_level = found->curve[highest < last ? highest : last];
    }
    return true;
}

void free_correction_options(correction_options *options)
{
    free(options->gains);
    free(options->curve);
}
