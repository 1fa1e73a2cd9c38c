/* A frame's sparse grid of samples. */
#include <math.h>

#include "codes.h"

/* Centred, with even steps so that a scene is read at the same places as RGB and as Bayer. Returns the count. */
static int place_samples(int first, int length, int period, int per_axis, int *start, int *step)
{
    int unit = cc_most(period, 2);
    *step = length / per_axis / unit * unit;
    if (*step == 0)
        *step = period;
    int margin = (length - period) % *step / 2 / unit * unit;
    *start = first + margin;
    return (length - period - margin) / *step + 1;
}

cc_grid cc_grid_within(const cc_view *view, int top, int left, int bottom, int right, int per_axis)
{
    int period = view->period;
    top = cc_most(top - period + 1, 0) / period * period;
    left = cc_most(left - period + 1, 0) / period * period;
    int height = cc_least(bottom + period - 1, view->height) - top;
    int width = cc_least(right + period - 1, view->width) - left;
    cc_grid grid = {.view = view};
    grid.rows = place_samples(top, height, period, per_axis, &grid.top, &grid.row_step);
    grid.columns = place_samples(left, width, period, per_axis, &grid.left, &grid.column_step);
    return grid;
}

cc_grid cc_grid_over(const cc_view *view, int per_axis)
{
    return cc_grid_within(view, 0, 0, view->height, view->width, per_axis);
}

CC_SPECIALIZED cc_unit read_pixel(cc_format format, const uint8_t *row, size_t x, const float black[4])
{
    float red = code_at(format, row, 3 * x) - black[0], green = code_at(format, row, 3 * x + 1) - black[1];
    float blue = code_at(format, row, 3 * x + 2) - black[2];
    return (cc_unit){{red, green, blue, 0}, cc_max(red, cc_max(green, blue))};
}

/* The 2 x 2 codes from an even `x` on. Compilers that know that it is even find both pixels in one packed group. */
CC_SPECIALIZED void read_square(cc_format format, const uint8_t *row, size_t stride, size_t x, int codes[4])
{
    x &= ~(size_t)1;
    codes[0] = code_at(format, row, x), codes[1] = code_at(format, row, x + 1);
    codes[2] = code_at(format, row + stride, x), codes[3] = code_at(format, row + stride, x + 1);
}

CC_SPECIALIZED cc_unit read_cell(cc_format format, const uint8_t *row, size_t stride, size_t x, const float black[4])
{
    int codes[4];
    read_square(format, row, stride, x, codes);
    float a = (float)codes[0] - black[0], b = (float)codes[1] - black[1];
    float c = (float)codes[2] - black[2], d = (float)codes[3] - black[3];
    return (cc_unit){{a, b, c, d}, cc_max(cc_max(a, b), cc_max(c, d))};
}

CC_SPECIALIZED float read_quad(cc_format format, const uint8_t *row, size_t stride, size_t x, float black, float *peak)
{
    int codes[4];
    read_square(format, row, stride, x, codes);
    *peak = cc_max(*peak, (float)cc_most(cc_most(codes[0], codes[1]), cc_most(codes[2], codes[3])) - black);
    return (float)(codes[0] + codes[1] + codes[2] + codes[3]) / 4 - black;
}

CC_SPECIALIZED cc_unit read_quads(cc_format format, const uint8_t *row, size_t stride, size_t x, const float black[4])
{
    float peak = -INFINITY;
    x &= ~(size_t)3;
    float a = read_quad(format, row, stride, x, black[0], &peak);
    float b = read_quad(format, row, stride, x + 2, black[1], &peak);
    float c = read_quad(format, row + 2 * stride, stride, x, black[2], &peak);
    float d = read_quad(format, row + 2 * stride, stride, x + 2, black[3], &peak);
    return (cc_unit){{a, b, c, d}, peak};
}

CC_SPECIALIZED cc_unit read_blocks(cc_format format, const cc_view *view, int y, unsigned x)
{
    cc_unit read = {{0, 0, 0, 0}, -INFINITY};
    unsigned block = (unsigned)view->block;
    for (unsigned half = 0; half < 2; half++) {
        int sums[2] = {0, 0}, tops[2] = {0, 0};
        for (unsigned down = 0; down < block; down++) {
            const uint8_t *row = row_at(view, y++);
            for (unsigned column = x; column < x + block; column++) {
                int left = code_at(format, row, column), right = code_at(format, row, column + block);
                sums[0] += left, tops[0] = cc_most(tops[0], left);
                sums[1] += right, tops[1] = cc_most(tops[1], right);
            }
        }
        for (unsigned side = 0; side < 2; side++) {
            float black = view->site_black[2 * half + side];
            read.sites[2 * half + side] = (float)sums[side] / (float)(block * block) - black;
            read.peak = cc_max(read.peak, (float)tops[side] - black);
        }
    }
    return read;
}

/* Any frame, a value at a time. */
static cc_unit read_slowly(const cc_view *view, int y, int x)
{
    cc_unit read = {{0, 0, 0, 0}, -INFINITY};
    int block = view->block;
    float zone[3] = {0, 0, 0};
    if (view->zones)
        cc_zone_at(view->zones, y, x, zone);
    for (int site = 0; site < view->sites; site++) {
        int top = view->period == 1 ? y : y + site / 2 * block, left = view->period == 1 ? x : x + site % 2 * block;
        for (int row = top; row < top + block; row++)
            for (int column = left; column < left + block; column++) {
                unsigned index = (unsigned)(view->period == 1 ? 3 * column + site : column);
                float value = view->zones ? zone[site % 3] : cc_linear(view, cc_code_at(view, row, index));
                value -= view->site_black[site];
                read.peak = cc_max(read.peak, value);
                read.sites[site] += value;
            }
        read.sites[site] /= (float)(block * block);
    }
    return read;
}

