/* A frame to the model's input, by the rule of make_thumbnail in docs/api.md. */
#include <string.h>

#include "internal.h"

#define LONGEST_SIDE 1024

static cc_status fill(const cc_grid *grid, const cc_survey *survey, float limit, float *tensor, int height, int width)
{
    if (survey->unmasked == 0)
        return CC_NO_SIGNAL_BLACK;
    const float noise = cc_noise_level(grid);
    if (cc_average_cells(grid, limit, &noise, tensor, height, width) < LEAST_UNCLIPPED_SHARE * (double)survey->unmasked)
        return CC_NO_SIGNAL_CLIPPED;
    if (cc_is_noise(grid, survey))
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
    cc_survey survey;
    cc_take_survey(&grid, &survey);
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
