/* The tracker's thumbnail, and how two of them differ. It mirrors cc_sdk/estimation/tracking/glance.py. */
#include <math.h>

#include "internal.h"

enum { TILES = TILE_SIDE * TILE_SIDE, TILE_CELLS = TILE_SIDE * TILE_SIDE, ROW_CELLS = TILE_SIDE * TILE_SIDE };
/* A cell's values. The edge leads to its right-hand neighbour in the same tile. */
enum { RED, EDGE, BLUE };

void cc_glance_at(const cc_view *view, cc_glance *glance)
{
    cc_view unshaded = *view;
    unshaded.map.gains = NULL;
    cc_grid grid = cc_grid_over(&unshaded, GLANCE_SAMPLES_PER_AXIS);
    cc_average_cells(&grid, CC_CLIP_MARGIN * view->span, NULL, glance->cells, ROW_CELLS, ROW_CELLS);
    float right = NAN;
    for (int index = TILES * TILE_CELLS - 1; index >= 0; index--) {
        float *cell = glance->cells + 3 * index;
        float brightness = cc_min(cell[0], cc_min(cell[1], cell[2])) > 0 ? logf(cell[1]) : NAN;
        float edge = right - brightness;
        cell[RED] = isnan(brightness) ? NAN : logf(cell[0]) - brightness;
        cell[BLUE] = isnan(brightness) ? NAN : logf(cell[2]) - brightness;
        cell[EDGE] = isnan(edge) ? 0 : edge;
        right = index % TILE_SIDE ? brightness : NAN;
    }
}

static const float *cell_of(const cc_glance *glance, int tile, int cell)
{
    int row = tile / TILE_SIDE * TILE_SIDE + cell / TILE_SIDE, column = tile % TILE_SIDE * TILE_SIDE + cell % TILE_SIDE;
    return glance->cells + 3 * (row * ROW_CELLS + column);
}

static float texture_change(const cc_glance *earlier, const cc_glance *later, int tile)
{
    float changed = FLAT * (TILE_CELLS - TILE_SIDE), contrast = changed;
    for (int cell = 0; cell < TILE_CELLS; cell++) {
        float before = cell_of(earlier, tile, cell)[EDGE], after = cell_of(later, tile, cell)[EDGE];
        changed += fabsf(after - before);
        contrast += fabsf(after) + fabsf(before);
    }
    return changed / contrast;
}

/* The upper of two middle values, by Hoare's selection. It reorders the values. */
static float median(float *values, int count)
{
    int middle = count / 2;
    for (int low = 0, high = count - 1; low < high;) {
        float pivot = values[middle];
        int up = low, down = high;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up <= down) {
                float kept = values[up];
                values[up++] = values[down];
                values[down--] = kept;
            }
        }
        low = down < middle ? up : low;
        high = middle < up ? down : high;
    }
    return values[middle];
}

cc_change cc_compare_glances(const cc_glance *earlier, const cc_glance *later)
{
    float textures[TILES], red[TILES / 2 * TILE_CELLS], blue[TILES / 2 * TILE_CELLS], values[TILES / 2 * TILE_CELLS];
    cc_change change = {1, {0, 0}, 0};
    int count = 0;
    for (int tile = 0; tile < TILES; tile++)
        textures[tile] = texture_change(earlier, later, tile);
    for (int tile = 0; tile < TILES; tile++) {
        int rank = 0;
        for (int other = 0; other < TILES; other++)
            rank += textures[other] < textures[tile] || (textures[other] == textures[tile] && other < tile);
        if (rank == WITNESS_TILES - 1)
            change.texture = textures[tile];
        for (int cell = 0; rank < TILES / 2 && cell < TILE_CELLS; cell++) {
            const float *before = cell_of(earlier, tile, cell), *after = cell_of(later, tile, cell);
            red[count] = after[RED] - before[RED], blue[count] = after[BLUE] - before[BLUE];
            count += isfinite(red[count] + blue[count]) != 0;
        }
    }
    if (count < FEWEST_COMPARED_CELLS)
        return (cc_change){1, {0, 0}, 1};
    float red_shift = median(memcpy(values, red, (size_t)count * sizeof *red), count);
    float blue_shift = median(memcpy(values, blue, (size_t)count * sizeof *blue), count);
    for (int index = 0; index < count; index++) {
        float across = red[index] - red_shift, up = blue[index] - blue_shift;
        values[index] = across * across + up * up;
    }
    return (cc_change){change.texture, {red_shift, blue_shift}, sqrtf(median(values, count))};
}
