/* Reading a frame's codes, and its sparse grid of samples. */
#include <math.h>
#include <string.h>

#include "internal.h"

static inline uint16_t code_at(cc_format format, const uint8_t *row, unsigned index)
{
    switch (format) {
    case CC_RAW10:
        row += index / 4 * 5;
        return (uint16_t)(row[index % 4] << 2 | (row[4] >> (index % 4 * 2) & 3));
    case CC_RAW12:
        row += index / 2 * 3;
        return (uint16_t)(row[index % 2] << 4 | (row[2] >> (index % 2 * 4) & 15));
    case CC_RAW14: {
        row += index / 4 * 7;
        uint32_t low_bits = row[4] | (uint32_t)row[5] << 8 | (uint32_t)row[6] << 16;
        return (uint16_t)((uint32_t)row[index % 4] << 6 | (low_bits >> (index % 4 * 6) & 63));
    }
    case CC_BAYER8:
    case CC_RGB8:
        return row[index];
    case CC_BAYER16_BE:
    case CC_RGB16_BE:
        return (uint16_t)(row[2 * index] << 8 | row[2 * index + 1]);
    default: {
        uint16_t value;
        memcpy(&value, row + 2 * index, sizeof value);
        return value;
    }
    }
}

static inline const uint8_t *row_at(const cc_view *view, int y) { return view->data + (size_t)y * view->stride_bytes; }

uint16_t cc_code_at(const cc_view *view, int y, unsigned index)
{
    return code_at(view->format, row_at(view, y), index);
}

/* With a constant format and group, compilers unroll this. */
static inline void unpack(cc_format format, unsigned group, const uint8_t *stored, unsigned count,
                          uint16_t *restrict codes)
{
    for (; count > 0; count -= group, codes += group, stored += group * (unsigned)cc_bits(format) / 8)
        for (unsigned index = 0; index < group; index++)
            codes[index] = code_at(format, stored, index);
}

void cc_read_codes(const cc_view *view, int y, unsigned first, unsigned count, uint16_t *codes)
{
    const uint8_t *stored = row_at(view, y) + first * (unsigned)cc_bits(view->format) / 8;
    if (view->format == CC_BAYER16 || view->format == CC_RGB16)
        memmove(codes, stored, count * sizeof *codes);
    else if (view->format == CC_RAW10)
        unpack(CC_RAW10, 4, stored, count, codes);
    else if (view->format == CC_RAW12)
        unpack(CC_RAW12, 2, stored, count, codes);
    else if (view->format == CC_RAW14)
        unpack(CC_RAW14, 4, stored, count, codes);
    else if (cc_bits(view->format) == 8)
        unpack(CC_BAYER8, 1, stored, count, codes);
    else /* Not through unpack, since this may be in place. */
        for (unsigned index = 0; index < count; index++)
            codes[index] = code_at(CC_BAYER16_BE, stored, index);
}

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

/* What a sample is made from: each site's mean less black, and the largest single value. */
typedef struct {
    float sites[4], peak;
} unit;

static inline unit read_pixel(cc_format format, const cc_view *view, int y, unsigned x)
{
    const uint8_t *row = row_at(view, y);
    float red = code_at(format, row, 3 * x) - view->site_black[0];
    float green = code_at(format, row, 3 * x + 1) - view->site_black[1];
    float blue = code_at(format, row, 3 * x + 2) - view->site_black[2];
    return (unit){{red, green, blue, 0}, cc_max(red, cc_max(green, blue))};
}

static inline unit read_cell(cc_format format, const cc_view *view, int y, unsigned x)
{
    const uint8_t *even = row_at(view, y), *odd = even + view->stride_bytes;
    const float *black = view->site_black;
    /* It is even, and compilers that know so find both pixels in one packed group. */
    x &= ~1u;
    float a = code_at(format, even, x) - black[0], b = code_at(format, even, x + 1) - black[1];
    float c = code_at(format, odd, x) - black[2], d = code_at(format, odd, x + 1) - black[3];
    return (unit){{a, b, c, d}, cc_max(cc_max(a, b), cc_max(c, d))};
}

