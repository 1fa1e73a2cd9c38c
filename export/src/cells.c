/* Averaging a grid's samples into a thumbnail's cells, with lens shading. It goes down strips of a few cells' width,
 * along which the map's gains seldom need looking up. */
#include "internal.h"

/* The run that was read last, with its shading applied. For each of its columns, it keeps each site's gain on the
 * two rows of the map's nodes that the run lies between, and the peaks from before hot pixels were masked. */
typedef struct {
    cc_run run;
    const float *noise;
    float peaks[CC_RUN];
    float above[4][CC_RUN], below[4][CC_RUN];
    size_t rows_below[2];
} reader;

/* Usable samples, by column. `lit` is the weight of those above the noise. */
typedef struct {
    float sites[4][CC_RUN], lit[CC_RUN], weights[CC_RUN];
} column_sums;

typedef struct {
    float sites[4], lit, weight;
} sum;

/* Each site's gain on a row of nodes, which is `node_rows[0]` for the upper sites. RGB has no fourth site, so that one
 * reads a map's second green. */
static void step_down(const cc_grid *grid, const size_t node_rows[2], reader *at)
{
    const cc_view *view = grid->view;
    const float *nodes[4];
    for (int site = 0; site < 4; site++)
        nodes[site] = view->map.gains + node_rows[site / 2] + (site < view->sites ? cc_site_channel(view, site) : 2);
    bool has_two_greens = cc_has_two_greens(view, 1);
    memcpy(at->above, at->below, sizeof at->above);
    for (int index = 0; index < at->run.count; index++) {
        cc_place across[2];
        cc_locate_sites(view, 1, grid->left + (at->run.column + index) * grid->column_step, across);
        size_t even = across[0].index, odd = across[1].index, next = across[0].next;
        float a = cc_blend(nodes[0][even], nodes[0][even + next], across[0].share);
        float b = cc_blend(nodes[1][odd], nodes[1][odd + next], across[1].share);
        float c = cc_blend(nodes[2][even], nodes[2][even + next], across[0].share);
        float d = cc_blend(nodes[3][odd], nodes[3][odd + next], across[1].share);
        at->below[0][index] = a, at->below[1][index] = has_two_greens ? (b + d) / 2 : b;
        at->below[2][index] = c, at->below[3][index] = d;
    }
    at->rows_below[0] = node_rows[0], at->rows_below[1] = node_rows[1];
}

static void move_to(const cc_grid *grid, const cc_place down[2], reader *at)
{
    const size_t above[2] = {down[0].index, down[1].index}, below[2] = {above[0] + down->next, above[1] + down->next};
    if (at->rows_below[0] == below[0] && at->rows_below[1] == below[1])
        return;
    if (at->rows_below[0] != above[0] || at->rows_below[1] != above[1])
        step_down(grid, above, at);
    step_down(grid, below, at);
}

static void read_run(const cc_grid *grid, int row, int column, int count, reader *at)
{
    const cc_view *view = grid->view;
    cc_run *run = &at->run;
    bool has_moved = run->column != column || run->count != count;
    if (!has_moved && run->row == row)
        return;
    bool looks_for_hot = at->noise && grid->rows > 1;
    if (row == 0) {
        memset(at->peaks, 0, sizeof at->peaks);
    } else if (looks_for_hot && (has_moved || run->row != row - 1)) {
        cc_read_run(grid, row - 1, column, count, run);
        memcpy(at->peaks, run->peaks, sizeof at->peaks);
    }
    cc_read_run(grid, row, column, count, run);
    if (looks_for_hot)
        cc_mask_hot_pixels(grid, *at->noise, at->peaks, run);
    if (!view->map.gains)
        return;
    cc_place down[2];
    cc_locate_sites(view, 0, grid->top + row * grid->row_step, down);
    if (has_moved)
        at->rows_below[0] = SIZE_MAX;
    move_to(grid, down, at);
    for (int site = 0; site < view->sites; site++) {
        const float share = down[site / 2].share;
        CC_EACH_LANE(count, {
            at->run.sites[site][index] *= cc_blend(at->above[site][index], at->below[site][index], share);
        })
    }
}

/* How much of a sample lies in a cell, where a sample is `cells` units long and a cell `samples`. */
static inline float overlap(int sample, int samples, int cell, int cells)
{
    return (float)(cc_least((sample + 1) * cells, (cell + 1) * samples) - cc_most(sample * cells, cell * samples));
}

