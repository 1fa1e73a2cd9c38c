/* cc-sdk on the device: everything around the model's invoke. C99, no allocation, no global state; it needs only libm.
 *
 *     frame -> cc_thumbnail -> [ your interpreter ] -> cc_tracker -> cc_gains -> ISP or cc_von_kries
 *
 * Colours are linear camera RGB, in that order. An illuminant is the light's colour; gains are its reciprocal.
 */
#ifndef CC_SDK_H
#define CC_SDK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Below 0 the call was wrong and wrote nothing. Above 0 the frame was fine but shows no light. */
typedef enum {
    CC_ERROR_ABOVE_WHITE = -5,
    CC_ERROR_LEVELS = -4,
    CC_ERROR_BUFFER = -3,
    CC_ERROR_LAYOUT = -2,
    CC_ERROR_ARGUMENT = -1,
    CC_OK = 0,
    CC_NO_SIGNAL_BLACK = 1,
    CC_NO_SIGNAL_CLIPPED = 2,
    CC_NO_SIGNAL_NOISE = 3,
    CC_NO_SIGNAL_CHANNEL = 4
} cc_status;

const char *cc_status_text(cc_status status);

/* ---- Frames ---- */

/* 16-bit samples are in the machine's byte order, at any alignment. CC_RAW10 and CC_RAW12 are MIPI packed mosaics. */
typedef enum { CC_BAYER16 = 1, CC_BAYER8, CC_RAW10, CC_RAW12, CC_RGB16, CC_RGB8 } cc_format;

/* Android's SENSOR_INFO_COLOR_FILTER_ARRANGEMENT plus 1, so that a forgotten pattern is an error. */
typedef enum { CC_RGGB = 1, CC_GRBG, CC_GBRG, CC_BGGR } cc_pattern;

/* Linear data, before any gains or colour matrix. */
typedef struct {
    const void *data;
    size_t size_bytes;
    size_t stride_bytes; /* 0 for unpadded rows; size_bytes must then be exact */
    int width, height;
    cc_format format;
    cc_pattern pattern;   /* ignored for RGB */
    float black_level[4]; /* by position in the 2 x 2 cell, or R, G, B. {64} means 64 for all */
    float white_level;    /* includes black */
} cc_frame;

/* Fill the model's input, height * width * 3 floats. With no signal it is all 0, for which the model gives daylight. */
cc_status cc_thumbnail(const cc_frame *frame, float *tensor, int height, int width);

/* Take the light out: black to 0, white to 65535, the smallest gain 1, highlights neutral. A mosaic stays a mosaic.
 * `out` gets unpadded rows, at most `out_count` values. It may be the data of an unpadded 16-bit frame. */
cc_status cc_von_kries(const cc_frame *frame, const float illuminant[3], uint16_t *out, size_t out_count);

/* ---- From an illuminant, at any scale ---- */

/* Gains with green at 1. */
cc_status cc_gains(const float illuminant[3], float gains[3]);

/* Gains with the smallest at 1, which keep highlights neutral in an ISP that clips. */
cc_status cc_gains_from_one(const float illuminant[3], float gains[3]);

/* A register value with `fraction_bits` after the point, rounded and clamped to 1..max_code. NaN counts as 1.0. */
uint32_t cc_fixed_point(float gain, int fraction_bits, uint32_t max_code);

/* A line of equal colour temperature. For a colour c, (along . c) / (scale . c) is its distance from that line in
 * CIE 1960 uv, and (across . c) / (scale . c) its distance from the Planckian locus. */
typedef struct {
    float mired, along[3], across[3], scale[3], camera_to_srgb[9];
} cc_isotherm;

/* A bundle's cc_camera.h defines CC_CAMERA. */
typedef struct {
    const cc_isotherm *isotherms; /* by rising mired */
    int count;                    /* 0 without a calibrated camera */
} cc_camera;

/* Correlated colour temperature and Duv. False, with nothing written, without a camera or far from any white. */
bool cc_temperature(const cc_camera *camera, const float illuminant[3], float *cct_kelvin, float *duv);

/* The row-major 3x3 from white-balanced camera RGB to linear sRGB. False without a camera. */
bool cc_camera_to_srgb(const cc_camera *camera, const float illuminant[3], float matrix[9]);

/* ---- Video ---- */

typedef struct {
    double rgb[3], weight, age_s;
} cc_average;

/* Start from `cc_tracker tracker = {0};` and assign that again to reset. Only `locked` is yours to set. */
typedef struct {
    bool locked; /* freezes the output; before any signal, at the first estimate */
    bool started, holding;
    double rgb[3], previous[3], jitter_deg, alert_s, skipped_s;
    cc_average steady, run;
} cc_tracker;

/* Call one of these three on every frame. `interval_s` is the time since the frame before. */

/* The model ran. Pass 0 for `expected_error_deg` if it has none. An output that is no colour is held, and an error. */
cc_status cc_tracker_update(cc_tracker *tracker, const float illuminant[3], float expected_error_deg,
                            double interval_s);

/* The frame had no signal: the output holds still until the next update. */
void cc_tracker_hold(cc_tracker *tracker);

/* The frame was not estimated, to save time: the output keeps moving. */
cc_status cc_tracker_skip(cc_tracker *tracker, double interval_s);

/* The filtered light, of unit length. False, with nothing written, until the first update. */
bool cc_tracker_illuminant(const cc_tracker *tracker, float illuminant[3]);

#ifdef __cplusplus
}
#endif
#endif
