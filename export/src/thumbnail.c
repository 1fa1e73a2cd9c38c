/* A frame to the model's input, by the rule of make_thumbnail in docs/api.md. */
#include <math.h>
#include <string.h>

#include "internal.h"

#define LONGEST_SIDE 1024

/* Whether the frame stays at its black level and shows no picture. It mirrors cc_sdk/frames/checks/black.py. */
static bool is_noise(const cc_grid *grid, const cc_survey *survey)
{
    double span = grid->view->span;
    double signal = fmax(survey->sums[0], fmax(survey->sums[1], survey->sums[2])) / grid->rows / grid->columns;
    double dark = fmax(DARK_SHARE_OF_SPAN * span, grid->view->has_whole_values ? DARK_CODES : 0);
    if (signal > fmax(dark, fmax(DARK_SHARE_OF_BLACK * grid->view->highest_black, -DARK_SHARE_OF_DIP * survey->lowest)))
        return false;
    /* Diagonal neighbours, since row and column noise are no picture either. */
    double pairs = 0, sums[3] = {0, 0, 0}, both[3] = {0, 0, 0}, squares = 0, differences = 0;
    cc_unit above[CC_RUN];
    for (cc_run run = {.row = 1}; cc_next_run(grid, &run);) {
        int start = run.column == 0;
        cc_read_units(grid, run.row - 1, run.column + start - 1, run.count - start, above + start);
        for (int index = start; index < run.count; index++) {
            cc_sample first = cc_as_sample(grid->view, run.units + index);
            cc_sample second = cc_as_sample(grid->view, above + index);
            if (first.peak <= 0 || second.peak <= 0)
                continue;
            pairs++;
            for (int color = 0; color < 3; color++) {
                double value = first.rgb[color], other = second.rgb[color];
                sums[color] += value;
                both[color] += value + other;
                squares += value * value + other * other;
                differences += (value - other) * (value - other);
            }
        }
    }
    if (pairs == 0)
        return signal <= BLACK_ERROR * span;
    double variance = (squares - (both[0] * both[0] + both[1] * both[1] + both[2] * both[2]) / pairs / 2) / (6 * pairs);
    double noise_variance = differences / (6 * pairs), mean = fmax(sums[0], fmax(sums[1], sums[2])) / pairs;
    bool has_picture = variance > PICTURE_VARIANCE * noise_variance + LEAST_VARIANCE * survey->top * survey->top;
    /* In a coarse grid neighbours are unrelated, as in noise, but light has a colour and noise has none. */
    bool has_color = fmin(sums[0], fmin(sums[1], sums[2])) / pairs < COLORED * mean;
    double lit = (has_color ? LIT_IF_COLORED : LIT_IF_NEUTRAL) * sqrt(noise_variance);
    return !has_picture && mean <= fmax(lit, BLACK_ERROR * span);
}

static cc_status fill(const cc_grid *grid, const cc_survey *survey, float limit, float *tensor, int height, int width)
{
    if (survey->unmasked == 0)
        return CC_NO_SIGNAL_BLACK;
    if (cc_average_cells(grid, limit, tensor, height, width) < LEAST_UNCLIPPED_SHARE * (double)survey->unmasked)
        return CC_NO_SIGNAL_CLIPPED;
    if (is_noise(grid, survey))
        return CC_NO_SIGNAL_NOISE;
    for (int color = 0; color < 3; color++) {
        int cell = 0;
        while (cell < height * width && !(tensor[3 * cell + color] > 0))
            cell++;
        if (cell == height * width)
            return CC_NO_SIGNAL_CHANNEL;
    }
    return CC_OK;
}

cc_grid cc_thumbnail_grid(const cc_view *view, int height, int width)
{
    return cc_grid_over(view, cc_most(SAMPLES_PER_CELL * cc_most(height, width), CC_SAMPLES_PER_AXIS));
}

cc_status cc_grid_thumbnail(const cc_grid *grid, const cc_survey *survey, float *tensor, int height, int width)
{
    if (cc_is_far_above_white(grid, survey))
        return CC_ERROR_ABOVE_WHITE;
    cc_status status = fill(grid, survey, CC_CLIP_MARGIN * cc_clip_level(grid, survey), tensor, height, width);
    if (status != CC_OK)
        memset(tensor, 0, (size_t)height * (size_t)width * 3 * sizeof *tensor);
    return status;
}

static cc_status view_thumbnail(const cc_view *view, float *tensor, int height, int width)
{
    if (!tensor || height < 1 || width < 1 || height > LONGEST_SIDE || width > LONGEST_SIDE)
        return CC_ERROR_ARGUMENT;
    cc_grid grid = cc_thumbnail_grid(view, height, width);
    cc_survey survey = cc_survey_grid(&grid);
    return cc_grid_thumbnail(&grid, &survey, tensor, height, width);
}

cc_status cc_thumbnail_with(const cc_frame *frame, const cc_corrections *corrections, float *tensor, int height,
                            int width)
{
    cc_view view;
    cc_status status = cc_view_frame(frame, corrections, &view);
    return status == CC_OK ? view_thumbnail(&view, tensor, height, width) : status;
}

cc_status cc_thumbnail(const cc_frame *frame, float *tensor, int height, int width)
{
    return cc_thumbnail_with(frame, NULL, tensor, height, width);
}

cc_status cc_statistics_thumbnail(const cc_statistics *statistics, float *tensor, int height, int width)
{
    cc_zones zones;
    cc_view view;
    cc_status status = cc_view_statistics(statistics, &zones, &view);
    return status == CC_OK ? view_thumbnail(&view, tensor, height, width) : status;
}
