/* Where a frame really clips, which is often under its stated white. It mirrors cc_sdk/frames/thumbnail/clipping.py. */
#include <float.h>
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

/* Walks the rows of the grid that may have a peak of `least` or more, from a run of {0}. False at their end. */
static bool next_bright_run(const cc_grid *grid, const cc_survey *survey, float least, cc_run *run)
{
    int row = run->row, column = run->column + run->count;
    if (column == grid->columns)
        row++, column = 0;
    while (row < grid->rows && survey->band_tops[row / survey->band_rows] < least)
        row++, column = 0;
    if (row < grid->rows)
        cc_read_run(grid, row, column, cc_least(grid->columns - column, CC_RUN), run);
    return row < grid->rows;
}

/* Whether a sample has a peak of `least` or more, which is above 0. Most runs have none. */
static bool has_bright(const cc_run *run, float least)
{
    const ptrdiff_t count = run->count;
    int32_t in_lane[CC_LANES] = {0}, any = 0;
    CC_EACH_LANE(count, in_lane[lane] |= -(run->peaks[index] >= least))
    for (int lane = 0; lane < CC_LANES; lane++)
        any |= in_lane[lane];
    return any != 0;
}

/* The bright samples near a level, by lane. Peaks and weakest channels are shares of that level. */
typedef struct {
    int32_t bright[CC_LANES], above[CC_LANES], on_plateau[CC_LANES], white[CC_LANES], nearly_white[CC_LANES];
    float most_equal[CC_LANES];
} near_level;

/* Returns the largest weakest channel on the plateau so far. */
CC_VECTOR_LOOP float add_near_level(const cc_run *restrict run, cc_color_sites sites, float level,
                                    near_level *restrict found)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        cc_sample sample = cc_sample_in(run, sites, index);
        float peak = sample.peak / level, low = cc_weakest(sample) / level;
        bool is_on = fabsf(peak - 1) <= PLATEAU_WIDTH;
        float low_on = cc_kept_if(is_on, low);
        found->bright[lane] += sample.peak >= SHOULDER * level;
        found->above[lane] += peak > 1 + PLATEAU_WIDTH;
        found->on_plateau[lane] += is_on;
        found->white[lane] += low_on >= 1 - PLATEAU_WIDTH;
        found->nearly_white[lane] += low >= SHOULDER;
        found->most_equal[lane] = cc_larger(found->most_equal[lane], low_on);
    })
    float equal = 0;
    for (int lane = 0; lane < CC_LANES; lane++)
        equal = cc_larger(equal, found->most_equal[lane]);
    return equal;
}

/* For the samples on the plateau, `sums` gets the peak less 1 and its square, then the weakest channel and its square.
 * `shades` gets each sample's bin by its weakest channel, or SHADES, a power of 2, if it is not on the plateau. */
CC_VECTOR_LOOP void add_shades(const cc_run *restrict run, cc_color_sites sites, float level,
                               float sums[restrict 4][CC_LANES], int32_t *restrict shades)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        cc_sample sample = cc_sample_in(run, sites, index);
        float peak = sample.peak / level, low = cc_weakest(sample) / level;
        bool is_on = fabsf(peak - 1) <= PLATEAU_WIDTH;
        float peak_on = cc_kept_if(is_on, peak - 1), low_on = cc_kept_if(is_on, low);
        float shade = cc_smaller(cc_larger(low_on * SHADES, 0), SHADES - 1);
        sums[0][lane] += peak_on, sums[1][lane] += peak_on * peak_on;
        sums[2][lane] += low_on, sums[3][lane] += low_on * low_on;
        shades[index] = (int32_t)(shade + cc_kept_if(!is_on, SHADES));
    })
}

static void take_sums(float sums[2][CC_LANES], moments *values)
{
    float sum = 0, squares = 0;
    for (int lane = 0; lane < CC_LANES; lane++)
        sum += sums[0][lane], squares += sums[1][lane], sums[0][lane] = sums[1][lane] = 0;
    values->sum += sum, values->squares += squares;
}

static long total(const int32_t counts[CC_LANES])
{
    long sum = 0;
    for (int lane = 0; lane < CC_LANES; lane++)
        sum += counts[lane];
    return sum;
}

