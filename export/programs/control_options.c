#include "control_options.h"

#include <stdio.h>

#include "cc_camera.h"
#include "raw_file.h"

static bool take_mode(const char *value, cc_controls *controls)
{
    static const char *const names[] = {"auto",   "incandescent", "tungsten", "fluorescent",
                                        "indoor", "daylight",     "cloudy",   "custom"};
    for (size_t mode = 0; mode < sizeof names / sizeof *names; mode++)
        if (is(value, names[mode])) {
            controls->mode = &CC_MODES[mode];
            return true;
        }
    return false;
}

static bool take(const char *name, const char *value, cc_controls *controls)
{
    char rest;
    cc_range range;
    if (is(name, "--mode"))
        return take_mode(value, controls);
    if (is(name, "--warmth"))
        return sscanf(value, "%f%c", &controls->warmth, &rest) == 1;
    if (sscanf(value, "%f ,%f%c", &range.lowest, &range.highest, &rest) != 2)
        return false;
    bool is_zero = range.lowest == 0 && range.highest == 0;
    if (is(name, "--kelvin-range")) {
        controls->kelvin_range = range;
        return !is_zero;
    }
    controls->duv_range = range;
    controls->no_tint = is_zero;
    return true;
}

bool take_control_options(int *count, char **options, cc_controls *controls)
{
    int others = 0;
    *controls = (cc_controls){.mode = NULL};
    for (int index = 0; index < *count; index++) {
        const char *name = options[index];
        if (!is(name, "--mode") && !is(name, "--warmth") && !is(name, "--kelvin-range") && !is(name, "--duv-range")) {
            options[others++] = options[index];
        } else if (!take(name, ++index < *count ? options[index] : "", controls)) {
            fprintf(stderr, "Error: Cannot use this option's value: %s. See " CONTROL_OPTIONS "\n", name);
            return false;
        }
    }
    *count = others;
    return true;
}
