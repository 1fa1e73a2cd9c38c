/* cc-sdk on the device. C99, no allocation, no global state; it needs only libm.
 *
 *     frame -> cc_thumbnail -> model -> cc_tracker -> cc_apply_controls -> cc_gains -> ISP or cc_von_kries
 *
 * A bundle's cc_camera.h adds the camera, and two calls that take a frame as far as cc_gains: cc_estimate_illuminant
 * for a still, and cc_track for video.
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
    CC_ERROR_MATRIX_ORDER = -18,
    CC_ERROR_MATRIX = -17,
    CC_ERROR_CALIBRATION = -16,
    CC_ERROR_NO_CAMERA = -15,
    CC_ERROR_CONTROLS = -14,
    CC_ERROR_BLACK_TOO_HIGH = -13, /* this and the next five come only from cc_check_frame */
    CC_ERROR_BLACK_LEFT_IN = -12,
    CC_ERROR_BYTE_ORDER = -11,
    CC_ERROR_ROW_LENGTH = -10,
    CC_ERROR_BLOCKS = -9,
    CC_ERROR_PATTERN = -8,
    CC_ERROR_CURVE = -7,
    CC_ERROR_SHADING = -6,
    CC_ERROR_ABOVE_WHITE = -5,
    CC_ERROR_LEVELS = -4,
    CC_ERROR_BUFFER = -3,
    CC_ERROR_LAYOUT = -2,
    CC_ERROR_ARGUMENT = -1,
    CC_OK = 0,
    CC_NO_SIGNAL_BLACK = 1,
    CC_NO_SIGNAL_CLIPPED = 2,
    CC_NO_SIGNAL_NOISE = 3,
    CC_NO_SIGNAL_CHANNEL = 4,
    CC_NO_SIGNAL_MODEL = 5
} cc_status;

const char *cc_status_text(cc_status status);

/* ---- Frames ---- */

/* 16-bit samples are in the machine's byte order, or big-endian (_BE), at any alignment. CC_RAW10, CC_RAW12 and
 * CC_RAW14 are MIPI's packed mosaics, which libcamera calls _CSI2P. The last five are GenICam's, such as BayerRG12p
 * and BayerRG12Packed. The three packings of one depth differ, and cannot be told apart by a buffer's size. */
typedef enum {
    CC_BAYER16 = 1, CC_BAYER8, CC_RAW10, CC_RAW12, CC_RGB16, CC_RGB8, CC_RAW14, CC_BAYER16_BE, CC_RGB16_BE,
    CC_BAYER10P, CC_BAYER12P, CC_BAYER14P, CC_BAYER10_PACKED, CC_BAYER12_PACKED
} cc_format;

/* The first four are Android's SENSOR_INFO_COLOR_FILTER_ARRANGEMENT plus 1, so that a forgotten pattern is an error.
 * In the others each colour covers a block of pixels: 2 x 2 is quad Bayer. */
typedef enum {
    CC_RGGB = 1, CC_GRBG, CC_GBRG, CC_BGGR,
    CC_RGGB_2X2, CC_GRBG_2X2, CC_GBRG_2X2, CC_BGGR_2X2,
    CC_RGGB_3X3, CC_GRBG_3X3, CC_GBRG_3X3, CC_BGGR_3X3,
    CC_RGGB_4X4, CC_GRBG_4X4, CC_GBRG_4X4, CC_BGGR_4X4
} cc_pattern;

/* Linear data, before any gains or colour matrix. */
typedef struct {
    const void *data;
    size_t size_bytes;
    size_t stride_bytes; /* 0 for unpadded rows; size_bytes must then be exact */
    int width, height;
    cc_format format;
    cc_pattern pattern;   /* ignored for RGB */
    float black_level[4]; /* by position in the 2 x 2 cell of pixels or blocks, or R, G, B. {64} means 64 for all */
    float white_level;    /* includes black */
} cc_frame;

/* Fill the model's input, height * width * 3 floats. With no signal it is all 0, for which the model gives daylight. */
cc_status cc_thumbnail(const cc_frame *frame, float *tensor, int height, int width);

/* Take the light out: black to 0, white to 65535, the smallest gain 1, highlights neutral. A mosaic stays a mosaic.
 * `out` gets unpadded rows, at most `out_count` values. It may be the data of an unpadded 16-bit frame. */
