/* White balance by one gain per channel, for pipelines with no ISP to do it. */
#include "internal.h"

#define OUT_WHITE 65535.0f
/* A multiple of every period and of usual vector lengths, so that compilers vectorise the loop over it. */
#define LANES 24

/* For a run of values that starts at lane 0. The gain grows by `slope` with each further round of the lanes. */
typedef struct {
    float black[LANES], gain[LANES], slope[LANES], ceiling;
} scaling;

static inline uint16_t scaled(float value, const scaling *by, unsigned lane, float gain)
{
    return (uint16_t)(int32_t)cc_max(cc_min((value - by->black[lane]) * gain + 0.5f, by->ceiling), 0);
}

static void scale_run(const cc_view *view, uint16_t *restrict values, unsigned count, const scaling *restrict by)
{
    float rounds = 0;
    if (view->map.gains && !view->curve)
        for (; count >= LANES; count -= LANES, values += LANES, rounds++)
            for (unsigned lane = 0; lane < LANES; lane++)
                values[lane] = scaled(values[lane], by, lane, by->gain[lane] + rounds * by->slope[lane]);
    else if (!view->curve)
        for (; count >= LANES; count -= LANES, values += LANES)
            for (unsigned lane = 0; lane < LANES; lane++)
                values[lane] = scaled(values[lane], by, lane, by->gain[lane]);
    for (; count > 0; rounds++)
        for (unsigned lane = 0; lane < LANES && count > 0; lane++, count--, values++)
            *values = scaled(cc_linear(view, *values), by, lane, by->gain[lane] + rounds * by->slope[lane]);
}

/* The first pixel past the stretch of the map that `x` lies in. Along a stretch, gains change evenly. */
static int end_of_stretch(const cc_view *view, int x)
{
    const cc_map *map = &view->map;
    if (!map->gains || map->columns < 3)
        return view->width;
    int next_node = (int)(cc_locate(map, 1, x).index / (size_t)map->channels) + 1;
    if (next_node == map->columns - 1)
        return view->width;
    return cc_most((int)((float)next_node / map->scale[1]) + 1, x + 1);
}

static void start_stretch(const cc_view *view, const float site_gains[4], int y, int x, scaling *by)
{
    float gains[4], slopes[4] = {0, 0, 0, 0};
    bool is_rgb = view->period == 1;
    int first_site = is_rgb ? 0 : y / view->block % 2 * 2, end_site = is_rgb ? 3 : first_site + 2;
    for (int site = first_site; site < end_site; site++)
        gains[site] = site_gains[site];
    if (view->map.gains) {
        cc_place row = cc_locate(&view->map, 0, y), start = cc_locate(&view->map, 1, x);
        cc_place left = {start.index, start.next, 0}, right = {start.index, start.next, 1};
        for (int site = first_site; site < end_site; site++) {
            float first = cc_site_gain(view, row, left, site), last = cc_site_gain(view, row, right, site);
            slopes[site] = gains[site] * (last - first) * view->map.scale[1];
            gains[site] *= cc_blend(first, last, start.share);
        }
    }
    for (int lane = 0, phase = x % view->period; lane < LANES; lane++) {
        int site = is_rgb ? lane % 3 : first_site + (phase >= view->block);
        phase = phase + 1 == view->period ? 0 : phase + 1;
        by->black[lane] = view->site_black[site];
        by->gain[lane] = gains[site] + slopes[site] * (float)(is_rgb ? lane / 3 : lane);
        by->slope[lane] = slopes[site] * (is_rgb ? LANES / 3 : LANES);
    }
}

/* The least that any gain does to a clipped pixel, if that is under 1. All must end at one level to stay neutral. */
static float least_gain(const cc_view *view, const float gains[3])
{
    float least = 1;
    for (int site = 0; view->map.gains && site < view->sites; site++) {
        float shading = view->map.least[cc_site_channel(view, site)];
        shading = cc_has_two_greens(view, site) ? view->map.least_green : shading;
        least = cc_min(least, shading * gains[cc_site_color(view, site)]);
    }
    return least;
}

cc_status cc_von_kries_with(const cc_frame *frame, const cc_corrections *corrections, const float illuminant[3],
                            uint16_t *out, size_t out_count)
{
    float gains[3], site_gains[4];
    cc_view view;
    cc_status status = out ? cc_gains_from_one(illuminant, gains) : CC_ERROR_ARGUMENT;
    if (status != CC_OK || (status = cc_view_frame(frame, corrections, &view)) != CC_OK)
        return status;
    unsigned count = cc_values_per_row(&view), channels = count / (unsigned)view.width;
    if (out_count / count < (size_t)view.height)
        return CC_ERROR_BUFFER;
    cc_grid grid = cc_grid_over(&view, CC_SAMPLES_PER_AXIS);
    cc_survey survey = cc_survey_grid(&grid);
    if (cc_is_far_above_white(&grid, &survey))
        return CC_ERROR_ABOVE_WHITE;

    scaling by;
    by.ceiling = cc_highlight_level(&grid, &survey) * least_gain(&view, gains) / view.span * OUT_WHITE + 0.5f;
    for (int site = 0; site < view.sites; site++)
        site_gains[site] = gains[cc_site_color(&view, site)] * OUT_WHITE / view.span;
    for (int y = 0; y < view.height; y++, out += count) {
        cc_read_codes(&view, y, 0, count, out);
        for (int x = 0, end; x < view.width; x = end) {
            end = end_of_stretch(&view, x);
            start_stretch(&view, site_gains, y, x, &by);
            scale_run(&view, out + (unsigned)x * channels, (unsigned)(end - x) * channels, &by);
        }
    }
    return CC_OK;
}

cc_status cc_von_kries(const cc_frame *frame, const float illuminant[3], uint16_t *out, size_t out_count)
{
    return cc_von_kries_with(frame, NULL, illuminant, out, out_count);
}
