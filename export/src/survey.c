/* What all of a grid's samples add up to. Each lane of a vector keeps totals of its own until a row ends. */
#include "internal.h"

typedef struct {
    float tops[CC_LANES], lowest[CC_LANES], sums[3][CC_LANES];
    int32_t unmasked[CC_LANES], at_white[CC_LANES];
} row_totals;

CC_VECTOR_LOOP void add_run(const cc_run *restrict run, cc_color_sites sites, float white, row_totals *restrict totals)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        cc_sample sample = cc_zero_if_masked(cc_sample_in(run, sites, index));
        totals->tops[lane] = cc_larger(totals->tops[lane], sample.peak);
        totals->lowest[lane] = cc_smaller(totals->lowest[lane], cc_weakest(sample));
        totals->sums[0][lane] += sample.rgb[0];
        totals->sums[1][lane] += sample.rgb[1];
        totals->sums[2][lane] += sample.rgb[2];
        totals->unmasked[lane] += sample.peak > 0;
        totals->at_white[lane] += sample.peak >= white;
    })
}

void cc_take_survey(const cc_grid *grid, cc_survey *survey)
{
    *survey = (cc_survey){.band_rows = (grid->rows + CC_BANDS - 1) / CC_BANDS};
    for (int row = 0; row < grid->rows; row++) {
        row_totals totals = {0};
        cc_run run;
        for (int column = 0; column < grid->columns; column += CC_RUN) {
            cc_read_run(grid, row, column, cc_least(grid->columns - column, CC_RUN), &run);
            add_run(&run, cc_sites_by_color(grid->view), grid->view->span, &totals);
        }
        float *band_top = survey->band_tops + row / survey->band_rows, red = 0, green = 0, blue = 0;
        for (int lane = 0; lane < CC_LANES; lane++) {
            *band_top = cc_larger(*band_top, totals.tops[lane]);
            survey->lowest = cc_smaller(survey->lowest, totals.lowest[lane]);
            red += totals.sums[0][lane], green += totals.sums[1][lane], blue += totals.sums[2][lane];
            survey->unmasked += totals.unmasked[lane];
            survey->at_white += totals.at_white[lane];
        }
        survey->top = cc_larger(survey->top, *band_top);
        /* Once a row, since many microcontrollers add doubles in software. */
        survey->sums[0] += red, survey->sums[1] += green, survey->sums[2] += blue;
    }
}

/* ---- Noise. It mirrors cc_sdk/frames/checks/black.py ---- */

/* A run's colours less the frame's mean, so that floats can sum their squares, and its peaks. */
typedef struct {
    float rgb[3][CC_RUN + 1], peaks[CC_RUN + 1];
} centred_run;

/* Sums over pairs of a sample and its neighbour above and to the left. */
enum { PAIRS, OWN, BOTH = OWN + 3, SQUARES = BOTH + 3, DIFFERENCES, PAIR_SUMS };

/* From place 1 on, so that each sample has the same index here as its lower right neighbour has in a run. */
CC_VECTOR_LOOP void centre(const cc_run *restrict run, cc_color_sites sites, const float *restrict mean,
                   centred_run *restrict centred)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        cc_sample sample = cc_sample_in(run, sites, index);
        centred->rgb[0][index + 1] = sample.rgb[0] - mean[0], centred->rgb[1][index + 1] = sample.rgb[1] - mean[1];
        centred->rgb[2][index + 1] = sample.rgb[2] - mean[2];
        centred->peaks[index + 1] = sample.peak;
    })
}

#define ADD_COLOR(color) \
    { \
        float value = counts * below->rgb[color][index + 1], other = counts * above->rgb[color][index]; \
        lanes[OWN + color][lane] += value, lanes[BOTH + color][lane] += value + other; \
        lanes[SQUARES][lane] += value * value, lanes[SQUARES][lane] += other * other; \
        lanes[DIFFERENCES][lane] += (value - other) * (value - other); \
    }

