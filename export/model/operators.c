/* Plain loops, shaped so that compilers vectorise them at -O2. */
#include "operators.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define LANES 4

/* `statement` for each x. At -O2, GCC vectorises only a loop of a fixed length, and Clang prefers the plain one. */
#ifdef __clang__
#define EACH(count, statement) \
    _Pragma("clang loop interleave(disable)") for (ptrdiff_t x = 0; x < (count); x++) statement
#else
#define EACH(count, statement) \
    do { \
        ptrdiff_t x = 0; \
        while (x + LANES <= (count)) \
            for (int lane = 0; lane < LANES; lane++, x++) \
                statement; \
        for (; x < (count); x++) \
            statement; \
    } while (0)
#endif

#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define ADD(a, b) ((a) + (b))
#define SUB(a, b) ((a) - (b))
#define MUL(a, b) ((a) * (b))
#define DIV(a, b) ((a) / (b))

/* ---- Value by value ---- */

#define UNARY(name, value) \
    void cc_op_##name(float *restrict out, const float *restrict in, int count) { EACH(count, out[x] = (value)); }

UNARY(abs, fabsf(in[x]))
UNARY(exp, expf(in[x]))
UNARY(logistic, 1 / (1 + expf(-in[x])))
UNARY(rsqrt, 1 / sqrtf(in[x]))
UNARY(sqrt, sqrtf(in[x]))
UNARY(tanh, tanhf(in[x]))

#define BINARY(name, OPERATION) \
    void cc_op_##name(float *restrict out, const float *restrict a, int a_step, const float *restrict b, int b_step, \
                      int channels, int width) \
    { \
        for (; channels > 0; channels--, out += width, a += a_step, b += b_step) \
            EACH(width, out[x] = OPERATION(a[x], b[x])); \
    } \
    void cc_op_##name##_by(float *restrict out, const float *restrict a, int a_step, const float *restrict b, \
                           int b_step, int channels, int width) \
    { \
        for (; channels > 0; channels--, out += width, a += a_step, b += b_step) { \
            const float value = *b; \
            EACH(width, out[x] = OPERATION(a[x], value)); \
        } \
    }

BINARY(add, ADD)
BINARY(sub, SUB)
BINARY(mul, MUL)
BINARY(div, DIV)
BINARY(maximum, MAXIMUM)
BINARY(minimum, MINIMUM)

/* IEEE 754 single precision. */
#define FRACTION_BITS 23
#define BITS_OF_ONE 0x3f800000u
#define BITS_OF_ROOT_HALF 0x3f3504f3u
#define BITS_OF_LEAST_NORMAL 0x00800000u
#define BITS_OF_INFINITY 0x7f800000u

typedef union {
    float value;
    uint32_t bits;
} float_bits;

/* With value = 2^n m and m near 1, this is n ln 2 + 2 artanh((m - 1) / (m + 1)). The series leaves out 3e-8. */
static inline float log_of_normal(float value)
{
    float_bits m = {value};
    uint32_t exponent = (m.bits + (BITS_OF_ONE - BITS_OF_ROOT_HALF)) >> FRACTION_BITS;
    m.bits += BITS_OF_ONE - (exponent << FRACTION_BITS);
    float s = (m.value - 1) / (m.value + 1), square = s * s;
    float series = 2 + square * (2.0f / 3 + square * (2.0f / 5 + square * (2.0f / 7)));
    return (float)((int32_t)exponent - (int32_t)(BITS_OF_ONE >> FRACTION_BITS)) * 0.69314718f + s * series;
}

/* The top bit is set unless the value is positive, finite and normal. */
static inline uint32_t oddity(float value)
{
    float_bits given = {value};
    return (given.bits - BITS_OF_LEAST_NORMAL) | (BITS_OF_INFINITY - 1 - given.bits);
}

/* A call of logf for each value would take as long as the rest of a model. */
void cc_op_log(float *restrict out, const float *restrict in, int count)
{
    uint32_t odd = 0;
    EACH(count, (odd |= oddity(in[x]), out[x] = log_of_normal(in[x])));
    for (int x = 0; odd >> 31 && x < count; x++)
        out[x] = logf(in[x]);
}

/* ---- Sums and maxima ---- */