cc_status cc_von_kries(const cc_frame *frame, const float illuminant[3], uint16_t *out, size_t out_count);

/* ---- Lens shading and companding ---- */

/* Gains by row, column and channel, interpolated bilinearly. The corner samples sit on the frame's corner pixels.
 * The channels are R, G, B, or as in Android's LensShadingMap: R, green of even rows, green of odd rows, B. */
typedef struct {
    const float *gains; /* NULL for none; else above 0 and up to 64 */
    int rows, columns, channels;
} cc_shading;

/* What the sensor's codes still need. Start from {0}, which is nothing. */
typedef struct {
    cc_shading shading; /* applies after black is subtracted; clipping is judged before it */
    const float *curve; /* the linear value of each code, never falling; black and white are then in these units */
    size_t curve_length;
} cc_corrections;

/* cc_thumbnail and cc_von_kries, with corrections. Those may be NULL. */
cc_status cc_thumbnail_with(const cc_frame *frame, const cc_corrections *corrections, float *tensor, int height,
                            int width);
cc_status cc_von_kries_with(const cc_frame *frame, const cc_corrections *corrections, const float illuminant[3],
                            uint16_t *out, size_t out_count);

/* Fill `curve` by joining knees with straight lines: `count` pairs of a code and its linear value. The ends hold. */
cc_status cc_curve_from_knees(const float *knees, int count, float *curve, size_t curve_length);

/* A Raspberry Pi tuning file's tables. A bundle's cc_camera.h defines CC_SHADING_TABLES. */
typedef struct {
    int rows, columns, count;    /* count is 0 if the camera has no tables */
    const float *kelvin;         /* count rising temperatures */
    const float *colors;         /* count x rows x columns x (red, blue), at the centres of cells */
    const float *luminance;      /* rows x columns */
    int white_count;
    const float *whites;         /* white_count x (B / (R + B) of a white, kelvin), rising */
} cc_shading_tables;

/* The part of the sensor that a frame shows, as libcamera states it. {0} is all of it, with no flip. */
typedef struct {
    int x, y, width, height, sensor_width, sensor_height;
    bool hflip, vflip;
} cc_sensor_mode;

/* The map for a light, such as the tracker's. `mode` may be NULL. `gains` needs room for CC_SHADING_VALUES floats, and
 * must outlive `shading`. With no tables, `shading` is set to none. */
cc_status cc_shading_for_light(const cc_shading_tables *tables, const cc_sensor_mode *mode, const float illuminant[3],
                               float *gains, size_t gains_count, cc_shading *shading);

/* The same before the light is known, from the frame's own colours. It sets the shading in `corrections`: to none for
 * RGB, which an ISP has corrected. */
cc_status cc_shading_for_frame(const cc_shading_tables *tables, const cc_sensor_mode *mode, const cc_frame *frame,
                               float *gains, size_t gains_count, cc_corrections *corrections);

/* ---- A light map ---- */

/* chromanet_map's output, height * width * 3 floats, as an ISP takes it: one illuminant for cc_gains, and a shading
 * table of rows x columns nodes with gains from 1 up. 2 * height + 1 by 2 * width + 1 nodes keep all detail.
 * `lens`, which may be NULL, is multiplied in. `gains` needs room for 3 floats a node, or 4 if `lens` has 4, and must
 * outlive `grid`. To apply the two in software, give them to cc_von_kries_with. */
cc_status cc_light_grid(const float *light_map, int height, int width, const cc_shading *lens, int rows, int columns,
                        float *gains, size_t gains_count, float illuminant[3], cc_shading *grid);

/* ---- An ISP's statistics ---- */

typedef struct {
    const float *sums;      /* rows x columns x (R, G, B), with black subtracted */
    const uint32_t *counts; /* rows x columns: the pixels in each sum. A zone with none is masked */
    int rows, columns;
    float white_level;       /* of one pixel, above black */
    float gains[3];          /* what the ISP applied before it measured, or {0} */
    float camera_to_srgb[9]; /* and then this, row by row, or {0} */
    cc_shading shading;      /* only if the ISP measures before it corrects shading. One gain per zone will do */
} cc_statistics;

