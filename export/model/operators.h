/* What a generated model.c is made of. Each function writes one row of a tensor: `channels` runs of `width` values,
 * one run after another. `out` overlaps no input. */
#ifndef CC_OPERATORS_H
#define CC_OPERATORS_H

#include <stddef.h>
#include <stdint.h>

/* The row that a tensor is due for at this tick of a pass, or -1. */
static inline int cc_row_due(int tick, int delay, int period, int height)
{
    tick -= delay;
    return tick >= 0 && tick % period == 0 && tick / period < height ? tick / period : -1;
}

/* ---- Value by value ---- */

typedef void cc_unary(float *restrict out, const float *restrict in, int count);
cc_unary cc_op_abs, cc_op_exp, cc_op_log, cc_op_logistic, cc_op_rsqrt, cc_op_sqrt, cc_op_tanh;

/* An operand moves on by its step from one channel to the next. In the `_by` forms, `b` is one value for a run. */
typedef void cc_binary(float *restrict out, const float *restrict a, int a_step, const float *restrict b, int b_step,
                       int channels, int width);
cc_binary cc_op_add, cc_op_sub, cc_op_mul, cc_op_div, cc_op_maximum, cc_op_minimum;
cc_binary cc_op_add_by, cc_op_sub_by, cc_op_mul_by, cc_op_div_by, cc_op_maximum_by, cc_op_minimum_by;

/* ---- Sums and maxima ---- */

/* Take row `y` into `out`, which row 0 starts. */
void cc_op_sum_down(float *restrict out, const float *restrict in, int count, int y);
void cc_op_max_down(float *restrict out, const float *restrict in, int count, int y);

/* `count` results, `step` apart in `in`, each of `terms` values that are `term_step` apart. */
void cc_op_sum_across(float *restrict out, const float *restrict in, int count, int step, int terms, int term_step);
void cc_op_max_across(float *restrict out, const float *restrict in, int count, int step, int terms, int term_step);

/* ---- Matrices ---- */

/* A 1 x 1 convolution. `weights` is inputs x outputs. */
void cc_op_mix(float *restrict out, const float *restrict in, const float *restrict weights,
               const float *restrict biases, int inputs, int outputs, int width);

/* ---- Windows ---- */

/* `width` is the output's. The input is padded at its sides already, and its rows above and below are NULL. */
typedef struct {
    int channels, in_width, width, rows, columns, stride;
} cc_window;

/* `weights` is rows x channels x columns. */
void cc_op_filter(float *restrict out, const float *const rows[], const float *restrict weights, cc_window window);
void cc_op_max_pool(float *restrict out, const float *const rows[], cc_window window);
/* Each window's values as rows x columns x channels channels. */
void cc_op_patches(float *restrict out, const float *const rows[], cc_window window);

/* ---- Moving values ---- */

/* Along one axis, output n lies at input n * step + start, held to the ends. */
typedef struct {
    int inputs;
    float step, start;
} cc_axis;

/* Row `y` of a bilinear resizing of the whole tensor `in`. */
void cc_op_resize(float *restrict out, const float *restrict in, int channels, int width, cc_axis down, cc_axis across,
                  int y);

void cc_op_copy(float *restrict out, const float *restrict in, int count);
void cc_op_gather(float *restrict out, const float *restrict in, int channels, int channel_step, int width,
                  int column_step);
void cc_op_pad(float *restrict out, const float *restrict in, int channels, int width, int left, int right,
               float value);

/* To and from an NPU's int8 row, in which a pixel's channels lie together. */
void cc_op_quantize(int8_t *restrict out, const float *restrict in, int channels, int width, float scale, int zero);
void cc_op_dequantize(float *restrict out, const int8_t *restrict in, int channels, int width, float scale, int zero);

#endif