/* Phones hand out their blocks in these two formats. */
static cc_unit read_unusual(const cc_view *view, int y, int x)
{
    if (view->format == CC_BAYER16 && !view->curve)
        return read_blocks(CC_BAYER16, view, y, (unsigned)x);
    if (view->format == CC_RAW10 && !view->curve)
        return read_blocks(CC_RAW10, view, y, (unsigned)x);
    return read_slowly(view, y, x);
}

CC_SPECIALIZED void read_units(cc_format format, int block, const cc_grid *grid, int y, size_t x, int count,
                               cc_unit *restrict units)
{
    const cc_view *view = grid->view;
    const uint8_t *row = row_at(view, y);
    const float black[4] = {view->site_black[0], view->site_black[1], view->site_black[2], view->site_black[3]};
    size_t stride = view->stride_bytes, step = (size_t)grid->column_step;
    const uint8_t *later = y + grid->row_step + view->period <= view->height ? row_at(view, y + grid->row_step) : row;
    bool is_rgb = format == CC_RGB8 || format == CC_RGB16;
    for (; count > 0; count--, x += step) {
        size_t offset = x * (is_rgb ? 3 : 1) * (size_t)cc_bits(format) / 8;
        CC_PREFETCH(later + offset);
        if (!is_rgb)
            CC_PREFETCH(later + stride + offset);
        *units++ = is_rgb       ? read_pixel(format, row, x, black)
                   : block == 1 ? read_cell(format, row, stride, x, black)
                                : read_quads(format, row, stride, x, black);
    }
}

void cc_read_units(const cc_grid *grid, int row, int column, int count, cc_unit *units)
{
    const cc_view *view = grid->view;
    int y = grid->top + row * grid->row_step, x = grid->left + column * grid->column_step;
    int plain_block = view->curve || view->zones ? 0 : view->block;
#define READ_IF(FORMAT, BLOCK) \
    if (view->format == FORMAT && plain_block == BLOCK) { \
        read_units(FORMAT, BLOCK, grid, y, (size_t)x, count, units); \
        return; \
    }
    READ_IF(CC_BAYER16, 1) READ_IF(CC_RAW10, 1) READ_IF(CC_RAW12, 1) READ_IF(CC_RAW14, 1) READ_IF(CC_BAYER8, 1)
    READ_IF(CC_RGB16, 1) READ_IF(CC_RGB8, 1) READ_IF(CC_BAYER16, 2) READ_IF(CC_RAW10, 2)
    READ_IF(CC_BAYER10P, 1) READ_IF(CC_BAYER12P, 1) READ_IF(CC_BAYER14P, 1) READ_IF(CC_BAYER10_PACKED, 1)
    READ_IF(CC_BAYER12_PACKED, 1)
    for (; count > 0; count--, x += grid->column_step)
        *units++ = read_unusual(view, y, x);
}

bool cc_next_run(const cc_grid *grid, cc_run *run)
{
    run->column += run->count;
    if (run->column == grid->columns)
        run->row++, run->column = 0;
    if (run->row == grid->rows)
        return false;
    run->count = cc_least(grid->columns - run->column, CC_RUN);
    cc_read_units(grid, run->row, run->column, run->count, run->units);
    return true;
}

cc_sample cc_sample_at(const cc_grid *grid, int row, int column)
{
    cc_unit unit;
    cc_read_units(grid, row, column, 1, &unit);
    return cc_as_sample(grid->view, &unit);
}

void cc_sites_at(const cc_grid *grid, int row, int column, float sites[4])
{
    cc_unit unit;
    cc_read_units(grid, row, column, 1, &unit);
    for (int site = 0; site < 4; site++)
        sites[site] = unit.peak > 0 ? unit.sites[site] : 0;
}

cc_survey cc_survey_grid(const cc_grid *grid)
{
    double sums[3] = {0, 0, 0};
    float top = 0, lowest = INFINITY, white = grid->view->span, red = 0, green = 0, blue = 0;
    long unmasked = 0, at_white = 0, far_above_white = 0;
    for (cc_run run = {0}; cc_next_run(grid, &run);) {
        for (int index = 0; index < run.count; index++) {
            cc_sample sample = cc_as_sample(grid->view, run.units + index);
            top = cc_max(top, sample.peak);
            lowest = cc_min(lowest, cc_min(sample.rgb[0], cc_min(sample.rgb[1], sample.rgb[2])));
            red += sample.rgb[0], green += sample.rgb[1], blue += sample.rgb[2];
            unmasked += sample.peak > 0;
            if (sample.peak >= white)
                at_white++, far_above_white += sample.peak > FAR_ABOVE_WHITE * white;
        }
        /* Once a row, since many microcontrollers add doubles in software. */
        if (run.column + run.count == grid->columns)
            sums[0] += red, sums[1] += green, sums[2] += blue, red = green = blue = 0;
    }
    return (cc_survey){top, lowest, unmasked, at_white, far_above_white, {sums[0], sums[1], sums[2]}};
}