CC_VECTOR_LOOP void add_run(const cc_run *restrict run, float share, float lit, float limit,
                            column_sums *restrict columns)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        float weight = cc_kept_if((run->peaks[index] > 0) & (run->peaks[index] < limit), share);
        columns->sites[0][index] += weight * run->sites[0][index];
        columns->sites[1][index] += weight * run->sites[1][index];
        columns->sites[2][index] += weight * run->sites[2][index];
        columns->sites[3][index] += weight * run->sites[3][index];
        columns->lit[index] += cc_kept_if(run->peaks[index] > lit, weight);
        columns->weights[index] += weight;
    })
}

/* Each column's usable samples in one row of cells. */
static void add_down(const cc_grid *grid, float limit, int y, int height, int column, int count, reader *at,
                     column_sums *columns)
{
    const float lit = at->noise ? LIT_NOISE_LEVELS * *at->noise : 0;
    memset(columns, 0, sizeof *columns);
    for (int row = y * grid->rows / height; row * height < (y + 1) * grid->rows; row++) {
        read_run(grid, row, column, count, at);
        add_run(&at->run, overlap(row, grid->rows, y, height), lit, limit, columns);
    }
}

static inline void add_column(const column_sums *columns, int index, float share, sum *cell)
{
    cell->sites[0] += share * columns->sites[0][index], cell->sites[1] += share * columns->sites[1][index];
    cell->sites[2] += share * columns->sites[2][index], cell->sites[3] += share * columns->sites[3][index];
    cell->lit += share * columns->lit[index], cell->weight += share * columns->weights[index];
}

/* Columns `first` to `last` into cells `left` to `right`. A column is `width` units wide, and a cell `samples`. */
static void add_across(const column_sums *restrict columns, int first, int last, int samples, int width, int left,
                       int right, sum *restrict cells)
{
    int at = cc_most(first * width, left * samples), index = 0, column_end = (first + 1) * width;
    for (int x = left; x < right; x++) {
        const int end = cc_least((x + 1) * samples, last * width);
        sum cell = cells[x - left];
        for (; column_end <= end; at = column_end, column_end += width)
            add_column(columns, index++, (float)(column_end - at), &cell);
        if (at < end)
            add_column(columns, index, (float)(end - at), &cell), at = end;
        cells[x - left] = cell;
    }
}

/* A minus sign on red marks a cell that is mostly noise, until the brightest cell is known. */
static void store(const cc_view *view, const sum *cell, float rgb[3])
{
    cc_color_sites at = cc_sites_by_color(view);
    const float *sites = cell->sites, scale = cell->weight > 0 ? 1 / (cell->weight * view->span) : 0;
    float red = fabsf(cc_larger(sites[at.red] * scale, 0));
    rgb[0] = cell->lit < LIT_SHARE * cell->weight ? -red : red;
    rgb[1] = cc_larger((sites[at.greens[0]] + sites[at.greens[1]]) / 2 * scale, 0);
    rgb[2] = cc_larger(sites[at.blue] * scale, 0);
}

double cc_average_cells(const cc_grid *grid, float limit, const float *noise, float *tensor, int height, int width)
{
    enum { MOST_CELLS = CC_RUN / 3 };
    reader at = {.noise = noise};
    double usable = 0;
    const int samples = grid->columns;
    for (int left = 0, right; left < width; left = right) {
        /* As many cells as one run covers. */
        right = cc_most((left * samples / width + CC_RUN) * width / samples, left + 1);
        right = cc_least(right, cc_least(left + MOST_CELLS, width));
        int end = (right * samples + width - 1) / width;
        for (int y = 0; y < height; y++) {
            sum cells[MOST_CELLS] = {{{0}, 0, 0}};
            column_sums columns;
            /* More than one run only where a single cell is that wide. */
            for (int first = left * samples / width; first < end; first += CC_RUN) {
                int last = cc_least(first + CC_RUN, end);
                add_down(grid, limit, y, height, first, last - first, &at, &columns);
                add_across(&columns, first, last, samples, width, left, right, cells);
            }
            float weight = 0;
            for (int x = left; x < right; x++) {
                store(grid->view, &cells[x - left], tensor + 3 * ((size_t)y * (size_t)width + (size_t)x));
                weight += cells[x - left].weight;
            }
            usable += weight;
        }
    }
    if (noise && *noise > 0)
        cc_clear_unlit_cells(tensor, height * width);
    return usable / height / width;
}