#define REDUCTION(name, OPERATION) \
    void cc_op_##name##_down(float *restrict out, const float *restrict in, int count, int y) \
    { \
        if (y == 0) \
            cc_op_copy(out, in, count); \
        else \
            EACH(count, out[x] = OPERATION(out[x], in[x])); \
    } \
    void cc_op_##name##_across(float *restrict out, const float *restrict in, int count, int step, int terms, \
                               int term_step) \
    { \
        for (int index = 0; index < count; index++, in += step) { \
            float found = in[0]; \
            for (int term = 1; term < terms; term++) \
                found = OPERATION(found, in[term * term_step]); \
            out[index] = found; \
        } \
    }

REDUCTION(sum, ADD)
REDUCTION(max, MAXIMUM)

/* ---- Matrices ---- */

#define TILE_WIDTH (3 * LANES)
#define TILE_OUTPUTS 2

static inline void fill(float *restrict out, float value, int count) { EACH(count, out[x] = value); }

static inline void add_scaled(float *restrict out, const float *restrict in, float weight, int count)
{
    EACH(count, out[x] += weight * in[x]);
}

/* On a microcontroller, GCC would leave the lanes a loop over memory. */
#if defined __GNUC__ && __GNUC__ >= 8 && !defined __SSE2__ && !defined __ARM_NEON
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

/* Each vector of a tile's sums has its own name, so that it stays in a register. */
#define TILE(DO) DO(0, 0) DO(0, 4) DO(0, 8) DO(1, 0) DO(1, 4) DO(1, 8)
#define START(o, x) float sums_##o##_##x[LANES] = {biases[o], biases[o], biases[o], biases[o]};
#define GROW(o, x) \
    UNROLLED for (int lane = 0; lane < LANES; lane++) \
        sums_##o##_##x[lane] += weights[o] * in[x + lane];
#define STORE(o, x) memcpy(out + o * width + x, sums_##o##_##x, sizeof sums_##o##_##x);

static void mix_tile(float *restrict out, const float *restrict in, const float *restrict weights,
                     const float *restrict biases, int inputs, int outputs, ptrdiff_t width)
{
    TILE(START)
    for (; inputs > 0; inputs--, in += width, weights += outputs) {
        TILE(GROW)
    }
    TILE(STORE)
}

void cc_op_mix(float *restrict out, const float *restrict in, const float *restrict weights,
               const float *restrict biases, int inputs, int outputs, int width)
{
    if (width == 1) {
        cc_op_copy(out, biases, outputs);
        for (int input = 0; input < inputs; input++)
            add_scaled(out, weights + input * outputs, in[input], outputs);
        return;
    }
    int tiled_outputs = outputs - outputs % TILE_OUTPUTS, tiled_width = width - width % TILE_WIDTH;
    for (int output = 0; output < tiled_outputs; output += TILE_OUTPUTS)
        for (int x = 0; x < tiled_width; x += TILE_WIDTH)
            mix_tile(out + output * width + x, in + x, weights + output, biases + output, inputs, outputs, width);
    for (int output = 0; output < outputs; output++) {
        int first = output < tiled_outputs ? tiled_width : 0;
        float *rest = out + output * width + first;
        fill(rest, biases[output], width - first);
        for (int input = 0; first < width && input < inputs; input++)
            add_scaled(rest, in + input * width + first, weights[input * outputs + output], width - first);
    }
}

/* ---- Windows ---- */

static void filter_row(float *restrict out, const float *restrict in, const float *restrict weights, cc_window window)
{
    const int width = window.width, columns = window.columns, stride = window.stride;
    for (int left = window.channels; left > 0; left--, out += width, in += window.in_width, weights += columns)
        if (columns == 3 && stride == 1)
            EACH(width, out[x] += weights[0] * in[x] + weights[1] * in[x + 1] + weights[2] * in[x + 2]);
        else if (columns == 2 && stride == 2)
            EACH(width, out[x] += weights[0] * in[2 * x] + weights[1] * in[2 * x + 1]);
        else
            for (int column = 0; column < columns; column++)
                for (int x = 0; x < width; x++)
                    out[x] += weights[column] * in[x * stride + column];
}

