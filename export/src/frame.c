/* Checking what a frame states about itself. */
#include "internal.h"

#define LONGEST_SIDE 65535

static cc_status view_layout(const cc_frame *frame, cc_view *view)
{
    if (frame->format < CC_BAYER16 || frame->format > CC_BAYER12_PACKED)
        return CC_ERROR_LAYOUT;
    bool is_rgb = frame->format == CC_RGB16 || frame->format == CC_RGB8 || frame->format == CC_RGB16_BE;
    if (!is_rgb && (frame->pattern < CC_RGGB || frame->pattern > CC_BGGR_4X4))
        return CC_ERROR_LAYOUT;
    view->format = frame->format;
    view->width = frame->width;
    view->height = frame->height;
    view->block = is_rgb ? 1 : (int)(frame->pattern - CC_RGGB) / 4 + 1;
    view->period = is_rgb ? 1 : 2 * view->block;
    view->sites = is_rgb ? 3 : 4;
    view->red_site = is_rgb ? 0 : (unsigned)(frame->pattern - CC_RGGB) % 4;
    bool fits = view->width >= view->period && view->width <= LONGEST_SIDE && view->height >= view->period &&
                view->height <= LONGEST_SIDE;
    return fits && view->width * cc_bits(view->format) % 8 == 0 ? CC_OK : CC_ERROR_LAYOUT;
}

static cc_status view_buffer(const cc_frame *frame, cc_view *view)
{
    size_t row_bytes = (size_t)cc_values_per_row(view) * (size_t)cc_bits(view->format) / 8;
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
    for (int site = 0; site < view->sites; site++) {
        view->site_black[site] = black[is_one_level ? 0 : site];
        if (!(view->site_black[site] >= 0))
            return CC_ERROR_LEVELS;
        view->highest_black = cc_max(view->highest_black, view->site_black[site]);
    }
    view->span = frame->white_level - view->highest_black;
    int depth = view->format == CC_BAYER10_PACKED ? 10 : cc_bits(view->format);
    float most = view->curve ? 2 * view->curve[view->last_code] : (float)(1L << depth);
    bool has_span = view->has_whole_values ? view->span >= 1 : view->span > 0;
    return has_span && frame->white_level <= most ? CC_OK : CC_ERROR_LEVELS;
}

cc_status cc_view_frame(const cc_frame *frame, const cc_corrections *corrections, cc_view *view)
{
    if (!frame || !frame->data)
        return CC_ERROR_ARGUMENT;
    *view = (cc_view){.has_whole_values = true};
    cc_status status = view_layout(frame, view);
    if (status == CC_OK)
        status = view_buffer(frame, view);
    if (status == CC_OK && corrections)
        status = cc_view_curve(corrections, view);
    if (status == CC_OK && corrections)
        status = cc_view_map(&corrections->shading, view->height, view->width, &view->map);
    return status == CC_OK ? view_levels(frame, view) : status;
}