CC_VECTOR_LOOP void add_pairs(const centred_run *restrict above, const centred_run *restrict below, ptrdiff_t count,
                      float dark, float lanes[restrict PAIR_SUMS][CC_LANES])
{
    CC_EACH_LANE(count, {
        float lower = cc_smaller(below->peaks[index + 1], above->peaks[index]);
        float upper = cc_larger(below->peaks[index + 1], above->peaks[index]);
        /* A few steps would outweigh all the noise, and a dim picture with it. Hardly three hot pixels meet. */
        float highest = STEEP * cc_smaller(lower, above->peaks[index + 1]) + dark;
        float counts = cc_kept_if((lower > 0) & (upper <= highest), 1);
        lanes[PAIRS][lane] += counts;
        ADD_COLOR(0) ADD_COLOR(1) ADD_COLOR(2)
    })
}

/* Diagonal neighbours, since row and column noise are no picture either. It goes down strips that share a column. */
static void sum_pairs(const cc_grid *grid, const float mean[3], float dark, double sums[PAIR_SUMS])
{
    centred_run rows[2] = {0};
    cc_run run;
    for (int column = 0; column + 1 < grid->columns; column += CC_RUN - 1) {
        float lanes[PAIR_SUMS][CC_LANES] = {{0}};
        for (int row = 0; row < grid->rows; row++) {
            cc_read_run(grid, row, column, cc_least(grid->columns - column, CC_RUN), &run);
            centre(&run, cc_sites_by_color(grid->view), mean, rows + row % 2);
            /* A full grid has pairs to spare. */
            if (row % 2 || (row > 0 && grid->rows < CC_SAMPLES_PER_AXIS))
                add_pairs(rows + (row - 1) % 2, rows + row % 2, run.count, dark, lanes);
        }
        for (int sum = 0; sum < PAIR_SUMS; sum++)
            for (int lane = 0; lane < CC_LANES; lane++)
                sums[sum] += lanes[sum][lane];
    }
}

bool cc_is_noise(const cc_grid *grid, const cc_survey *survey)
{
    double span = grid->view->span, unmasked = (double)survey->unmasked;
    double signal = fmax(survey->sums[0], fmax(survey->sums[1], survey->sums[2])) / grid->rows / grid->columns;
    double dark = fmax(DARK_SHARE_OF_SPAN * span, grid->view->has_whole_values ? DARK_CODES : 0);
    dark = fmax(dark, fmax(DARK_SHARE_OF_BLACK * grid->view->highest_black, -DARK_SHARE_OF_DIP * survey->lowest));
    if (signal > dark)
        return false;
    const float centres[3] = {(float)(survey->sums[0] / unmasked), (float)(survey->sums[1] / unmasked),
                              (float)(survey->sums[2] / unmasked)};
    double sums[PAIR_SUMS] = {0}, highest = -INFINITY, lowest = INFINITY;
    sum_pairs(grid, centres, (float)dark, sums);
    double pairs = sums[PAIRS], squares = sums[SQUARES];
    if (pairs == 0)
        return signal <= BLACK_ERROR * span;
    for (int color = 0; color < 3; color++) {
        double mean = centres[color] + sums[OWN + color] / pairs;
        highest = fmax(highest, mean), lowest = fmin(lowest, mean);
        squares -= sums[BOTH + color] * sums[BOTH + color] / pairs / 2;
    }
    double variance = squares / (6 * pairs), noise_variance = sums[DIFFERENCES] / (6 * pairs);
    bool has_picture = variance > PICTURE_VARIANCE * noise_variance + LEAST_VARIANCE * survey->top * survey->top;
    /* In a coarse grid neighbours are unrelated, as in noise, but light has a colour and noise has none. */
    double lit = (lowest < COLORED * highest ? LIT_IF_COLORED : LIT_IF_NEUTRAL) * sqrt(noise_variance);
    return !has_picture && highest <= fmax(lit, BLACK_ERROR * span);
}
