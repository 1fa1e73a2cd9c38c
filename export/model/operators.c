/* Plain loops, shaped so that compilers vectorise them at -O2. */
#include "operators.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#define LANES 4
/* The networks' rows are multiples of three vectors long. */
#define BLOCK (3 * LANES)

/* 64-bit Arm has one instruction for each of these. Others would call a function, and in strict ISO mode GCC fuses no
 * multiplication by itself. */
#ifdef __aarch64__
#include <arm_neon.h>
#define MAXIMUM(a, b) fmaxf(a, b)
#define MINIMUM(a, b) fminf(a, b)
#define MULTIPLY_ADD(a, b, c) fmaf(a, b, c)
#else
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

/* `statement` for each x. At -O2, GCC vectorises only a loop of a fixed length. */
#define VECTOR(first, statement) \
    for (ptrdiff_t lane = 0; lane < LANES; lane++) { \
        const ptrdiff_t x = (first) + lane; \
        statement; \
    }
#define EACH(count, statement) \
    do { \
        const ptrdiff_t end = (count); \
        ptrdiff_t next = 0; \
        for (; next <= end - BLOCK; next += BLOCK) { \
            VECTOR(next, statement) VECTOR(next + LANES, statement) VECTOR(next + 2 * LANES, statement) \
        } \
        if (next == end) \
            break; \
        for (; next <= end - LANES; next += LANES) \
            VECTOR(next, statement) \
        for (ptrdiff_t x = next; x < end; x++) \
            statement; \
    } while (0)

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
    uint32_t odd_by_lane[LANES] = {0}, odd = 0;
    int next = 0;
    for (; next + LANES <= count; next += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            odd_by_lane[lane] |= oddity(in[next + lane]);
            out[next + lane] = log_of_normal(in[next + lane]);
        }
    for (; next < count; next++)
        odd |= oddity(in[next]), out[next] = log_of_normal(in[next]);
    for (int lane = 0; lane < LANES; lane++)
        odd |= odd_by_lane[lane];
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

static inline void fill(float *restrict out, float value, int count) { EACH(count, out[x] = value); }

static inline void add_scaled(float *restrict out, const float *restrict in, float weight, int count)
{
    EACH(count, out[x] = MULTIPLY_ADD(weight, in[x], out[x]));
}

/* On a microcontroller, GCC would leave the lanes a loop over memory. */
#if defined __GNUC__ && __GNUC__ >= 8 && !defined __SSE2__ && !defined __ARM_NEON
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

/* A tile is one block of each of a few outputs. Each vector of its sums has its own name, so that it stays in a
 * register. */
#define OUTPUT(DO, o) DO(o, 0) DO(o, 4) DO(o, 8)
#define ONE_OUTPUT(DO) OUTPUT(DO, 0)
#define TWO_OUTPUTS(DO) OUTPUT(DO, 0) OUTPUT(DO, 1)
#define EIGHT_OUTPUTS(DO) \
    TWO_OUTPUTS(DO) OUTPUT(DO, 2) OUTPUT(DO, 3) OUTPUT(DO, 4) OUTPUT(DO, 5) OUTPUT(DO, 6) OUTPUT(DO, 7)

/* 64-bit Arm has the registers for eight outputs, if their weights share two. Compilers do not find that way. */
#ifdef __aarch64__
#define START(o, x) float32x4_t sums_##o##_##x = vdupq_n_f32(biases[o]);
#define GROW(o, x) sums_##o##_##x = vfmaq_n_f32(sums_##o##_##x, vld1q_f32(in + x), weights[o]);
#define GROW_BY_LANE(o, x) \
    sums_##o##_##x = vfmaq_laneq_f32(sums_##o##_##x, vld1q_f32(in + x), vld1q_f32(weights + o / 4 * 4), o % 4);
#define STORE(o, x) vst1q_f32(out + o * width + x, sums_##o##_##x);
#else
#define START(o, x) float sums_##o##_##x[LANES] = {biases[o], biases[o], biases[o], biases[o]};
#define GROW(o, x) \
    UNROLLED for (int lane = 0; lane < LANES; lane++) \
        sums_##o##_##x[lane] += weights[o] * in[x + lane];
#define STORE(o, x) memcpy(out + o * width + x, sums_##o##_##x, sizeof sums_##o##_##x);
#endif

typedef void tile_mixer(float *restrict out, const float *restrict in, const float *restrict weights,
                        const float *restrict biases, int inputs, int outputs, ptrdiff_t width);

