/* An ISP's zones, taken back to raw RGB. It mirrors cc_sdk/frames/statistics.py. */
#include <math.h>

#include "internal.h"

#define MOST_ZONES_PER_AXIS 4096
/* The determinant of a matrix whose rows have unit length. Colour matrices have over 0.3. */
#define SINGULAR 1e-3

/* A zone's mean after the gains, 0 if it is masked; and its largest channel after them and after the matrix. */
static void measure(const cc_zones *zones, size_t zone, float balanced[3], float largest[2])
{
    const float *sums = zones->given->sums + 3 * zone;
    float count = (float)zones->given->counts[zone], means[3];
    bool is_usable = count > 0 && isfinite(sums[0]) && isfinite(sums[1]) && isfinite(sums[2]);
    for (int color = 0; color < 3; color++)
        means[color] = is_usable ? sums[color] / count : 0;
    for (int color = 0; color < 3; color++) {
        const float *weights = zones->srgb_to_camera + 3 * color;
        balanced[color] = weights[0] * means[0] + weights[1] * means[1] + weights[2] * means[2];
    }
    largest[0] = cc_max(balanced[0], cc_max(balanced[1], balanced[2]));
    largest[1] = cc_max(means[0], cc_max(means[1], means[2]));
}

void cc_zone_at(const cc_zones *zones, int row, int column, float rgb[3])
{
    float largest[2], white = zones->given->white_level, limit = CC_CLIP_MARGIN * white;
    measure(zones, (size_t)row * (size_t)zones->given->columns + (size_t)column, rgb, largest);
    bool is_clipped = (zones->clips[0] && largest[0] >= limit) || (zones->clips[1] && largest[1] >= limit);
    for (int color = 0; color < 3; color++)
        rgb[color] = is_clipped ? white : rgb[color] / zones->gains[color];
}

static bool is_zero(const float *values, int count)
{
    while (count > 0 && values[count - 1] == 0)
        count--;
    return count == 0;
}

static bool take_gains_and_matrix(const cc_statistics *given, cc_zones *zones)
{
    static const float identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1}, ones[3] = {1, 1, 1};
    const float *matrix = is_zero(given->camera_to_srgb, 9) ? identity : given->camera_to_srgb;
    const float *gains = is_zero(given->gains, 3) ? ones : given->gains;
    double cofactors[9], lengths = 1;
    for (int row = 0; row < 3; row++) {
        const float *own = matrix + 3 * row, *next = matrix + (row + 1) % 3 * 3, *last = matrix + (row + 2) % 3 * 3;
        for (int column = 0; column < 3; column++) {
            int first = (column + 1) % 3, second = (column + 2) % 3;
            cofactors[3 * row + column] = (double)next[first] * last[second] - (double)next[second] * last[first];
        }
        lengths *= sqrt((double)own[0] * own[0] + (double)own[1] * own[1] + (double)own[2] * own[2]);
        if (!(gains[row] > 0) || !isfinite(gains[row]))
            return false;
        zones->gains[row] = gains[row];
    }
    double determinant = matrix[0] * cofactors[0] + matrix[1] * cofactors[1] + matrix[2] * cofactors[2];
    if (!(fabs(determinant) > SINGULAR * lengths))
        return false;
    for (int entry = 0; entry < 9; entry++)
        zones->srgb_to_camera[entry] = (float)(cofactors[entry % 3 * 3 + entry / 3] / determinant);
    return true;
}

/* A map's corners are those of the outer zones, not their centres, unless it has one gain for each. */
static void place_on_zones(cc_map *map, int rows, int columns)
{
    if (map->rows == rows && map->columns == columns)
        return;
    map->offset[0] = map->offset[1] = 0.5f;
    map->scale[0] = (float)(map->rows - 1) / (float)rows;
    map->scale[1] = (float)(map->columns - 1) / (float)columns;
}

cc_status cc_view_statistics(const cc_statistics *statistics, cc_zones *zones, cc_view *view)
{
    *zones = (cc_zones){.given = statistics, .clips = {true, true}};
    if (!statistics || !statistics->sums || !statistics->counts || !take_gains_and_matrix(statistics, zones))
        return CC_ERROR_ARGUMENT;
    int rows = statistics->rows, columns = statistics->columns;
    if (rows < 1 || rows > MOST_ZONES_PER_AXIS || columns < 1 || columns > MOST_ZONES_PER_AXIS)
        return CC_ERROR_ARGUMENT;
    if (!(statistics->white_level > 0) || !isfinite(statistics->white_level))
        return CC_ERROR_LEVELS;
    *view = (cc_view){.zones = zones, .width = columns, .height = rows, .block = 1, .period = 1, .sites = 3};
    view->span = statistics->white_level;
    cc_status status = cc_view_map(&statistics->shading, rows, columns, &view->map);
    if (status != CC_OK)
        return status;
    place_on_zones(&view->map, rows, columns);
    /* An ISP may clip after either step. Where it shows values over white, it has room and does not. */
    for (size_t zone = 0; zone < (size_t)rows * (size_t)columns; zone++) {
        float balanced[3], largest[2];
        measure(zones, zone, balanced, largest);
        for (int step = 0; step < 2; step++)
            zones->clips[step] = zones->clips[step] && largest[step] <= ROUNDING * statistics->white_level;
    }
    return CC_OK;
}
