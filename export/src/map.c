/* Checking a lens-shading map. */
#include "internal.h"

#define MOST_NODES 65535

cc_status cc_view_map(const cc_shading *shading, int height, int width, cc_map *map)
{
    int rows = shading->rows, columns = shading->columns, channels = shading->channels;
    if (!shading->gains)
        return rows || columns ? CC_ERROR_SHADING : CC_OK;
    if (rows < 1 || rows > MOST_NODES || columns < 1 || columns > MOST_NODES || channels < 3 || channels > 4)
        return CC_ERROR_SHADING;
    *map = (cc_map){shading->gains, rows, columns, channels, {0, 0}, {0, 0}, {0, 0, 0, 0}, 0};
    map->scale[0] = (float)(rows - 1) / (float)cc_most(height - 1, 1);
    map->scale[1] = (float)(columns - 1) / (float)cc_most(width - 1, 1);
    size_t count = (size_t)rows * (size_t)columns * (size_t)channels;
    float red = MOST_GAIN, even = MOST_GAIN, odd = MOST_GAIN, blue = MOST_GAIN, green = 2 * MOST_GAIN;
    for (const float *node = map->gains; node < map->gains + count; node += channels) {
        float r = node[0], g = node[1], h = node[channels - 2], b = node[channels - 1];
        /* A NaN fails its comparison, and one that is 0 or less shows in the least. */
        if (!(r <= MOST_GAIN && g <= MOST_GAIN && h <= MOST_GAIN && b <= MOST_GAIN))
            return CC_ERROR_SHADING;
        red = cc_min(red, r), even = cc_min(even, g), odd = cc_min(odd, h), blue = cc_min(blue, b);
        green = cc_min(green, g + h);
    }
    map->least[0] = red, map->least[1] = even, map->least[channels - 2] = odd, map->least[channels - 1] = blue;
    map->least_green = green / 2;
    return cc_min(cc_min(red, even), cc_min(odd, blue)) > 0 ? CC_OK : CC_ERROR_SHADING;
}
