/* What the library's files share. */
#ifndef CC_INTERNAL_H
#define CC_INTERNAL_H

#include "cc_sdk.h"

/* A checked frame. A site is a position in the Bayer cell, or a channel of RGB. */
typedef struct {
    const uint8_t *data;
    size_t stride_bytes;
    cc_format format;
    int width, height, period, sites;
    unsigned red_site;
    float site_black[4], highest_black, span;
} cc_view;

/* The sparse grid that an estimate looks at. */
typedef struct {
    const cc_view *view;
    int rows, columns, top, left, row_step, column_step;
} cc_grid;

/* A pixel or Bayer cell less black. `peak` is its largest stored value; a masked one is 0 throughout. */
typedef struct {
    float rgb[3], peak;
} cc_sample;

/* One pass over a grid: its extremes, its channel sums, and how many peaks pass black, white and far more. */
typedef struct {
    float top, lowest;
    long unmasked, at_white, far_above_white;
    double sums[3];
} cc_survey;

cc_status cc_view_frame(const cc_frame *frame, cc_view *view);
/* The stored values of a row: `width` of them for a mosaic, three times that for RGB. */
void cc_read_row(const cc_view *view, int y, uint16_t *row);

cc_grid cc_grid_over(const cc_view *view, int per_axis);
cc_sample cc_sample_at(const cc_grid *grid, int row, int column);
cc_survey cc_survey_grid(const cc_grid *grid);

/* The level above black at which the frame really clips. */
cc_status cc_clip_level(const cc_grid *grid, const cc_survey *survey, float *level);

/* Scale a colour so that its largest channel is 1 and none is under 0.01. False unless all are finite and above 0. */
bool cc_plausible_light(const float illuminant[3], float light[3]);

static inline float cc_min(float a, float b) { return a < b ? a : b; }
static inline float cc_max(float a, float b) { return a > b ? a : b; }

#endif
