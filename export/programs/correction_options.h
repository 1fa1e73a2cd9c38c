/* The options of `cc-sdk estimate` for lens shading, companding and the checks. */
#ifndef CORRECTION_OPTIONS_H
#define CORRECTION_OPTIONS_H

#include "cc_sdk.h"

#define CORRECTION_OPTIONS \
    "[--shading FILE.npy|none] [--sensor-size WxH --sensor-crop X,Y,W,H] [--flip h|v|hv] [--curve FILE.npy] " \
    "[--no-pixel-checks]"

typedef struct {
    cc_corrections corrections;
    cc_sensor_mode mode;
    bool is_shading_stated, is_trusted;
    float *gains, *curve; /* what `corrections` points to */
} correction_options;

/* These options and a raw file's. It reorders `options`, and prints why it fails. Free `found` either way. */
bool parse_all_options(int count, char **options, cc_frame *frame, correction_options *found);
void free_correction_options(correction_options *options);

#endif
