/* What a sensor adds to a dark scene. It mirrors cc_sdk/frames/thumbnail/darkness.py. */
#include "internal.h"

float cc_noise_level(const cc_grid *grid)
{
    cc_grid sparse = *grid;
    sparse.rows = (grid->rows - 1) / NOISE_STEP + 1, sparse.row_step *= NOISE_STEP;
    sparse.columns = (grid->columns - 1) / NOISE_STEP + 1, sparse.column_step *= NOISE_STEP;
    const int first_green = cc_site_color(grid->view, 0) != 1;
    const float loudest = LOUDEST_NOISE * grid->view->span;
    double logs = 0;
    int dark = 0;
    for (int row = 0; row < sparse.rows; row++)
        for (int column = 0; column < sparse.columns; column += CC_RUN) {
            cc_run run;
            float sum = 0;
            cc_read_run(&sparse, row, column, cc_least(sparse.columns - column, CC_RUN), &run);
            for (int index = 0; index < run.count; index++)
                if (run.sites[first_green][index] <= 0 && run.peaks[index] > 0 && run.peaks[index] < loudest)
                    sum += logf(run.peaks[index]), dark++;
            logs += sum;
        }
    return dark >= fmax(FEWEST_DARK, LEAST_DARK_SHARE * sparse.rows * sparse.columns) ? expf((float)(logs / dark)) : 0;
}

/* Marks the peaks that are far above the noise, the row above, and the sum of their sites over `parts`. */
CC_VECTOR_LOOP bool mark_spikes(const cc_run *restrict run, float parts, float noise, float *restrict above,
                                int32_t *restrict marks)
{
    const ptrdiff_t count = run->count;
    int32_t in_lane[CC_LANES] = {0}, any = 0;
    CC_EACH_LANE(count, {
        float sum = run->sites[0][index] + run->sites[1][index] + run->sites[2][index] + run->sites[3][index];
        float around = cc_larger(cc_larger(above[index], noise), sum / parts);
        above[index] = run->peaks[index];
        in_lane[lane] |= marks[index] = -(run->peaks[index] > TIMES_HOTTER * around);
    })
    for (int lane = 0; lane < CC_LANES; lane++)
        any |= in_lane[lane];
    return any != 0;
}

/* At this index of the run, which may lie just outside it. */
static float peak_beside(const cc_grid *grid, const cc_run *run, const float *peaks, int index)
{
    int column = run->column + index;
    if (index >= 0 && index < run->count)
        return peaks[index];
    return column < 0 || column == grid->columns ? 0 : cc_sample_at(grid, run->row, column).peak;
}

void cc_mask_hot_pixels(const cc_grid *grid, float noise, float *peaks, cc_run *run)
{
    const float per_site = (float)(grid->view->block * grid->view->block);
    const int below = run->row + 1;
    int32_t marks[CC_RUN];
    if (!mark_spikes(run, ((float)grid->view->sites * per_site - 1 + TIMES_HOTTER) / per_site, noise, peaks, marks))
        return;
    for (int first = 0; first < run->count; first += 4) {
        if (!(marks[first] | marks[first + 1] | marks[first + 2] | marks[first + 3]))
            continue;
        for (int index = first; index < first + 4; index++) {
            if (!marks[index])
                continue;
            /* One of the three other neighbours may be hot too. */
            const float low = peaks[index] / TIMES_HOTTER;
            int darker = peak_beside(grid, run, peaks, index - 1) < low;
            darker += peak_beside(grid, run, peaks, index + 1) < low;
            if (darker == 1)
                darker += below == grid->rows || cc_sample_at(grid, below, run->column + index).peak < low;
            if (darker == 2)
                run->peaks[index] = 0;
        }
    }
}

static float strongest_in(const float rgb[3]) { return cc_larger(fabsf(rgb[0]), cc_larger(rgb[1], rgb[2])); }

void cc_clear_unlit_cells(float *tensor, int cells)
{
    float brightest = 0, *const end = tensor + 3 * (size_t)cells;
    for (const float *rgb = tensor; rgb < end; rgb += 3)
        brightest = cc_larger(brightest, strongest_in(rgb));
    for (float *rgb = tensor; rgb < end; rgb += 3) {
        if (signbit(rgb[0]) && strongest_in(rgb) < LIT_SHARE_OF_BRIGHTEST * brightest)
            rgb[0] = rgb[1] = rgb[2] = 0;
        rgb[0] = fabsf(rgb[0]);
    }
}
