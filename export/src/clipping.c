/* Where a frame really clips, which is often under its stated white. It mirrors cc_sdk/frames/thumbnail/clipping.py. */
#include <math.h>

#include "codes.h"

/* Codes read at a time: whole packed groups, and whole vectors. */
#define RUN 256
#define CACHE_LINE 64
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

/* How many samples the fullest few bins hold. It empties those. */
static long in_few_shades(uint32_t shades[SHADES])
{
    long sum = 0;
    for (int taken = 0; taken < FEW_SHADES; taken++) {
        uint32_t *fullest = shades;
        for (uint32_t *bin = shades; bin < shades + SHADES; bin++)
            fullest = *bin > *fullest ? bin : fullest;
        sum += (long)*fullest;
        *fullest = 0;
    }
    return sum;
}

/* The clip level if samples pile up at `level` in a way that no flat surface explains, else 0. */
static float plateau(const cc_grid *grid, const cc_survey *survey, float level)
{
    long bright = 0, above = 0, count = 0, white = 0, nearly_white = 0;
    float equal = -INFINITY;
    moments peaks = {0, 0}, lows = {0, 0};
    uint32_t shades[SHADES] = {0};
    for (cc_run run = {0}; cc_next_run(grid, &run);)
        for (int index = 0; index < run.count; index++) {
            if (run.units[index].peak < SHOULDER * level)
                continue;
            cc_sample sample = cc_as_sample(grid->view, run.units + index);
            float peak = sample.peak / level, low = cc_min(sample.rgb[0], cc_min(sample.rgb[1], sample.rgb[2])) / level;
            bright++;
            above += peak > 1 + PLATEAU_WIDTH;
            nearly_white += low >= SHOULDER;
            if (fabsf(peak - 1) > PLATEAU_WIDTH)
                continue;
            count++;
            white += low >= 1 - PLATEAU_WIDTH;
            shades[cc_least((int)(cc_max(low, 0) * SHADES), SHADES - 1)]++;
            equal = cc_max(equal, low);
            add_value(&peaks, peak);
            add_value(&lows, low);
        }
    if (count < ON_PLATEAU_PER_ABOVE * above)
        return 0;
    bool is_plateau = count >= FEWEST_ON_PLATEAU && 2 * count > bright;
    if (2 * white > nearly_white || (is_plateau && equal >= NEARLY_EQUAL)) {
        /* Equal channels are a blown highlight, unless they fill the frame: then only the code tells it from a card. */
        bool is_blown = bright < survey->unmasked || level >= NEARLY_EQUAL * grid->view->span;
        return is_blown ? level * cc_min(equal, 1) : 0;
    }
    /* One channel stands still while another follows the scene. */
    bool varies = deviation(lows, count) > LEAST_VARIATION + TIMES_STEADIER * deviation(peaks, count);
    return is_plateau && varies && (double)in_few_shades(shades) <= FLAT_SHARE * (double)count ? level : 0;
}

/* The brightest peak but for hot pixels, or `floor` if that is higher. */
static float top_past_hot_pixels(const cc_grid *grid, float floor)
{
    long samples = (long)grid->rows * grid->columns, kept = samples - (long)((double)samples * (1 - OUTLIER_SHARE));
    int last = (int)(kept < MOST_HOT_PIXELS ? kept : MOST_HOT_PIXELS) - 1;
    float brightest[MOST_HOT_PIXELS];
    for (int place = 0; place < MOST_HOT_PIXELS; place++)
        brightest[place] = floor;
    for (cc_run run = {0}; cc_next_run(grid, &run);)
        for (int index = 0; index < run.count; index++) {
            float peak = run.units[index].peak;
            if (peak <= brightest[last])
                continue;
            int place = last;
            for (; place > 0 && brightest[place - 1] < peak; place--)
                brightest[place] = brightest[place - 1];
            brightest[place] = peak;
        }
    return brightest[last];
}