/* The clip level if samples pile up at `level` in a way that no flat surface explains, else 0. */
static float plateau(const cc_grid *grid, const cc_survey *survey, float level)
{
    near_level found = {0};
    moments peaks = {0, 0}, lows = {0, 0};
    uint32_t shades[SHADES + 1] = {0};
    float equal = 0, sums[4][CC_LANES] = {{0}};
    for (cc_run run = {0}; next_bright_run(grid, survey, SHOULDER * level, &run);) {
        bool is_bright = has_bright(&run, SHOULDER * level);
        if (is_bright)
            equal = add_near_level(&run, cc_sites_by_color(grid->view), level, &found);
        /* Once a sample on the plateau has equal channels, the counts alone decide. */
        if (equal >= NEARLY_EQUAL)
            continue;
        if (is_bright) {
            int32_t bins[CC_RUN];
            add_shades(&run, cc_sites_by_color(grid->view), level, sums, bins);
            for (const int32_t *bin = bins; bin < bins + run.count; bin += 4)
                if (!(bin[0] & bin[1] & bin[2] & bin[3] & SHADES))
                    shades[bin[0]]++, shades[bin[1]]++, shades[bin[2]]++, shades[bin[3]]++;
        }
        /* Floats hold a row's sums well enough, but not a frame's. */
        if (run.column + run.count == grid->columns)
            take_sums(sums, &peaks), take_sums(sums + 2, &lows);
    }
    long bright = total(found.bright), count = total(found.on_plateau);
    if (count < ON_PLATEAU_PER_ABOVE * total(found.above))
        return 0;
    bool is_plateau = count >= FEWEST_ON_PLATEAU && 2 * count > bright;
    if (2 * total(found.white) > total(found.nearly_white) || (is_plateau && equal >= NEARLY_EQUAL)) {
        /* Equal channels are a blown highlight, unless they fill the frame: then only the code tells it from a card. */
        bool is_blown = bright < survey->unmasked || level >= NEARLY_EQUAL * grid->view->span;
        return is_blown ? level * cc_min(equal, 1) : 0;
    }
    /* One channel stands still while another follows the scene. */
    bool varies = deviation(lows, count) > LEAST_VARIATION + TIMES_STEADIER * deviation(peaks, count);
    return is_plateau && varies && (double)in_few_shades(shades) <= FLAT_SHARE * (double)count ? level : 0;
}

/* Keeps the `count` largest values, the largest first. */
static inline void keep_largest(float *largest, int count, float value)
{
    int place = count - 1;
    if (value <= largest[place])
        return;
    for (; place > 0 && largest[place - 1] < value; place--)
        largest[place] = largest[place - 1];
    largest[place] = value;
}

/* The brightest peak but for hot pixels, or `floor` if that is higher. */
static float top_past_hot_pixels(const cc_grid *grid, const cc_survey *survey, float floor)
{
    long samples = (long)grid->rows * grid->columns, rank = samples - (long)((double)samples * (1 - OUTLIER_SHARE));
    int kept = (int)(rank < MOST_HOT_PIXELS ? rank : MOST_HOT_PIXELS);
    float brightest[MOST_HOT_PIXELS], *last = brightest + kept - 1;
    for (int place = 0; place < kept; place++)
        brightest[place] = floor;
    /* Each band's top is a sample, so the answer is at least the top of that rank. Few bands hold anything above it. */
    for (int band = 0; band < CC_BANDS; band++)
        keep_largest(brightest, kept, survey->band_tops[band]);
    for (int place = 0; place < kept; place++)
        brightest[place] = *last;
    float least = *last * (1 + FLT_EPSILON);
    for (cc_run run = {0}; next_bright_run(grid, survey, least, &run);)
        if (has_bright(&run, least)) {
            for (int index = 0; index < run.count; index++)
                keep_largest(brightest, kept, run.peaks[index]);
            least = *last * (1 + FLT_EPSILON);
        }
    return *last;
}

static bool is_more_than_hot_pixels(const cc_grid *grid, long count)
{
    return (double)count > OUTLIER_SHARE * grid->rows * grid->columns;
}

