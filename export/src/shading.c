/* Making a lens-shading map from a tuning file's tables, as cc_sdk/cameras/shading_tables.py does. */
#include <math.h>

#include "internal.h"

#define STRIP 24

static const cc_sensor_mode WHOLE_SENSOR = {0, 0, 0, 0, 0, 0, false, false};

/* Where `value` lies among `count` rising entries, `step` floats apart. The ends hold. */
static cc_place place_among(const float *entries, int count, size_t step, float value)
{
    cc_place place = {0, 0, 0};
    while (place.index + 1 < (size_t)count && value >= entries[(place.index + 1) * step])
        place.index++;
    float lower = entries[place.index * step];
    if (place.index + 1 < (size_t)count && value > lower) {
        place.next = 1;
        place.share = (value - lower) / (entries[(place.index + 1) * step] - lower);
    }
    return place;
}

/* The table's cells at a share of the frame's height (axis 0) or width. The outer half cell is flat. */
static cc_place place_on_sensor(const cc_shading_tables *tables, const cc_sensor_mode *mode, int axis, float share)
{
    int cells = axis ? tables->columns : tables->rows;
    if (mode->width)
        share = axis ? ((float)mode->x + share * (float)mode->width) / (float)mode->sensor_width
                     : ((float)mode->y + share * (float)mode->height) / (float)mode->sensor_height;
    if (axis ? mode->hflip : mode->vflip)
        share = 1 - share;
    float position = cc_min(cc_max(share * (float)cells - 0.5f, 0), (float)(cells - 1));
    size_t cell = (size_t)position, step = axis ? 1 : (size_t)tables->columns;
    return (cc_place){cell * step, cell + 1 < (size_t)cells ? step : 0, position - (float)cell};
}

static inline float table_at(const float *table, size_t step, cc_place y, size_t cell)
{
    return cc_blend(table[(y.index + cell) * step], table[(y.index + y.next + cell) * step], y.share);
}

/* Red, luminance and blue at a height in one column of the tables' cells. */
static inline void cell_at(const cc_shading_tables *tables, cc_place kelvin, cc_place y, size_t cell, float values[3])
{
    size_t size = 2 * (size_t)tables->rows * (size_t)tables->columns;
    const float *warmer = tables->colors + kelvin.index * size, *cooler = warmer + kelvin.next * size;
    values[0] = cc_blend(table_at(warmer, 2, y, cell), table_at(cooler, 2, y, cell), kelvin.share);
    values[1] = table_at(tables->luminance, 1, y, cell);
    values[2] = cc_blend(table_at(warmer + 1, 2, y, cell), table_at(cooler + 1, 2, y, cell), kelvin.share);
}

static bool is_inside(const cc_sensor_mode *mode)
{
    if (!mode->x && !mode->y && !mode->width && !mode->height)
        return true;
    return mode->x >= 0 && mode->y >= 0 && mode->width > 0 && mode->height > 0 &&
           (long long)mode->x + mode->width <= mode->sensor_width &&
           (long long)mode->y + mode->height <= mode->sensor_height;
}

/* Tables change little with the light, so blue's share in its red and blue tells the temperature well enough. */
static float rough_kelvin(const cc_shading_tables *tables, float red, float blue)
{
    if (tables->white_count < 1)
        return 1;
    cc_place white = place_among(tables->whites, tables->white_count, 2, blue > 0 ? blue / (cc_max(red, 0) + blue) : 0);
    const float *kelvin = tables->whites + 2 * white.index + 1;
    return cc_blend(kelvin[0], kelvin[2 * white.next], white.share);
}

