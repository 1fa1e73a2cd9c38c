/* Whether the codes fit the stated byte order and levels. It mirrors byte_order_check.py, black.py and
 * direction_check.py in cc_sdk/frames. */
#include <math.h>
#include <stdlib.h>

#include "internal.h"

/* As many as a float has bits. */
#define HALVINGS 25

static int swapped(int code) { return (code & 255) << 8 | code >> 8; }

static bool has_swapped_bytes(const cc_view *view)
{
    if (cc_bits(view->format) != 16 || view->curve)
        return false;
    unsigned channels = view->period == 1 ? 3 : 1, lag = (unsigned)view->period * channels;
    unsigned first = (unsigned)cc_most(view->width - SWAP_COLUMNS, 0) / 2 * channels;
    unsigned end = first + (unsigned)cc_least(view->width, SWAP_COLUMNS) * channels;
    int step = cc_most(view->height / SWAP_ROWS, 1) | 1, steps = 0, smoother = 0, low_bits = 0, kinds = 0;
    bool is_seen[256] = {false};
    for (int y = step / 2; y < view->height; y += step)
        for (unsigned index = first; index < end; index++) {
            int code = cc_code_at(view, y, index);
            int before = index < first + lag ? code : cc_code_at(view, y, index - lag);
            steps += code != before;
            smoother += abs(code - before) > TIMES_SMOOTHER * abs(swapped(code) - swapped(before));
            low_bits |= code & 255;
            kinds += !is_seen[code >> 8];
            is_seen[code >> 8] = true;
        }
    return 2 * smoother > steps && low_bits && kinds >= FEWEST_LOW_BYTES;
}

/* One pass over a few thousand unmasked samples: each channel's sum, and how many are at most its limit. */
static long count_up_to(const cc_grid *grid, const float limits[3], long counts[3], double sums[3])
{
    long total = (long)grid->rows * grid->columns, unmasked = 0;
    for (int color = 0; color < 3; color++)
        counts[color] = 0, sums[color] = 0;
    for (long index = 0; index < total; index += 1 + total / MOST_SAMPLES) {
        cc_sample sample = cc_sample_at(grid, (int)(index / grid->columns), (int)(index % grid->columns));
        unmasked += sample.peak > 0;
        for (int color = 0; color < 3 && sample.peak > 0; color++) {
            counts[color] += sample.rgb[color] <= limits[color];
            sums[color] += sample.rgb[color];
        }
    }
    return unmasked;
}

/* Each channel's value of that rank, by bisection, since there is no room to sort. */
static void find_rank(const cc_grid *grid, long rank, float top, float found[3])
{
    float lower[3] = {0, 0, 0}, middle[3];
    long counts[3];
    double sums[3];
    found[0] = found[1] = found[2] = top;
    for (int round = 0; round < HALVINGS; round++) {
        for (int color = 0; color < 3; color++)
            middle[color] = (lower[color] + found[color]) / 2;
        count_up_to(grid, middle, counts, sums);
        for (int color = 0; color < 3; color++)
            (counts[color] > rank ? found : lower)[color] = middle[color];
    }
}

/* Codes that were widened, as from 8 bits to 16, are all multiples of one number. */
static float code_size(const cc_grid *grid)
{
    long total = (long)grid->rows * grid->columns, divisor = 0;
    for (long index = 0; index < total && divisor != 1; index += 1 + total / MOST_SAMPLES) {
        long rest = (long)cc_sample_at(grid, (int)(index / grid->columns), (int)(index % grid->columns)).peak;
        while (rest) {
            long next = divisor % rest;
            divisor = rest, rest = next;
        }
    }
    return (float)divisor;
}

static float least_of(const float rgb[3]) { return cc_min(rgb[0], cc_min(rgb[1], rgb[2])); }
static float most_of(const float rgb[3]) { return cc_max(rgb[0], cc_max(rgb[1], rgb[2])); }