bool cc_is_far_above_white(const cc_grid *grid, const cc_survey *survey)
{
    const float far_above = FAR_ABOVE_WHITE * grid->view->span;
    long count = 0;
    for (cc_run run = {0}; next_bright_run(grid, survey, far_above, &run);)
        for (int index = 0; index < run.count; index++)
            count += run.peaks[index] > far_above;
    return is_more_than_hot_pixels(grid, count);
}

/* Twelve bits in a 16-bit frame clip at 4095, however far above that the stated white is. */
static float lowest_clip(const cc_view *view, float top)
{
    float code = top + view->highest_black;
    bool is_full_scale = view->has_whole_values && code == (float)(long)code && ((long)code & ((long)code + 1)) == 0;
    return is_full_scale ? 0 : LOWEST_CLIP * view->span;
}

float cc_clip_level(const cc_grid *grid, const cc_survey *survey)
{
    bool is_whole = grid->view->has_whole_values;
    float span = grid->view->span, lowest = lowest_clip(grid->view, survey->top);
    if ((is_whole && survey->top < FEWEST_CODES) || survey->top <= lowest ||
        is_more_than_hot_pixels(grid, survey->at_white))
        return span;
    float found = survey->top < span ? plateau(grid, survey, survey->top) : 0;
    if (found == 0) {
        float second = top_past_hot_pixels(grid, survey, lowest);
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

/* Where the least of three values side by side is largest. Hot pixels reach the clip level too, but singly. */
typedef struct {
    int code, row;
    unsigned index;
} spot;

static void find_whitest(const cc_view *view, int y, spot *whitest)
{
    uint16_t room[RUN];
    int before = -1, last = -1;
    for (unsigned first = 0, end = cc_values_per_row(view); first < end; first += RUN) {
        unsigned count = end - first < RUN ? end - first : RUN;
        const uint8_t *words = cc_read_words(view, y, first, count, room);
        for (unsigned index = 0; index < count; index++) {
            int code = cc_word_at(words, index), least = cc_least(code, cc_least(last, before));
            if (least > whitest->code)
                *whitest = (spot){least, y, first + index - 2};
            before = last, last = code;
        }
    }
}

static float level_of(const cc_view *view, int code) { return cc_linear(view, (unsigned)code) - view->highest_black; }

float cc_highlight_level(const cc_grid *grid, const cc_survey *survey)
{
    const cc_view *view = grid->view;
    float level = cc_clip_level(grid, survey), band_tops[CC_BANDS] = {0}, top = 0;
    if (level != view->span || (1 + PLATEAU_WIDTH) * survey->top >= view->span)
        return level;
    /* A white spot in a mosaic is at least two rows high. */
    const int step = view->period == 1 ? 1 : 2, band_rows = view->height / CC_BANDS + 1;
    for (int y = 0; y < view->height && top < view->span; y += step) {
        float peak = level_of(view, brightest_code(view, y, y + step < view->height ? y + step : y));
        band_tops[y / band_rows] = cc_max(band_tops[y / band_rows], peak);
        top = cc_max(top, peak);
    }
    if (top <= lowest_clip(view, top) || top >= view->span)
        return level;
    const float near_top = (1 - PLATEAU_WIDTH) * top;
    spot whitest = {0, 0, 0};
    for (int y = 0; y < view->height && level_of(view, whitest.code) < near_top; y += step)
        if (band_tops[y / band_rows] >= near_top && level_of(view, brightest_code(view, y, y)) >= near_top)
            find_whitest(view, y, &whitest);
    int row = whitest.row, column = (int)whitest.index / (view->period == 1 ? 3 : 1);
    cc_grid box = cc_grid_within(view, row - SPOT_REACH, column - SPOT_REACH, row + SPOT_REACH, column + SPOT_REACH,
                                 CC_SAMPLES_PER_AXIS);
    cc_survey around;
    cc_take_survey(&box, &around);
    float found = cc_clip_level(&box, &around);
    /* Nothing passes a clip level. */
    return found >= NEARLY_EQUAL * top ? found : level;
}
