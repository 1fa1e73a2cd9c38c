/* Where a frame really clips, which is often under its stated white. It mirrors cc_sdk/frames/clipping.py. */
#include <math.h>

#include "internal.h"

#define LOWEST_CLIP 0.75f
#define OUTLIER_SHARE 0.001
#define FEWEST_CODES 128
/* A thousandth of the samples, for model inputs of up to 80 x 80. */
#define MOST_HOT_PIXELS 256

typedef struct {
    double sum, squares;
} moments;

static void add_value(moments *values, double value)
{
    values->sum += value;
    values->squares += value * value;
}

static double deviation(moments values, long count)
{
    double mean = values.sum / (double)count;
    return sqrt(fmax(values.squares / (double)count - mean * mean, 0));
}

/* The clip level if samples pile up at `level` in a way that no flat surface explains, else 0. */
static float plateau(const cc_grid *grid, const cc_survey *survey, float level)
{
    long bright = 0, above = 0, count = 0, white = 0, nearly_white = 0;
    float equal = -INFINITY;
    moments peaks = {0, 0}, lows = {0, 0};
    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++) {
            cc_sample sample = cc_sample_at(grid, row, column);
            if (sample.peak < 0.95f * level)
                continue;
            float peak = sample.peak / level, low = cc_min(sample.rgb[0], cc_min(sample.rgb[1], sample.rgb[2])) / level;
            bright++;
            above += peak > 1.01f;
            nearly_white += low >= 0.95f;
            if (fabsf(peak - 1) > 0.01f)
                continue;
            count++;
            white += low >= 0.99f;
            equal = cc_max(equal, low);
            add_value(&peaks, peak);
            add_value(&lows, low);
        }
    if (count < 10 * above)
        return 0;
    bool is_plateau = count >= 4 && 2 * count > bright;
    if (2 * white > nearly_white || (is_plateau && equal >= 0.92f)) {
        /* Equal channels are a blown highlight, unless they fill the frame: then only the code tells it from a card. */
        bool is_blown = bright < survey->unmasked || level >= 0.92f * grid->view->span;
        return is_blown ? level * cc_min(equal, 1) : 0;
    }
    /* One channel stands still while another follows the scene. */
    return is_plateau && deviation(lows, count) > 0.005 + 4 * deviation(peaks, count) ? level : 0;
}

/* The brightest peak but for hot pixels, or `floor` if that is higher. */
static float top_past_hot_pixels(const cc_grid *grid, float floor)
{
    long samples = (long)grid->rows * grid->columns, kept = samples - (long)((double)samples * (1 - OUTLIER_SHARE));
    int last = (int)(kept < MOST_HOT_PIXELS ? kept : MOST_HOT_PIXELS) - 1;
    float brightest[MOST_HOT_PIXELS];
    for (int place = 0; place < MOST_HOT_PIXELS; place++)
        brightest[place] = floor;
    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++) {
            float peak = cc_sample_at(grid, row, column).peak;
            if (peak <= brightest[last])
                continue;
            int place = last;
            for (; place > 0 && brightest[place - 1] < peak; place--)
                brightest[place] = brightest[place - 1];
            brightest[place] = peak;
        }
    return brightest[last];
}

cc_status cc_clip_level(const cc_grid *grid, const cc_survey *survey, float *level)
{
    double outliers = OUTLIER_SHARE * grid->rows * grid->columns;
    /* Twelve bits in a 16-bit frame clip at 4095, however far above that the stated white is. */
    float span = grid->view->span, code = survey->top + grid->view->highest_black;
    bool is_full_scale = code == (float)(long)code && ((long)code & ((long)code + 1)) == 0;
    float lowest = is_full_scale ? 0 : LOWEST_CLIP * span;
    *level = span;
    if ((double)survey->far_above_white > outliers)
        return CC_ERROR_ABOVE_WHITE;
    if (survey->top < FEWEST_CODES || survey->top <= lowest || (double)survey->at_white > outliers)
        return CC_OK;
    float found = survey->top < span ? plateau(grid, survey, survey->top) : 0;
    if (found == 0) {
        float second = top_past_hot_pixels(grid, lowest);
        found = lowest < second && second < cc_min(span, survey->top) ? plateau(grid, survey, second) : 0;
    }
    if (found > 0)
        *level = found;
    return CC_OK;
}
