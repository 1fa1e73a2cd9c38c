/* White balance by one gain per channel, for pipelines with no ISP to do it. */
#include "scaling.h"

#define OUT_WHITE 65535.0f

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
    float gains[3];
    cc_view view;
    cc_status status = out ? cc_gains_from_one(illuminant, gains) : CC_ERROR_ARGUMENT;
    if (status != CC_OK || (status = cc_view_frame(frame, corrections, &view)) != CC_OK)
        return status;
    unsigned count = cc_values_per_row(&view);
    if (out_count / count < (size_t)view.height)
        return CC_ERROR_BUFFER;
    cc_grid grid = cc_grid_over(&view, CC_SAMPLES_PER_AXIS);
    cc_survey survey;
    cc_take_survey(&grid, &survey);
    if (cc_is_far_above_white(&grid, &survey))
        return CC_ERROR_ABOVE_WHITE;

    cc_scaling by;
    float share_of_white = cc_highlight_level(&grid, &survey) * least_gain(&view, gains) / view.span;
    by.ceiling = (uint16_t)(cc_min(share_of_white, 1) * OUT_WHITE + 0.5f);
    for (int site = 0; site < view.sites; site++)
        by.gains[site] = gains[cc_site_color(&view, site)] * OUT_WHITE / view.span;
    (view.map.gains || view.curve ? cc_scale_in_floats : cc_scale_in_words)(&view, &by, out);
    return CC_OK;
}

cc_status cc_von_kries(const cc_frame *frame, const float illuminant[3], uint16_t *out, size_t out_count)
{
    return cc_von_kries_with(frame, NULL, illuminant, out, out_count);
}