static bool is_more_than_hot_pixels(const cc_grid *grid, long count)
{
    return (double)count > OUTLIER_SHARE * grid->rows * grid->columns;
}

bool cc_is_far_above_white(const cc_grid *grid, const cc_survey *survey)
{
    return is_more_than_hot_pixels(grid, survey->far_above_white);
}

float cc_clip_level(const cc_grid *grid, const cc_survey *survey)
{
    /* Twelve bits in a 16-bit frame clip at 4095, however far above that the stated white is. */
    bool is_whole = grid->view->has_whole_values;
    float span = grid->view->span, code = survey->top + grid->view->highest_black;
    bool is_full_scale = is_whole && code == (float)(long)code && ((long)code & ((long)code + 1)) == 0;
    float lowest = is_full_scale ? 0 : LOWEST_CLIP * span;
    if ((is_whole && survey->top < FEWEST_CODES) || survey->top <= lowest ||
        is_more_than_hot_pixels(grid, survey->at_white))
        return span;
    float found = survey->top < span ? plateau(grid, survey, survey->top) : 0;
    if (found == 0) {
        float second = top_past_hot_pixels(grid, lowest);
        found = lowest < second && second < cc_min(span, survey->top) ? plateau(grid, survey, second) : 0;
    }
    return found > 0 ? found : span;
}

static uint16_t brightest_code(const cc_view *view, int y, int next_y)
{
    unsigned bits = (unsigned)cc_bits(view->format);
    uint16_t room[RUN];
    int16_t brightest = INT16_MIN;
    for (unsigned first = 0, end = cc_values_per_row(view); first < end; first += RUN) {
        unsigned count = end - first < RUN ? end - first : RUN;
        const uint8_t *words = cc_read_words(view, y, first, count, room);
        for (unsigned offset = first * bits / 8; offset < (first + count) * bits / 8; offset += CACHE_LINE)
            CC_PREFETCH(row_at(view, next_y) + offset);
        if (count < RUN) {
            words = memmove(room, words, count * sizeof *room);
            memset(room + count, 0, (RUN - count) * sizeof *room);
        }
        for (size_t index = 0; index < RUN / 2; index++) {
            int16_t one = cc_signed(cc_word_at(words, index)), other = cc_signed(cc_word_at(words, index + RUN / 2));
            int16_t larger = one > other ? one : other;
            brightest = larger > brightest ? larger : brightest;
        }
    }
    return (uint16_t)(brightest - INT16_MIN);
}

float cc_highlight_level(const cc_grid *grid, const cc_survey *survey)
{
    const cc_view *view = grid->view;
    float level = cc_clip_level(grid, survey), brightest = 0;
    /* An odd step reaches both kinds of Bayer row. */
    int step = (int)((uint64_t)cc_values_per_row(view) * (uint64_t)view->height / SCANNED_VALUES) | 1, row = 0;
    if (level != view->span || survey->top >= view->span)
        return level;
    for (int y = 0; y < view->height && brightest - view->highest_black < view->span; y += step) {
        float value = cc_linear(view, brightest_code(view, y, y + step < view->height ? y + step : y));
        row = value > brightest ? y : row;
        brightest = cc_max(brightest, value);
    }
    float peak = brightest - view->highest_black;
    if (peak <= (1 + PLATEAU_WIDTH) * survey->top || peak >= view->span)
        return level;
    unsigned index = 0;
    while (cc_linear(view, cc_code_at(view, row, index)) < brightest)
        index++;
    int column = (int)index / (view->period == 1 ? 3 : 1);
    cc_grid spot = cc_grid_within(view, row - SPOT_REACH, column - SPOT_REACH, row + SPOT_REACH, column + SPOT_REACH,
                                  CC_SAMPLES_PER_AXIS);
    cc_survey around = cc_survey_grid(&spot);
    return cc_clip_level(&spot, &around);
}