#define TILE_MIXER(name, TILE, STEP) \
    static void name(float *restrict out, const float *restrict in, const float *restrict weights, \
                     const float *restrict biases, int inputs, int outputs, ptrdiff_t width) \
    { \
        TILE(START) \
        for (; inputs > 0; inputs--, in += width, weights += outputs) { \
            TILE(STEP) \
        } \
        TILE(STORE) \
    }

TILE_MIXER(mix_one, ONE_OUTPUT, GROW)
TILE_MIXER(mix_two, TWO_OUTPUTS, GROW)
#ifdef __aarch64__
TILE_MIXER(mix_eight, EIGHT_OUTPUTS, GROW_BY_LANE)
#endif

/* The widest tile for this many outputs. Returns how many it makes. */
static int choose_tile(int outputs, tile_mixer **mixer)
{
#ifdef __aarch64__
    if (outputs >= 8) {
        *mixer = mix_eight;
        return 8;
    }
#endif
    *mixer = outputs >= 2 ? mix_two : mix_one;
    return outputs >= 2 ? 2 : 1;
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
    const int tiled_width = width - width % BLOCK;
    for (int output = 0, made; output < outputs; output += made) {
        tile_mixer *mixer;
        made = choose_tile(outputs - output, &mixer);
        for (int x = 0; x < tiled_width; x += BLOCK)
            mixer(out + output * width + x, in + x, weights + output, biases + output, inputs, outputs, width);
    }
    for (int output = 0; tiled_width < width && output < outputs; output++) {
        float *rest = out + output * width + tiled_width;
        fill(rest, biases[output], width - tiled_width);
        for (int input = 0; input < inputs; input++)
            add_scaled(rest, in + input * width + tiled_width, weights[input * outputs + output], width - tiled_width);
    }
}

/* ---- Windows ---- */

#define THREE_TAPS(row, w) (w[0] * row[x] + w[1] * row[x + 1] + w[2] * row[x + 2])
#define TWO_TAPS(row, w) (w[0] * row[2 * x] + w[1] * row[2 * x + 1])

static void filter_row(float *restrict out, const float *restrict in, const float *restrict weights, cc_window window)
{
    const int width = window.width, columns = window.columns, stride = window.stride;
    for (int left = window.channels; left > 0; left--, out += width, in += window.in_width, weights += columns)
        if (columns == 3 && stride == 1)
            EACH(width, out[x] += THREE_TAPS(in, weights));
        else
            for (int column = 0; column < columns; column++)
                for (int x = 0; x < width; x++)
                    out[x] += weights[column] * in[x * stride + column];
}

/* The two usual windows take all their rows at once, so that each sum is stored only once. */
static void filter_3x3(float *restrict out, const float *restrict a, const float *restrict b, const float *restrict c,
                       const float *restrict weights, cc_window window)
{
    const int step = window.in_width, taps = 3 * window.channels;
    for (int left = window.channels; left > 0; left--, out += window.width, a += step, b += step, c += step) {
        const float *restrict second = weights + taps, *restrict third = second + taps;
        EACH(window.width, out[x] = THREE_TAPS(a, weights) + THREE_TAPS(b, second) + THREE_TAPS(c, third));
        weights += 3;
    }
}

static void filter_2x2(float *restrict out, const float *restrict a, const float *restrict b,
                       const float *restrict weights, cc_window window)
{
    const int step = window.in_width, taps = 2 * window.channels;
    for (int left = window.channels; left > 0; left--, out += window.width, a += step, b += step, weights += 2) {
        const float *restrict second = weights + taps;
        EACH(window.width, out[x] = TWO_TAPS(a, weights) + TWO_TAPS(b, second));
    }
}

void cc_op_filter(float *restrict out, const float *const rows[], const float *restrict weights, cc_window window)
{
    bool is_square = window.rows == window.columns && rows[0] && rows[window.rows - 1];
    if (is_square && window.rows == 3 && window.stride == 1) {
        filter_3x3(out, rows[0], rows[1], rows[2], weights, window);
        return;
    }
    if (is_square && window.rows == 2 && window.stride == 2) {
        filter_2x2(out, rows[0], rows[1], weights, window);
        return;
    }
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
    sides[0] = (int)position < axis.inputs ? (int)position : axis.inputs - 1;
    sides[1] = sides[0] + (sides[0] + 1 < axis.inputs);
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