static bool has_black_left_in(const cc_grid *grid, const cc_survey *survey)
{
    const cc_view *view = grid->view;
    float floors[3] = {0, 0, 0}, tops[3], above[3], signal[3];
    long counts[3];
    double sums[3];
    long count = view->highest_black > 0 ? 0 : count_up_to(grid, floors, counts, sums);
    if (count < FEWEST_SAMPLES)
        return false;
    find_rank(grid, count / ONE_UNDER_FLOOR_IN, survey->top, floors);
    find_rank(grid, count - (count + ONE_OVER_TOP_IN - 1) / ONE_OVER_TOP_IN, survey->top, tops);
    float lowest = least_of(floors), spread = most_of(floors) / lowest - 1;
    float code = view->has_whole_values ? code_size(grid) : 0;
    if (lowest < cc_max(LOWEST_PEDESTAL * most_of(tops), LOWEST_PEDESTAL_CODE * code))
        return false;
    for (int color = 0; color < 3; color++) {
        above[color] = (float)(sums[color] / (double)count) - floors[color];
        signal[color] = above[color] / floors[color];
    }
    if (spread >= FLOOR_SPREAD || most_of(signal) <= least_of(signal) * (OTHER_COLOR + spread))
        return false;
    bool is_pedestal = above[1] > RAW_GREEN * sqrt(cc_max(above[0] * above[2], 0));
    static const float usual[] = USUAL_PEDESTALS;
    for (size_t index = 0; view->has_whole_values && index < sizeof usual / sizeof *usual; index++)
        is_pedestal = is_pedestal || fabsf(lowest / usual[index] - 1) < USUAL_PEDESTAL_MISS;
    return is_pedestal && lowest <= HIGHEST_PEDESTAL * view->span;
}

static bool is_sunken(const cc_grid *cells, int top, int left, float black)
{
    double sums[3] = {0, 0, 0}, squares[3] = {0, 0, 0}, count = CC_CELL_SIDE * CC_CELL_SIDE;
    for (int index = 0; index < count; index++) {
        cc_sample sample = cc_sample_at(cells, top + index / CC_CELL_SIDE, left + index % CC_CELL_SIDE);
        for (int color = 0; color < 3 && sample.peak > 0; color++) {
            double value = sample.rgb[color] - black;
            sums[color] += value;
            squares[color] += value * value;
        }
    }
    for (int color = 0; color < 3; color++) {
        double mean = sums[color] / count, deviation = sqrt(fmax(squares[color] / count - mean * mean, 0));
        if (mean + SUNKEN_STANDARD_ERRORS * deviation / CC_CELL_SIDE < -SUNKEN_DEPTH * black)
            return true;
    }
    return false;
}

static bool has_black_too_high(const cc_view *view)
{
    cc_view stored = *view;
    float black = view->highest_black;
    for (int site = 0; site < view->sites; site++) {
        black = cc_min(black, view->site_black[site]);
        stored.site_black[site] = 0;
    }
    cc_grid grid = cc_grid_over(&stored, CC_MOST_CELLS_PER_AXIS * CC_CELL_SIDE), cells = cc_cells_of(&grid);
    int count = 0, sunken = 0;
    for (int row = 0; row < cells.rows; row += CC_CELL_SIDE)
        for (int column = 0; column < cells.columns; column += CC_CELL_SIDE, count++)
            sunken += is_sunken(&cells, row, column, black);
    return sunken > fmax(SUNKEN_CELLS * count, 1);
}

static bool compresses(const float *curve, unsigned last_code)
{
    unsigned end = 0;
    while (curve[end] < curve[last_code])
        end++;
    return curve[end / 2] - curve[0] > MOST_RISE_HALFWAY * (curve[end] - curve[0]);
}

static bool is_fall_off(const cc_map *map)
{
    size_t channels = (size_t)map->channels, row = (size_t)map->columns * channels, count = (size_t)map->rows * row;
    const float *green = map->gains + 1;
    float top = 0, centre = green[(size_t)map->rows / 2 * row + (size_t)map->columns / 2 * channels];
    float corner = cc_max(cc_max(green[0], green[row - channels]), cc_max(green[count - row], green[count - channels]));
    for (size_t index = 0; index < count; index++)
        top = cc_max(top, map->gains[index]);
    return corner < DARK_CORNER * centre && top <= TOP_OF_FALL_OFF;
}

cc_status cc_check_frame(const cc_frame *frame, const cc_corrections *corrections, cc_pattern *likely)
{
    cc_view view;
    cc_pattern unwanted;
    cc_status status = cc_view_frame(frame, corrections, &view);
    if (status != CC_OK)
        return status;
    if (view.curve && compresses(view.curve, view.last_code))
        return CC_ERROR_CURVE;
    if (view.map.gains && is_fall_off(&view.map))
        return CC_ERROR_SHADING;
    cc_grid grid = cc_grid_over(&view, CC_SAMPLES_PER_AXIS);
    cc_survey survey;
    cc_take_survey(&grid, &survey);
    if (has_swapped_bytes(&view))
        return CC_ERROR_BYTE_ORDER;
    if (cc_is_far_above_white(&grid, &survey))
        return CC_ERROR_ABOVE_WHITE;
    if ((status = cc_check_pattern(&grid, likely ? likely : &unwanted)) != CC_OK)
        return status;
    if (has_black_left_in(&grid, &survey))
        return CC_ERROR_BLACK_LEFT_IN;
    return survey.unmasked && has_black_too_high(&view) ? CC_ERROR_BLACK_TOO_HIGH : CC_OK;
}
