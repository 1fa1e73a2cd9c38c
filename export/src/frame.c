/* Checking a frame's layout, and reading its pixels. */
#include <math.h>
#include <string.h>

#include "internal.h"

#define LONGEST_SIDE 65535
#define FAR_ABOVE_WHITE 2.5f

static const int BITS[] = {
    [CC_BAYER16] = 16, [CC_BAYER8] = 8, [CC_RAW10] = 10, [CC_RAW12] = 12, [CC_RGB16] = 16, [CC_RGB8] = 8,
};

static int values_per_row(const cc_view *view) { return view->period == 1 ? 3 * view->width : view->width; }

static cc_status view_layout(const cc_frame *frame, cc_view *view)
{
    if (frame->format < CC_BAYER16 || frame->format > CC_RGB8)
        return CC_ERROR_LAYOUT;
    bool is_rgb = frame->format == CC_RGB16 || frame->format == CC_RGB8;
    if (!is_rgb && (frame->pattern < CC_RGGB || frame->pattern > CC_BGGR))
        return CC_ERROR_LAYOUT;
    view->format = frame->format;
    view->width = frame->width;
    view->height = frame->height;
    view->period = is_rgb ? 1 : 2;
    view->sites = is_rgb ? 3 : 4;
    view->red_site = is_rgb ? 0 : (unsigned)(frame->pattern - CC_RGGB);
    bool fits = view->width >= view->period && view->width <= LONGEST_SIDE && view->height >= view->period &&
                view->height <= LONGEST_SIDE;
    return fits && view->width * BITS[view->format] % 8 == 0 ? CC_OK : CC_ERROR_LAYOUT;
}

static cc_status view_buffer(const cc_frame *frame, cc_view *view)
{
    size_t row_bytes = (size_t)values_per_row(view) * (size_t)BITS[view->format] / 8;
    view->data = frame->data;
    view->stride_bytes = frame->stride_bytes ? frame->stride_bytes : row_bytes;
    if (view->stride_bytes < row_bytes || frame->size_bytes < row_bytes)
        return CC_ERROR_BUFFER;
    /* The last row may lack its padding. Without a stride, spare bytes could as well be padding in every row. */
    size_t rest = frame->size_bytes - row_bytes, further_rows = (size_t)view->height - 1;
    if (rest / view->stride_bytes < further_rows || (!frame->stride_bytes && rest != further_rows * row_bytes))
        return CC_ERROR_BUFFER;
    return CC_OK;
}

static cc_status view_levels(const cc_frame *frame, cc_view *view)
{
    const float *black = frame->black_level;
    bool is_one_level = black[1] == 0 && black[2] == 0 && black[3] == 0;
    view->highest_black = 0;
    for (int site = 0; site < view->sites; site++) {
        view->site_black[site] = black[is_one_level ? 0 : site];
        if (!(view->site_black[site] >= 0))
            return CC_ERROR_LEVELS;
        view->highest_black = cc_max(view->highest_black, view->site_black[site]);
    }
    view->span = frame->white_level - view->highest_black;
    return view->span >= 1 && frame->white_level <= (float)(1L << BITS[view->format]) ? CC_OK : CC_ERROR_LEVELS;
}

cc_status cc_view_frame(const cc_frame *frame, cc_view *view)
{
    if (!frame || !frame->data)
        return CC_ERROR_ARGUMENT;
    cc_status status = view_layout(frame, view);
    if (status == CC_OK)
        status = view_buffer(frame, view);
    return status == CC_OK ? view_levels(frame, view) : status;
}

static inline uint16_t value_at(cc_format format, const uint8_t *row, unsigned index)
{
    switch (format) {
    case CC_RAW10:
        row += index / 4 * 5;
        return (uint16_t)(row[index % 4] << 2 | (row[4] >> (index % 4 * 2) & 3));
    case CC_RAW12:
        row += index / 2 * 3;
        return (uint16_t)(row[index % 2] << 4 | (row[2] >> (index % 2 * 4) & 15));
    case CC_BAYER8:
    case CC_RGB8:
        return row[index];
    default: {
        uint16_t value;
        memcpy(&value, row + 2 * index, sizeof value);
        return value;
    }
    }
}

/* With a constant format and group, compilers unroll this. */
static inline void unpack(cc_format format, unsigned group, const uint8_t *stored, unsigned count,
                          uint16_t *restrict row)
{
    for (; count > 0; count -= group, row += group, stored += group * (unsigned)BITS[format] / 8)
        for (unsigned index = 0; index < group; index++)
            row[index] = value_at(format, stored, index);
}