/* cc_thumbnail for statistics. The gains and the matrix are undone, so the loop cannot feed on itself. */
cc_status cc_statistics_thumbnail(const cc_statistics *statistics, float *tensor, int height, int width);

/* ---- Bring-up ---- */

/* Whether the pixels fit what the frame states: its pattern, byte order, row length and levels; and whether a map or
 * a curve is the wrong way round. Call it once, on a lit frame, not on each. With CC_ERROR_PATTERN or CC_ERROR_BLOCKS,
 * `likely` gets a pattern that fits. Red and blue exchanged (CC_BGGR for CC_RGGB) always pass, and may be so in
 * `likely` too. `corrections` and `likely` may be NULL. */
cc_status cc_check_frame(const cc_frame *frame, const cc_corrections *corrections, cc_pattern *likely);

/* ---- From an illuminant, at any scale ---- */

/* Gains with green at 1. */
cc_status cc_gains(const float illuminant[3], float gains[3]);

/* Gains with the smallest at 1, which keep highlights neutral in an ISP that clips. */
cc_status cc_gains_from_one(const float illuminant[3], float gains[3]);

/* A register value with `fraction_bits` after the point, rounded and clamped to 1..max_code. NaN counts as 1.0. */
uint32_t cc_fixed_point(float gain, int fraction_bits, uint32_t max_code);

/* ---- Cameras ---- */

/* A line of equal colour temperature. For a colour c, (along . c) / (scale . c) is its distance from that line in
 * CIE 1960 uv, and (across . c) / (scale . c) its distance from the Planckian locus. */
typedef struct {
    float mired, along[3], across[3], scale[3], camera_to_srgb[9];
} cc_isotherm;

#define CC_CAMERA_FORMAT_VERSION 2
#define CC_MOST_MATRICES 36

/* All that the library knows about one camera. It may be copied by assignment, and {0} is no camera.
 * It comes from cc_camera_from_matrices, from `cc-sdk export -o NAME.h`, or with a bundle as CC_CAMERA. */
typedef struct {
    const cc_isotherm *isotherms; /* only the header of a bundle of format 1 has these, in place of all that follows */
    int count;
    int matrix_count;
    float kelvin[CC_MOST_MATRICES]; /* rising */
    float xyz_to_camera[CC_MOST_MATRICES][9];
    float camera_to_reference[9]; /* from raw RGB to the colour space that the networks work in */
    float daylight_white[3];      /* the raw RGB of a white under D65, of unit length */
    float unit_ratios[3];         /* what cc_camera_for_unit has multiplied in */
    const cc_shading_tables *shading_tables; /* a tuning file's, or NULL */
} cc_camera;

/* Make a camera from its colour matrices as DNG's ColorMatrix and Android's SENSOR_COLOR_TRANSFORM state them: from XYZ
 * to raw RGB, row by row, at any scale. Each is for a light of 1800 to 15000 K, such as 2856 for illuminant A and 6504
 * for D65, in either order. With one matrix, pass NULL and 0 for the second. If there is a CameraCalibration or a
 * SENSOR_CALIBRATION_TRANSFORM, multiply each matrix by its own from the left.
 * Matrices that no sensor has are refused. */
cc_status cc_camera_from_matrices(cc_camera *camera, const float xyz_to_camera_1[9], float kelvin_1,
                                  const float xyz_to_camera_2[9], float kelvin_2);

/* Make the camera of one manufactured module from that of its design's golden module, which may be the same object.
 * `red` and `blue` are this module's R/G and B/G divided by the golden module's, from 2/3 to 1.5. */
cc_status cc_camera_for_unit(cc_camera *unit, const cc_camera *golden, float red, float blue);

/* The same light as another camera sees it, of unit length. `converted` may be `illuminant`. */
cc_status cc_light_for_camera(const cc_camera *from, const cc_camera *to, const float illuminant[3],
                              float converted[3]);

/* Correlated colour temperature and Duv. False, with nothing written, without a camera or far from any white. */
bool cc_temperature(const cc_camera *camera, const float illuminant[3], float *cct_kelvin, float *duv);

/* The row-major 3x3 from white-balanced camera RGB to linear sRGB. False without a camera. */
bool cc_camera_to_srgb(const cc_camera *camera, const float illuminant[3], float matrix[9]);

/* ---- Controls. All need a calibrated camera ---- */

