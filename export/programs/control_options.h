/* The options of `cc-sdk estimate` for modes, limits and warmth. */
#ifndef CONTROL_OPTIONS_H
#define CONTROL_OPTIONS_H

#include "cc_sdk.h"

#define CONTROL_OPTIONS \
    "[--mode auto|incandescent|tungsten|fluorescent|indoor|daylight|cloudy|custom] [--kelvin-range LOW,HIGH] " \
    "[--duv-range LOW,HIGH] [--warmth 0..1]"

/* Take these out of `options`, and lower `count`. It prints why it fails. */
bool take_control_options(int *count, char **options, cc_controls *controls);

#endif