static cc_status fill_map(const cc_shading_tables *tables, const cc_sensor_mode *mode, float light_kelvin, float *gains,
                          size_t gains_count, cc_shading *shading)
{
    mode = mode ? mode : &WHOLE_SENSOR;
    if (!is_inside(mode))
        return CC_ERROR_SHADING;
    if (tables->count < 1) {
        *shading = (cc_shading){NULL, 0, 0, 0};
        return CC_OK;
    }
    /* A node at every half cell. The odd ones are the cells' centres. */
    int rows = 2 * tables->rows + 1, columns = 2 * tables->columns + 1;
    size_t count = 3 * (size_t)rows * (size_t)columns;
    if (gains_count < count)
        return CC_ERROR_BUFFER;
    cc_place kelvin = place_among(tables->kelvin, tables->count, 1, light_kelvin);
    float least_red = INFINITY, least_blue = INFINITY;
    /* Strips of columns, so that each is placed once. */
    for (int first = 0; first < columns; first += STRIP) {
        cc_place across[STRIP];
        int width = cc_least(columns - first, STRIP);
        for (int index = 0; index < width; index++)
            across[index] = place_on_sensor(tables, mode, 1, (float)(first + index) / (float)(columns - 1));
        for (int row = 0; row < rows; row++) {
            cc_place y = place_on_sensor(tables, mode, 0, (float)row / (float)(rows - 1));
            float left[3] = {0, 0, 0}, right[3] = {0, 0, 0}, *node = gains + 3 * (row * columns + first);
            for (int index = 0; index < width; index++, node += 3) {
                cc_place x = across[index];
                if (index == 0 || x.index != across[index - 1].index) {
                    if (index > 0 && x.index == across[index - 1].index + 1)
                        left[0] = right[0], left[1] = right[1], left[2] = right[2];
                    else
                        cell_at(tables, kelvin, y, x.index, left);
                    cell_at(tables, kelvin, y, x.index + x.next, right);
                }
                float red = cc_blend(left[0], right[0], x.share), blue = cc_blend(left[2], right[2], x.share);
                node[1] = cc_blend(left[1], right[1], x.share);
                node[0] = red * node[1], node[2] = blue * node[1];
                if (row & (first + index) & 1)
                    least_red = cc_min(least_red, red), least_blue = cc_min(least_blue, blue);
            }
        }
    }
    float red_scale = 1 / least_red, blue_scale = 1 / least_blue;
    for (float *node = gains; node < gains + count; node += 3)
        node[0] *= red_scale, node[2] *= blue_scale;
    *shading = (cc_shading){gains, rows, columns, 3};
    return CC_OK;
}

cc_status cc_shading_for_light(const cc_shading_tables *tables, const cc_sensor_mode *mode, const float illuminant[3],
                               float *gains, size_t gains_count, cc_shading *shading)
{
    float light[3];
    if (!tables || !gains || !shading || !cc_plausible_light(illuminant, light))
        return CC_ERROR_ARGUMENT;
    return fill_map(tables, mode, rough_kelvin(tables, light[0], light[2]), gains, gains_count, shading);
}

/* The cells of `cc_cells_of`: R/G and B/G of each, or 0 where it is unlit, and where they lie in the tables. */
typedef struct {
    int rows, columns;
    float chroma[CC_MOST_CELLS_PER_AXIS][CC_MOST_CELLS_PER_AXIS][2];
    cc_place down[CC_MOST_CELLS_PER_AXIS], across[CC_MOST_CELLS_PER_AXIS];
} cell_colors;

static float cell_centre(int cell, int start, int step, int length)
{
    return ((float)start + (float)step * ((float)(cell * CC_CELL_SIDE) + (CC_CELL_SIDE - 1) / 2.0f)) / (float)length;
}

static void measure_cells(const cc_shading_tables *tables, const cc_sensor_mode *mode, const cc_grid *grid,
                          cell_colors *found)
{
    const cc_grid cells = cc_cells_of(grid);
    found->rows = cells.rows / CC_CELL_SIDE, found->columns = cells.columns / CC_CELL_SIDE;
    for (int y = 0; y < found->rows; y++)
        for (int x = 0; x < found->columns; x++) {
            float sums[3] = {0, 0, 0};
            for (int row = 0; row < CC_CELL_SIDE; row++) {
                cc_run run;
                cc_read_run(&cells, y * CC_CELL_SIDE + row, x * CC_CELL_SIDE, CC_CELL_SIDE, &run);
                for (int index = 0; index < CC_CELL_SIDE; index++) {
                    cc_sample sample = cc_zero_if_masked(cc_sample_in(&run, cc_sites_by_color(grid->view), index));
                    sums[0] += sample.rgb[0], sums[1] += sample.rgb[1], sums[2] += sample.rgb[2];
                }
            }
            bool is_lit = sums[0] > 0 && sums[1] > 0 && sums[2] > 0;
            found->chroma[y][x][0] = is_lit ? sums[0] / sums[1] : 0;
            found->chroma[y][x][1] = is_lit ? sums[2] / sums[1] : 0;
            float down = cell_centre(y, cells.top, cells.row_step, grid->view->height);
            float across = cell_centre(x, cells.left, cells.column_step, grid->view->width);
            found->down[y] = place_on_sensor(tables, mode, 0, down);
            found->across[x] = place_on_sensor(tables, mode, 1, across);
        }
}