typedef struct {
    float lowest, highest;
} cc_range;

/* Start from {0}, which changes nothing. */
typedef struct {
    const cc_range *mode;  /* the kelvin that the light can have: a bundle's CC_MODE_TUNGSTEN..., or your own */
    float warmth;          /* the share of a warm light's cast to leave in, 0 to 1 */
    cc_range kelvin_range; /* bounds the result, which is also within 1500 to 25000 K */
    cc_range duv_range;    /* likewise, from -0.05 to 0.05 */
    bool no_tint;          /* a duv_range of 0 to 0 */
} cc_controls;

/* Whether the values are possible. The two calls after it check that too. `controls` may be NULL. */
cc_status cc_check_controls(const cc_camera *camera, const cc_controls *controls);

/* Move an estimate, or the tracker's output, to where the controls want it. */
cc_status cc_apply_controls(const cc_camera *camera, const cc_controls *controls, float illuminant[3]);

/* Manual white balance: the light of this temperature and Duv, of unit length. */
cc_status cc_light_at(const cc_camera *camera, float cct_kelvin, float duv, float illuminant[3]);

/* ---- Video ---- */

/* The tracker's own types. A chroma is log(R / G) and log(B / G), and a glance is a thumbnail of 16 x 16 cells. */
typedef struct {
    double red, blue;
} cc_chroma;

typedef struct {
    float cells[16 * 16 * 3];
} cc_glance;

typedef struct {
    cc_glance glance;
    cc_chroma shift;
    double scatter, novelty, interval_s;
    bool renews_key, needs_estimate;
} cc_look;

/* Start from `cc_tracker tracker = {0};` and assign that again to reset. It takes about 6 KB. */
typedef struct {
    bool locked;              /* yours to set: freezes the output; before any signal, at the first estimate */
    float speed;              /* yours to set: 2 settles twice as fast; up to 100. Left at 0, it is 1 */
    float expected_error_deg; /* yours to read: that of the latest estimate */
    bool started, holding, sure, has_key;
    cc_chroma light, output, followed, withheld;
    double variance, novelty, surprise, last_step_deg, since_estimate_s;
    cc_glance key;
    cc_look look;
    float camera_to_reference[9];
} cc_tracker;

/* With the bundle's own model, cc_track does all of the following. If you run the model yourself, give every frame to
 * one of the next three calls. `interval_s` is the time since the frame before, and `corrections` may be NULL. */
cc_status cc_tracker_look(cc_tracker *tracker, const cc_frame *frame, const cc_corrections *corrections,
                          double interval_s);
cc_status cc_tracker_look_at_statistics(cc_tracker *tracker, const cc_statistics *statistics, double interval_s);

/* For a frame that is not looked at, to save time or while the model is busy: the output keeps moving. */
cc_status cc_tracker_skip(cc_tracker *tracker, double interval_s);

/* Whether the model should run on the frame that was last looked at. If so, answer with one of the next two calls. */
bool cc_tracker_needs_estimate(const cc_tracker *tracker);

/* The model's answer, without controls. Pass 0 for `expected_error_deg` if it has none. An answer that was not asked
 * for is an error. So is one that is no colour, and the tracker then holds. */
cc_status cc_tracker_add_estimate(cc_tracker *tracker, const float illuminant[3], float expected_error_deg);

/* The frame had no signal: the output holds still until the next estimate. */
void cc_tracker_hold(cc_tracker *tracker);

/* The frames from now on are this camera's, which may be NULL for none. If it is another than before, the tracker
 * carries its light over, even when it is locked. To or from no camera it starts afresh, so call this from the first
 * frame on. */
cc_status cc_tracker_set_camera(cc_tracker *tracker, const cc_camera *camera);

/* The same by a matrix of your own, which takes the old raw RGB to the new, row by row. */
cc_status cc_tracker_carry_over(cc_tracker *tracker, const float matrix[9]);

/* The tracked light before any controls, of unit length. False, with nothing written, until the first estimate. */
bool cc_tracker_illuminant(const cc_tracker *tracker, float illuminant[3]);

/* False until there is a light, and while the output is on its way to a new one. A locked light has converged. */
bool cc_tracker_converged(const cc_tracker *tracker);

#ifdef __cplusplus
}
#endif
#endif
