/* Whether a mosaic has its stated pattern. It mirrors cc_sdk/frames/checks/pattern.py. */
#include <math.h>

#include "internal.h"

#define PER_CELL (CC_CELL_SIDE * CC_CELL_SIDE)

/* Pairs of positions in a 2 x 2 cell. */
enum { FALLING, RISING, LEFT, RIGHT };
static const int FIRST[] = {0, 1, 0, 1}, SECOND[] = {3, 2, 2, 3};

typedef struct {
    double share, times;
} evidence;
static const evidence ON_BRIGHTER_DIAGONAL = DIAGONAL_EVIDENCE, ON_ANY_PAIR = PAIR_EVIDENCE;

/* Each site's mean, their mean, and the variance of the stated greens' difference. */
typedef struct {
    float means[4], level, variance;
} cell;

static void pick_samples(int *count, int *start, int *step)
{
    int picked = cc_least(*count / CC_CELL_SIDE, CC_MOST_CELLS_PER_AXIS) * CC_CELL_SIDE;
    int every = picked ? *count / picked : 0;
    *start += (*count - every * picked) / 2 * *step;
    *step *= every;
    *count = picked;
}

cc_grid cc_cells_of(const cc_grid *grid)
{
    cc_grid cells = *grid;
    pick_samples(&cells.rows, &cells.top, &cells.row_step);
    pick_samples(&cells.columns, &cells.left, &cells.column_step);
    return cells;
}

static float faint_level(const cc_view *view, float top)
{
    float codes = view->has_whole_values ? FAINT_CODES : 0;
    return cc_max(codes, cc_max(FAINT_SHARE_OF_BLACK * view->highest_black, FAINT_SHARE_OF_TOP * top));
}

static cell measure_cell(const cc_grid *cells, int top, int left, int green)
{
    cell found = {{0, 0, 0, 0}, 0, 0};
    double squares = 0;
    for (int index = 0; index < PER_CELL; index++) {
        float sites[4];
        cc_sites_at(cells, top + index / CC_CELL_SIDE, left + index % CC_CELL_SIDE, sites);
        for (int site = 0; site < 4; site++)
            found.means[site] += sites[site] / PER_CELL;
        double difference = sites[FIRST[green]] - sites[SECOND[green]];
        squares += difference * difference;
    }
    double difference = found.means[FIRST[green]] - found.means[SECOND[green]];
    found.variance = (float)(squares / PER_CELL - difference * difference);
    found.level = (found.means[0] + found.means[1] + found.means[2] + found.means[3]) / 4;
    return found;
}

/* Returns how many cells are lit, and keeps only those, each divided by its level. */
static int lit_cells(const cc_grid *grid, int green, cell *found)
{
    cc_grid cells = cc_cells_of(grid);
    int count = 0, lit = 0;
    float top = 0;
    for (int row = 0; row < cells.rows; row += CC_CELL_SIDE)
        for (int column = 0; column < cells.columns; column += CC_CELL_SIDE) {
            found[count] = measure_cell(&cells, row, column, green);
            top = cc_max(top, found[count++].level);
        }
    for (int index = 0; index < count; index++) {
        cell each = found[index];
        if (each.level <= faint_level(grid->view, top))
            continue;
        for (int site = 0; site < 4; site++)
            each.means[site] /= each.level;
        each.variance /= each.level * each.level;
        found[lit++] = each;
    }
    return lit;
}

/* The pair of positions that holds the greens: `green`, unless another clearly does. */
static int equal_pair(const cell *cells, int count, int green)
{
    double squares[4] = {0, 0, 0, 0}, brightness[4] = {0, 0, 0, 0}, sure_squares = 0;
    int higher = 0, lower = 0;
    for (const cell *each = cells; each < cells + count; each++)
        for (int pair = 0; pair < 4; pair++) {
            float first = each->means[FIRST[pair]], second = each->means[SECOND[pair]];
            float square = (first - second) * (first - second);
            squares[pair] += square;
            brightness[pair] += first + second;
            if (pair != green)
                continue;
            sure_squares += cc_max(square - STANDARD_ERRORS * STANDARD_ERRORS * each->variance / PER_CELL, 0);
            higher += first - second > ON_ANY_PAIR.share;
            lower += second - first > ON_ANY_PAIR.share;
        }
    int best = green;
    for (int pair = 0; pair < 4; pair++) {
        bool is_brighter = pair < LEFT && brightness[pair] > BRIGHTER * brightness[green];
        if (!is_brighter && 2 * cc_most(higher, lower) <= count)
            continue;
        evidence needed = is_brighter ? ON_BRIGHTER_DIAGONAL : ON_ANY_PAIR;
        bool fits = sqrt(sure_squares / count) > fmax(needed.share, needed.times * sqrt(squares[pair] / count));
        best = fits && squares[pair] < squares[best] ? pair : best;
    }
    return best;
}