void cc_op_filter(float *restrict out, const float *const rows[], const float *restrict weights, cc_window window)
{
    fill(out, 0, window.channels * window.width);
    for (int row = 0; row < window.rows; row++)
        if (rows[row])
            filter_row(out, rows[row], weights + row * window.channels * window.columns, window);
}

static inline float larger(float a, float b) { return MAXIMUM(a, b); }

static void max_pool_row(float *restrict out, const float *restrict in, cc_window window)
{
    const int width = window.width;
    for (int left = window.channels; left > 0; left--, out += width, in += window.in_width)
        if (window.columns == 2 && window.stride == 2)
            EACH(width, out[x] = larger(out[x], larger(in[2 * x], in[2 * x + 1])));
        else
            for (int column = 0; column < window.columns; column++)
                for (int x = 0; x < width; x++)
                    out[x] = larger(out[x], in[x * window.stride + column]);
}

void cc_op_max_pool(float *restrict out, const float *const rows[], cc_window window)
{
    fill(out, -FLT_MAX, window.channels * window.width);
    for (int row = 0; row < window.rows; row++)
        if (rows[row])
            max_pool_row(out, rows[row], window);
}

void cc_op_patches(float *restrict out, const float *const rows[], cc_window window)
{
    for (int row = 0; row < window.rows; row++)
        for (int column = 0; column < window.columns; column++, out += window.channels * window.width)
            if (rows[row])
                cc_op_gather(out, rows[row] + column, window.channels, window.in_width, window.width, window.stride);
            else
                fill(out, 0, window.channels * window.width);
}

/* ---- Moving values ---- */

/* The inputs on either side of an output. Returns the share of the way from the first to the second. */
static float locate(cc_axis axis, int output, int sides[2])
{
    float position = larger((float)output * axis.step + axis.start, 0);
    sides[0] = MINIMUM((int)position, axis.inputs - 1);
    sides[1] = MINIMUM(sides[0] + 1, axis.inputs - 1);
    return position - (float)sides[0];
}

static inline float blend(float first, float second, float share) { return first + share * (second - first); }

void cc_op_resize(float *restrict out, const float *restrict in, int channels, int width, cc_axis down, cc_axis across,
                  int y)
{
    int rows[2], columns[2];
    float share_down = locate(down, y, rows);
    for (int x = 0; x < width; x++) {
        float share = locate(across, x, columns);
        for (int channel = 0; channel < channels; channel++) {
            const float *above = in + (rows[0] * channels + channel) * across.inputs;
            const float *below = in + (rows[1] * channels + channel) * across.inputs;
            out[channel * width + x] = blend(blend(above[columns[0]], above[columns[1]], share),
                                             blend(below[columns[0]], below[columns[1]], share), share_down);
        }
    }
}

void cc_op_copy(float *restrict out, const float *restrict in, int count)
{
    memcpy(out, in, (size_t)count * sizeof *out);
}

void cc_op_gather(float *restrict out, const float *restrict in, int channels, int channel_step, int width,
                  int column_step)
{
    for (int channel = 0; channel < channels; channel++)
        for (int x = 0; x < width; x++)
            *out++ = in[channel * channel_step + x * column_step];
}

void cc_op_pad(float *restrict out, const float *restrict in, int channels, int width, int left, int right, float value)
{
    fill(out, value, channels * (left + width + right));
    for (int channel = 0; channel < channels; channel++)
        cc_op_copy(out + channel * (left + width + right) + left, in + channel * width, width);
}

void cc_op_quantize(int8_t *restrict out, const float *restrict in, int channels, int width, float scale, int zero)
{
    /* Counted from the lowest code, so that cutting off the fraction rounds. */
    const float per_unit = 1 / scale, offset = (float)(zero - INT8_MIN) + 0.5f;
    for (int channel = 0; channel < channels; channel++)
        for (int x = 0; x < width; x++) {
            float code = larger(*in++ * per_unit + offset, 0);
            out[x * channels + channel] = (int8_t)((int)MINIMUM(code, UINT8_MAX) + INT8_MIN);
        }
}

void cc_op_dequantize(float *restrict out, const int8_t *restrict in, int channels, int width, float scale, int zero)
{
    for (int channel = 0; channel < channels; channel++)
        for (int x = 0; x < width; x++)
            *out++ = (float)(in[x * channels + channel] - zero) * scale;
}