void cc_read_row(const cc_view *view, int y, uint16_t *row)
{
    const uint8_t *stored = view->data + (size_t)y * view->stride_bytes;
    unsigned count = (unsigned)values_per_row(view);
    if (BITS[view->format] == 16)
        memmove(row, stored, count * sizeof *row);
    else if (view->format == CC_RAW10)
        unpack(CC_RAW10, 4, stored, count, row);
    else if (view->format == CC_RAW12)
        unpack(CC_RAW12, 2, stored, count, row);
    else
        unpack(CC_BAYER8, 1, stored, count, row);
}

/* Centred, with even steps so that a scene is read at the same places as RGB and as Bayer. Returns the count. */
static int place_samples(int length, int period, int per_axis, int *start, int *step)
{
    *step = length / per_axis / 2 * 2;
    if (*step == 0)
        *step = period;
    *start = (length - period) % *step / 4 * 2;
    return (length - period - *start) / *step + 1;
}

cc_grid cc_grid_over(const cc_view *view, int per_axis)
{
    cc_grid grid = {.view = view};
    grid.rows = place_samples(view->height, view->period, per_axis, &grid.top, &grid.row_step);
    grid.columns = place_samples(view->width, view->period, per_axis, &grid.left, &grid.column_step);
    return grid;
}

static inline cc_sample read_pixel(cc_format format, const cc_view *view, const uint8_t *row, unsigned x)
{
    float red = value_at(format, row, 3 * x) - view->site_black[0];
    float green = value_at(format, row, 3 * x + 1) - view->site_black[1];
    float blue = value_at(format, row, 3 * x + 2) - view->site_black[2];
    return (cc_sample){{red, green, blue}, cc_max(red, cc_max(green, blue))};
}

static inline float read_site(cc_format format, const cc_view *view, const uint8_t *row, unsigned x, unsigned site)
{
    return value_at(format, row + site / 2 * view->stride_bytes, x + site % 2) - view->site_black[site];
}

static inline cc_sample read_cell(cc_format format, const cc_view *view, const uint8_t *row, unsigned x)
{
    /* Red's neighbours are green, and blue lies across from it. */
    unsigned site = view->red_site;
    float red = read_site(format, view, row, x, site), blue = read_site(format, view, row, x, site ^ 3);
    float beside = read_site(format, view, row, x, site ^ 1), below = read_site(format, view, row, x, site ^ 2);
    return (cc_sample){{red, (beside + below) / 2, blue}, cc_max(cc_max(red, blue), cc_max(beside, below))};
}

/* Each case is compiled for its own format. */
static inline cc_sample read_unit(const cc_view *view, const uint8_t *row, unsigned x)
{
    switch (view->format) {
    case CC_RGB8:
        return read_pixel(CC_RGB8, view, row, x);
    case CC_RGB16:
        return read_pixel(CC_RGB16, view, row, x);
    case CC_RAW10:
        return read_cell(CC_RAW10, view, row, x);
    case CC_RAW12:
        return read_cell(CC_RAW12, view, row, x);
    case CC_BAYER8:
        return read_cell(CC_BAYER8, view, row, x);
    default:
        return read_cell(CC_BAYER16, view, row, x);
    }
}

cc_sample cc_sample_at(const cc_grid *grid, int row, int column)
{
    const uint8_t *stored = grid->view->data + (size_t)(grid->top + row * grid->row_step) * grid->view->stride_bytes;
    cc_sample sample = read_unit(grid->view, stored, (unsigned)(grid->left + column * grid->column_step));
    return sample.peak > 0 ? sample : (cc_sample){{0, 0, 0}, 0};
}

cc_survey cc_survey_grid(const cc_grid *grid)
{
    cc_survey survey = {.lowest = INFINITY};
    for (int row = 0; row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++) {
            cc_sample sample = cc_sample_at(grid, row, column);
            survey.top = cc_max(survey.top, sample.peak);
            survey.unmasked += sample.peak > 0;
            survey.at_white += sample.peak >= grid->view->span;
            survey.far_above_white += sample.peak > FAR_ABOVE_WHITE * grid->view->span;
            for (int color = 0; color < 3; color++) {
                survey.sums[color] += sample.rgb[color];
                survey.lowest = cc_min(survey.lowest, sample.rgb[color]);
            }
        }
    return survey;
}
