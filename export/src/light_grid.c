/* A light map as one illuminant and a shading table, as LightMap.to_isp_grid makes them. */
#include <math.h>

#include "internal.h"

#define MOST_NODES 1025

/* The cells from `first` to `last` count towards a node, the less the farther they are from `place`. */
typedef struct {
    int first, last;
    float place, reach;
} tent;

static tent tent_of(int node, int nodes, int cells)
{
    float spacing = (float)cells / (float)(nodes - 1), reach = cc_max(spacing, 1);
    float place = cc_min(cc_max((float)node * spacing - 0.5f, 0), (float)(cells - 1));
    return (tent){cc_most((int)(place - reach), 0), cc_least((int)(place + reach), cells - 1), place, reach};
}

static float weight_in(tent along, int cell)
{
    float apart = (float)cell - along.place;
    return cc_max(1 - cc_max(apart, -apart) / along.reach, 0);
}

/* The mean gains of red and blue around a node. */
static void mean_gains(const float *light_map, int width, tent down, tent across, float *red, float *blue)
{
    float total = *red = *blue = 0;
    for (int y = down.first; y <= down.last; y++)
        for (int x = across.first; x <= across.last; x++) {
            const float *light = light_map + 3 * ((size_t)y * (size_t)width + (size_t)x);
            float weight = weight_in(down, y) * weight_in(across, x);
            total += weight;
            *red += weight * light[1] / light[0];
            *blue += weight * light[1] / light[2];
        }
    *red /= total;
    *blue /= total;
}

static bool is_size(int rows, int columns, int least)
{
    return cc_least(rows, columns) >= least && cc_most(rows, columns) <= MOST_NODES;
}

cc_status cc_light_grid(const float *light_map, int height, int width, const cc_shading *lens, int rows, int columns,
                        float *gains, size_t gains_count, float illuminant[3], cc_shading *grid)
{
    if (!light_map || !gains || !illuminant || !grid || !is_size(height, width, 1) || !is_size(rows, columns, 2))
        return CC_ERROR_ARGUMENT;
    for (int index = 0; index < 3 * height * width; index++)
        if (!(light_map[index] > 1e-12f && light_map[index] < 1e12f))
            return CC_ERROR_ARGUMENT;
    /* The grid's nodes stand to the lens's map as a frame's pixels would. */
    cc_map map = {0};
    if (lens && (lens->gains == gains || cc_view_map(lens, rows, columns, &map) != CC_OK))
        return CC_ERROR_SHADING;
    int channels = map.gains ? map.channels : 3, blue = channels - 1;
    if (gains_count < (size_t)(rows * columns * channels))
        return CC_ERROR_BUFFER;

    float least_red = INFINITY, least_blue = INFINITY, *node = gains;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++, node += channels) {
            node[1] = node[blue - 1] = 1;
            mean_gains(light_map, width, tent_of(row, rows, height), tent_of(column, columns, width), node, node + blue);
            least_red = cc_min(least_red, node[0]);
            least_blue = cc_min(least_blue, node[blue]);
        }
    node = gains;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++, node += channels) {
            node[0] /= least_red;
            node[blue] /= least_blue;
            for (int channel = 0; map.gains && channel < channels; channel++)
                node[channel] *= cc_map_at(&map, cc_locate(&map, 0, row), cc_locate(&map, 1, column), channel);
        }
    double light[3] = {1 / (double)least_red, 1, 1 / (double)least_blue};
    double length = sqrt(light[0] * light[0] + 1 + light[2] * light[2]);
    for (int color = 0; color < 3; color++)
        illuminant[color] = (float)(light[color] / length);
    *grid = (cc_shading){gains, rows, columns, channels};
    return CC_OK;
}