static inline unit read_blocks(cc_format format, const cc_view *view, int y, unsigned x)
{
    unit read = {{0, 0, 0, 0}, -INFINITY};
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
static unit read_slowly(const cc_view *view, int y, int x)
{
    unit read = {{0, 0, 0, 0}, -INFINITY};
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
static unit read_unusual(const cc_view *view, int y, int x)
{
    if (view->format == CC_BAYER16 && !view->curve)
        return read_blocks(CC_BAYER16, view, y, (unsigned)x);
    if (view->format == CC_RAW10 && !view->curve)
        return read_blocks(CC_RAW10, view, y, (unsigned)x);
    return read_slowly(view, y, x);
}

static inline bool is_plain(const cc_view *view) { return view->block == 1 && !view->curve && !view->zones; }

/* Each case is compiled for its own format. */
static inline unit read_unit(const cc_view *view, int y, int x)
{
    switch (is_plain(view) ? view->format : CC_BAYER16_BE) {
    case CC_BAYER16:
        return read_cell(CC_BAYER16, view, y, (unsigned)x);
    case CC_RAW10:
        return read_cell(CC_RAW10, view, y, (unsigned)x);
    case CC_RAW12:
        return read_cell(CC_RAW12, view, y, (unsigned)x);
    case CC_RAW14:
        return read_cell(CC_RAW14, view, y, (unsigned)x);
    case CC_BAYER8:
        return read_cell(CC_BAYER8, view, y, (unsigned)x);
    case CC_RGB8:
        return read_pixel(CC_RGB8, view, y, (unsigned)x);
    case CC_RGB16:
        return read_pixel(CC_RGB16, view, y, (unsigned)x);
    default:
        return read_unusual(view, y, x);
    }
}

static inline cc_sample as_sample(const cc_view *view, unit read)
{
    const float *sites = read.sites;
    unsigned red = view->red_site;
    if (!(read.peak > 0))
        return (cc_sample){{0, 0, 0}, 0};
    if (view->period == 1)
        return (cc_sample){{sites[0], sites[1], sites[2]}, read.peak};
    return (cc_sample){{sites[red], (sites[red ^ 1] + sites[red ^ 2]) / 2, sites[red ^ 3]}, read.peak};
}

static inline unit unit_at(const cc_grid *grid, int row, int column)
{
    return read_unit(grid->view, grid->top + row * grid->row_step, grid->left + column * grid->column_step);
}

cc_sample cc_sample_at(const cc_grid *grid, int row, int column)
{
    return as_sample(grid->view, unit_at(grid, row, column));
}

/* RGB has no fourth site, so that one reads a map's second green. */
static void start_column(const cc_grid *grid, int column, cc_patch *patch)
{
    const cc_view *view = grid->view;
    cc_place across[2];
    cc_locate_sites(view, 1, grid->left + column * grid->column_step, across);
    for (int site = 0; site < 4; site++) {
        patch->left[site] = across[site % 2].index + (size_t)(site < view->sites ? cc_site_channel(view, site) : 2);
        patch->share[site] = across[site % 2].share;
    }
    patch->column_from_one = column + 1;
    patch->node_rows[0] = SIZE_MAX;
}

static void move_down(const cc_view *view, const cc_place down[2], cc_patch *patch)
{
    size_t right = view->map.columns > 1 ? (size_t)view->map.channels : 0;
    float above[4], below[4];
    for (int site = 0; site < 4; site++) {
        const float *upper = view->map.gains + down[site / 2].index + patch->left[site], *lower = upper + down->next;
        above[site] = cc_blend(upper[0], upper[right], patch->share[site]);
        below[site] = cc_blend(lower[0], lower[right], patch->share[site]);
    }
    if (cc_has_two_greens(view, 1))
        above[1] = (above[1] + above[3]) / 2, below[1] = (below[1] + below[3]) / 2;
    for (int site = 0; site < 4; site++)
        patch->above[site] = above[site], patch->deep[site] = below[site] - above[site];
    patch->node_rows[0] = down[0].index, patch->node_rows[1] = down[1].index;
}

cc_sample cc_shaded_sample_at(const cc_grid *grid, int row, int column, const cc_place down[2], cc_patch *patch)
{
    if (patch->column_from_one != column + 1)
        start_column(grid, column, patch);
    if (patch->node_rows[0] != down[0].index || patch->node_rows[1] != down[1].index)
        move_down(grid->view, down, patch);
    unit read = unit_at(grid, row, column);
    read.sites[0] *= patch->above[0] + down[0].share * patch->deep[0];
    read.sites[1] *= patch->above[1] + down[0].share * patch->deep[1];
    read.sites[2] *= patch->above[2] + down[1].share * patch->deep[2];
    read.sites[3] *= patch->above[3] + down[1].share * patch->deep[3];
    return as_sample(grid->view, read);
}

void cc_sites_at(const cc_grid *grid, int row, int column, float sites[4])
{
    unit read = unit_at(grid, row, column);
    for (int site = 0; site < 4; site++)
        sites[site] = read.peak > 0 ? read.sites[site] : 0;
}

cc_survey cc_survey_grid(const cc_grid *grid)
{
    cc_survey survey = {.lowest = INFINITY};
    for (int row = 0; row < grid->rows; row++) {
        /* Many microcontrollers add doubles in software. */
        float sums[3] = {0, 0, 0};
        for (int column = 0; column < grid->columns; column++) {
            cc_sample sample = cc_sample_at(grid, row, column);
            survey.top = cc_max(survey.top, sample.peak);
            survey.unmasked += sample.peak > 0;
            survey.at_white += sample.peak >= grid->view->span;
            survey.far_above_white += sample.peak > FAR_ABOVE_WHITE * grid->view->span;
            for (int color = 0; color < 3; color++) {
                sums[color] += sample.rgb[color];
                survey.lowest = cc_min(survey.lowest, sample.rgb[color]);
            }
        }
        for (int color = 0; color < 3; color++)
            survey.sums[color] += sums[color];
    }
    return survey;
}