static bool has_little_contrast(const cell *cells, int count)
{
    double sum = 0;
    for (const cell *each = cells; each < cells + count; each++) {
        const float *means = each->means;
        sum += cc_max(cc_max(means[0], means[1]), cc_max(means[2], means[3])) -
               cc_min(cc_min(means[0], means[1]), cc_min(means[2], means[3]));
    }
    return sum / count < LEAST_CONTRAST;
}

/* For each size of block, a tile's mean at the four positions. Returns its level. */
static float measure_tile(const cc_view *view, int tile, int down, int across, float means[CC_LARGEST_BLOCK][4])
{
    int top = (2 * (tile / across) + 1) * (view->height / TILE) / (2 * down) * TILE;
    int left = (2 * (tile % across) + 1) * (view->width / TILE) / (2 * across) * TILE;
    float black = (view->site_black[0] + view->site_black[1] + view->site_black[2] + view->site_black[3]) / 4;
    for (int index = 0; index < 4 * CC_LARGEST_BLOCK; index++)
        means[index / 4][index % 4] = 0;
    for (int y = 0; y < TILE; y++)
        for (int x = 0; x < TILE; x++) {
            float value = (cc_linear(view, cc_code_at(view, top + y, (unsigned)(left + x))) - black) * 4 / TILE / TILE;
            for (int side = 1; side <= CC_LARGEST_BLOCK; side++)
                means[side - 1][y / side % 2 * 2 + x / side % 2] += value;
        }
    return (means[0][0] + means[0][1] + means[0][2] + means[0][3]) / 4;
}

static float contrast(const float at[4])
{
    return (fabsf(at[0] + at[3] - at[1] - at[2]) + fabsf(fabsf(at[0] - at[3]) - fabsf(at[1] - at[2]))) / 2;
}

static cc_pattern pattern_of(unsigned red_site, int block)
{
    return (cc_pattern)(CC_RGGB + 4 * (block - 1) + (int)red_site);
}

static bool has_other_blocks(const cc_view *view, int green, cc_pattern *likely)
{
    int down = cc_least(view->height / TILE, MOST_TILES_PER_AXIS), lit = 0, best = 0;
    int across = cc_least(view->width / TILE, MOST_TILES_PER_AXIS);
    float means[CC_LARGEST_BLOCK][4], sums[CC_LARGEST_BLOCK][4] = {{0}}, contrasts[CC_LARGEST_BLOCK] = {0}, top = 0;
    for (int tile = 0; tile < down * across; tile++)
        top = cc_max(top, measure_tile(view, tile, down, across, means));
    for (int tile = 0; tile < down * across; tile++) {
        float level = measure_tile(view, tile, down, across, means);
        if (level <= faint_level(view, top))
            continue;
        lit++;
        for (int size = 0; size < CC_LARGEST_BLOCK; size++) {
            contrasts[size] += contrast(means[size]) / level;
            for (int site = 0; site < 4; site++)
                sums[size][site] += means[size][site] / level;
        }
    }
    for (int size = 1; size < CC_LARGEST_BLOCK; size++)
        best = contrast(sums[size]) > contrast(sums[best]) ? size : best;
    float least = cc_max(BLOCK_CONTRAST * (float)lit, BLOCK_AGREEMENT * contrasts[best]);
    if (lit < FEWEST_TILES || contrast(sums[best]) <= cc_max(least, TIMES_STRONGER * contrast(sums[view->block - 1])))
        return false;
    bool is_falling = sums[best][0] + sums[best][3] > sums[best][1] + sums[best][2];
    *likely = pattern_of(view->red_site ^ (is_falling != (green == FALLING)), best + 1);
    return true;
}

cc_status cc_check_pattern(const cc_grid *grid, cc_pattern *likely)
{
    const cc_view *view = grid->view;
    cell cells[CC_MOST_CELLS_PER_AXIS * CC_MOST_CELLS_PER_AXIS];
    int green = cc_site_color(view, 0) == 1 ? FALLING : RISING;
    int count = view->period == 1 ? 0 : lit_cells(grid, green, cells);
    if (count < FEWEST_CELLS)
        return CC_OK;
    int found = equal_pair(cells, count, green);
    if ((found != green || has_little_contrast(cells, count)) && has_other_blocks(view, green, likely))
        return CC_ERROR_BLOCKS;
    if (found == green || found >= LEFT)
        return found == green ? CC_OK : CC_ERROR_ROW_LENGTH;
    *likely = pattern_of(view->red_site ^ 1, view->block);
    return CC_ERROR_PATTERN;
}