static float step_cost(const float first[2], const float second[2])
{
    float red = first[0] - second[0], blue = first[1] - second[1];
    return logf(1 + (red * red + blue * blue) / (SAME_SURFACE * SAME_SURFACE));
}

/* How much the colour changes between neighbouring cells, after the tables for one temperature. */
static float unevenness(const cc_shading_tables *tables, const cell_colors *cells, cc_place kelvin)
{
    float logs[CC_MOST_CELLS_PER_AXIS][2], cost = 0;
    for (int y = 0; y < cells->rows; y++)
        for (int x = 0; x < cells->columns; x++) {
            const float *chroma = cells->chroma[y][x];
            if (!(chroma[0] > 0))
                continue;
            cc_place across = cells->across[x];
            float left[3], right[3];
            cell_at(tables, kelvin, cells->down[y], across.index, left);
            cell_at(tables, kelvin, cells->down[y], across.index + across.next, right);
            const float here[2] = {logf(chroma[0] * cc_blend(left[0], right[0], across.share)),
                                   logf(chroma[1] * cc_blend(left[2], right[2], across.share))};
            /* `logs` has this row up to here, and the row above from here on. */
            if (y > 0 && cells->chroma[y - 1][x][0] > 0)
                cost += step_cost(here, logs[x]);
            if (x > 0 && cells->chroma[y][x - 1][0] > 0)
                cost += step_cost(here, logs[x - 1]);
            logs[x][0] = here[0], logs[x][1] = here[1];
        }
    return cost;
}

/* It mirrors `_likeliest_kelvin` in cc_sdk/frames/shading_choice.py. */
static float likeliest_kelvin(const cc_shading_tables *tables, const cc_sensor_mode *mode, const cc_grid *grid,
                              const cc_survey *survey)
{
    cell_colors cells;
    measure_cells(tables, mode, grid, &cells);
    float of_mean = 1e6f / rough_kelvin(tables, (float)survey->sums[0], (float)survey->sums[2]);
    float least = INFINITY, best = 1e6f / of_mean, uneven = 0;
    cc_place last = {SIZE_MAX, 0, 0};
    for (int mired = LEAST_MIRED; mired <= MOST_MIRED; mired += MIRED_STEP) {
        cc_place kelvin = place_among(tables->kelvin, tables->count, 1, 1e6f / (float)mired);
        /* Beyond their ends the tables stay the same. */
        if (kelvin.index != last.index || kelvin.next || last.next)
            uneven = unevenness(tables, &cells, kelvin);
        float cost = uneven + fabsf((float)mired - of_mean) / MIRED_PER_UNEVENNESS;
        if (cost < least)
            least = cost, best = 1e6f / (float)mired;
        last = kelvin;
    }
    return best;
}

cc_status cc_shading_for_survey(const cc_shading_tables *tables, const cc_sensor_mode *mode, const cc_grid *grid,
                                const cc_survey *survey, float *gains, size_t gains_count, cc_shading *shading)
{
    mode = mode ? mode : &WHOLE_SENSOR;
    if (!is_inside(mode))
        return CC_ERROR_SHADING;
    return fill_map(tables, mode, likeliest_kelvin(tables, mode, grid, survey), gains, gains_count, shading);
}

cc_status cc_shading_for_frame(const cc_shading_tables *tables, const cc_sensor_mode *mode, const cc_frame *frame,
                               float *gains, size_t gains_count, cc_corrections *corrections)
{
    if (!tables || !gains || !corrections)
        return CC_ERROR_ARGUMENT;
    cc_corrections unshaded = {{NULL, 0, 0, 0}, corrections->curve, corrections->curve_length};
    cc_view view;
    cc_status status = cc_view_frame(frame, &unshaded, &view);
    if (status != CC_OK)
        return status;
    if (view.period == 1 || tables->count < 1) {
        *corrections = unshaded;
        return CC_OK;
    }
    cc_grid grid = cc_grid_over(&view, CC_SAMPLES_PER_AXIS);
    cc_survey survey;
    cc_take_survey(&grid, &survey);
    return cc_shading_for_survey(tables, mode, &grid, &survey, gains, gains_count, &corrections->shading);
}
