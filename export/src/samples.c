/* A frame's sparse grid of samples. */
#include "codes.h"

/* Centred, with even steps so that a scene is read at the same places as RGB and as Bayer. Returns the count. */
static int place_samples(int first, int length, int period, int per_axis, int *start, int *step)
{
    int unit = cc_most(period, 2);
    *step = length / per_axis / unit * unit;
    if (*step == 0)
        *step = period;
    int margin = (length - period) % *step / 2 / unit * unit;
    *start = first + margin;
    return (length - period - margin) / *step + 1;
}

cc_grid cc_grid_within(const cc_view *view, int top, int left, int bottom, int right, int per_axis)
{
    int period = view->period;
    top = cc_most(top - period + 1, 0) / period * period;
    left = cc_most(left - period + 1, 0) / period * period;
    int height = cc_least(bottom + period - 1, view->height) - top;
    int width = cc_least(right + period - 1, view->width) - left;
    cc_grid grid = {.view = view};
    grid.rows = place_samples(top, height, period, per_axis, &grid.top, &grid.row_step);
    grid.columns = place_samples(left, width, period, per_axis, &grid.left, &grid.column_step);
    return grid;
}

cc_grid cc_grid_over(const cc_view *view, int per_axis)
{
    return cc_grid_within(view, 0, 0, view->height, view->width, per_axis);
}

/* Samples are read in two steps. Their codes are gathered side by side, as if the grid had no gaps, and then whole
 * vectors of them become floats. */

/* The codes of a run, by row of the pattern. Quad Bayer has the most: four rows of four codes for each sample. */
typedef struct {
    uint16_t rows[4][4 * (CC_RUN + CC_LANES)];
} gathered;

/* These formats take too long to unpack a code at a time. MIPI's keep a pixel's high bits in a byte of their own. */
static inline bool is_unpacked_later(cc_format format)
{
    return format == CC_RAW10 || format == CC_RAW12 || format == CC_RAW14 || format == CC_BAYER14P;
}

/* Two neighbours of a packed group as two words, which vectors sort out: their high bytes and their low bits, or else
 * their part of a stream of bits. */
CC_SPECIALIZED void copy_packed_pair(cc_format format, const uint8_t *group, size_t first, uint16_t *words)
{
    if (format == CC_BAYER14P) {
        const uint8_t *at = group + first * 14 / 8;
        uint32_t bits = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
        bits >>= first * 14 % 8;
        words[0] = (uint16_t)bits, words[1] = (uint16_t)(bits >> 16);
        return;
    }
    size_t shift = first * (size_t)(cc_bits(format) - 8);
    const uint8_t *lows = group + (format == CC_RAW12 ? 2 : 4) + shift / 8;
    uint16_t highs = (uint16_t)(group[first] | group[first + 1] << 8);
    words[1] = (uint16_t)((format == CC_RAW14 ? lows[0] | lows[1] << 8 : lows[0]) >> shift % 8);
    words[0] = highs;
}

CC_SPECIALIZED void unpack_pair(cc_format format, uint16_t *words)
{
    const int low_bits = cc_bits(format) - 8, mask = (1 << low_bits) - 1;
    uint16_t one = words[0], two = words[1];
    words[0] = (uint16_t)(format == CC_BAYER14P ? one & 0x3fff : (one & 255) << low_bits | (two & mask));
    words[1] = (uint16_t)(format == CC_BAYER14P ? (one >> 14 | two << 2) & 0x3fff
                                                : one >> 8 << low_bits | (two >> low_bits & mask));
}

CC_SPECIALIZED void unpack_pairs(cc_format format, uint16_t *words, ptrdiff_t count)
{
#ifdef __clang__ /* It vectorises this only as one loop. */
    for (ptrdiff_t index = 0; index < (count + CC_LANES - 1) / CC_LANES * CC_LANES; index++)
        unpack_pair(format, words + 2 * index);
#else
    CC_EACH_LANE(count, unpack_pair(format, words + 2 * index))
#endif
}

/* `size` codes from code `first` of `stored` on. */
CC_SPECIALIZED void copy_codes(cc_format format, const uint8_t *stored, size_t first, size_t size, uint16_t *codes)
{
    if (format == CC_BAYER16) {
        memcpy(codes, stored + 2 * first, 2 * size);
    } else if (is_unpacked_later(format)) {
        copy_packed_pair(format, stored, first, codes);
        if (size == 4)
            copy_packed_pair(format, stored, first + 2, codes + 2);
    } else {
        uint16_t left = code_at(format, stored, first), right = code_at(format, stored, first + 1);
        codes[0] = left, codes[1] = right;
        if (size == 3)
            codes[2] = code_at(format, stored, first + 2);
    }
}

/* Where a run's samples lie, in bytes. `ahead` leads to the same place in the next row of the grid. */
typedef struct {
    const uint8_t *start;
    size_t step, stride, ahead;
} walk;

/* Every `every`th sample from `index` on. Each has `size` codes in a row, from code `first` of its packed group on. */
CC_SPECIALIZED void gather_some(cc_format format, size_t size, size_t first, walk at, size_t index, size_t every,
                                size_t count, gathered *restrict codes)
{
    const uint8_t *stored = at.start;
    for (size_t place = size * index; place < size * count; place += size * every, stored += at.step) {
        /* The odd samples lie in the cache lines that the even ones have asked for. */
        if (index == 0) {
            CC_PREFETCH(stored + at.ahead);
            if (size != 3)
                CC_PREFETCH(stored + at.ahead + at.stride);
        }
        copy_codes(format, stored, first, size, codes->rows[0] + place);
        if (size != 3)
            copy_codes(format, stored + at.stride, first, size, codes->rows[1] + place);
        if (size == 4) {
            copy_codes(format, stored + 2 * at.stride, first, size, codes->rows[2] + place);
            copy_codes(format, stored + 3 * at.stride, first, size, codes->rows[3] + place);
        }
    }
}

/* Codes that are whole bytes and lie side by side already, as in a small frame. */
CC_SPECIALIZED void gather_row(cc_format format, const uint8_t *restrict stored, size_t count, uint16_t *restrict codes)
{
    enum { BLOCK = 16 };
    size_t index = 0;
    if (format == CC_BAYER16) {
        memcpy(codes, stored, count * sizeof *codes);
        return;
    }
    for (; index + BLOCK <= count; index += BLOCK)
        for (size_t lane = 0; lane < BLOCK; lane++)
            codes[index + lane] = code_at(format, stored, index + lane);
    for (; index < count; index++)
        codes[index] = code_at(format, stored, index);
}

/* `size` is the codes in one row of a sample: 3 for RGB, 2 for Bayer and 4 for quad Bayer. */
CC_SPECIALIZED void gather(cc_format format, size_t size, const cc_grid *grid, int y, size_t x, size_t count,
                           gathered *restrict codes)
{
    const cc_view *view = grid->view;
    const uint8_t *row = row_at(view, y);
    size_t bits = (size_t)cc_bits(format), per_pixel = size == 3 ? 3 : 1, first = x * per_pixel;
    size_t step = (size_t)grid->column_step * per_pixel, stride = view->stride_bytes;
    size_t ahead = y + grid->row_step + view->period <= view->height ? (size_t)grid->row_step * stride : 0;
    if (bits % 8 == 0 && step == size) {
        for (size_t down = 0; down < (size_t)view->period; down++)
            gather_row(format, row + down * stride + first * bits / 8, size * count, codes->rows[down]);
    } else if (size * bits % 8 == 0) {
        const walk at = {row + first * bits / 8, step * bits / 8, stride, ahead};
        gather_some(format, size, 0, at, 0, 1, count, codes);
    } else {
        /* A pair is either half of a group of four. Every other sample is in the same half. */
        for (size_t index = 0; index < 2 && index < count; index++, first += step) {
            const walk at = {row + first / 4 * bits / 2, step * bits / 4, stride, ahead};
            if (first % 4)
                gather_some(format, size, 2, at, index, 2, count, codes);
            else
                gather_some(format, size, 0, at, index, 2, count, codes);
        }
    }
    for (size_t down = 0; down < (size == 3 ? 1 : size); down++) {
        /* Codes of 0 are never above black, so they fill the last block with masked samples. */
        memset(codes->rows[down] + size * count, 0, size * CC_LANES * sizeof(uint16_t));
        if (is_unpacked_later(format))
            unpack_pairs(format, codes->rows[down], (ptrdiff_t)(size / 2 * count));
    }
}

/* False for a layout that has no fast way. RGB's codes are stored as a mosaic's are. */
static bool gather_codes(const cc_grid *grid, int y, size_t x, size_t count, gathered *codes)
{
    const cc_view *view = grid->view;
#define GATHER_IF(FORMAT, PERIOD, STORED_AS) \
    if (view->format == FORMAT && view->period == PERIOD) { \
        gather(STORED_AS, PERIOD == 1 ? 3 : PERIOD, grid, y, x, count, codes); \
        return true; \
    }
#define MOSAIC(FORMAT) GATHER_IF(FORMAT, 2, FORMAT)
    MOSAIC(CC_BAYER16) MOSAIC(CC_RAW10) MOSAIC(CC_RAW12) MOSAIC(CC_RAW14) MOSAIC(CC_BAYER8) MOSAIC(CC_BAYER16_BE)
    MOSAIC(CC_BAYER10P) MOSAIC(CC_BAYER12P) MOSAIC(CC_BAYER14P) MOSAIC(CC_BAYER10_PACKED) MOSAIC(CC_BAYER12_PACKED)
    GATHER_IF(CC_RGB16, 1, CC_BAYER16) GATHER_IF(CC_RGB8, 1, CC_BAYER8) GATHER_IF(CC_RGB16_BE, 1, CC_BAYER16_BE)
    /* Phones hand out their blocks in these two formats. */
    GATHER_IF(CC_BAYER16, 4, CC_BAYER16) GATHER_IF(CC_RAW10, 4, CC_RAW10)
    return false;
}

static inline void store(cc_run *restrict run, ptrdiff_t index, float a, float b, float c, float d, float peak)
{
    run->sites[0][index] = a, run->sites[1][index] = b, run->sites[2][index] = c, run->sites[3][index] = d;
    run->peaks[index] = peak;
}

CC_VECTOR_LOOP void convert_pixels(const gathered *restrict codes, const float *restrict black, cc_run *restrict run)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        float red = codes->rows[0][3 * index] - black[0], green = codes->rows[0][3 * index + 1] - black[1];
        float blue = codes->rows[0][3 * index + 2] - black[2];
        run->sites[0][index] = red, run->sites[1][index] = green, run->sites[2][index] = blue;
        run->peaks[index] = cc_larger(red, cc_larger(green, blue));
    })
}

CC_VECTOR_LOOP void convert_cells(const gathered *restrict codes, const float *restrict black, cc_run *restrict run)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        float a = codes->rows[0][2 * index] - black[0], b = codes->rows[0][2 * index + 1] - black[1];
        float c = codes->rows[1][2 * index] - black[2], d = codes->rows[1][2 * index + 1] - black[3];
        store(run, index, a, b, c, d, cc_larger(cc_larger(a, b), cc_larger(c, d)));
    })
}

static inline uint16_t larger_code(uint16_t a, uint16_t b) { return a > b ? a : b; }

/* One site of quad Bayer: the mean of its 2 x 2 codes, less black. It raises `peak` to the largest of them. */
CC_SPECIALIZED float quad_site(const gathered *codes, int site, ptrdiff_t index, float black, float *peak)
{
    const ptrdiff_t row = site / 2 * 2, place = 4 * index + site % 2 * 2;
    uint16_t a = codes->rows[row][place], b = codes->rows[row][place + 1];
    uint16_t c = codes->rows[row + 1][place], d = codes->rows[row + 1][place + 1];
    *peak = cc_larger(*peak, larger_code(larger_code(a, b), larger_code(c, d)) - black);
    return (float)(a + b + c + d) / 4 - black;
}

CC_VECTOR_LOOP void convert_quads(const gathered *restrict codes, const float *restrict black, cc_run *restrict run)
{
    const ptrdiff_t count = run->count;
    CC_EACH_LANE(count, {
        float peak = 0;
        float a = quad_site(codes, 0, index, black[0], &peak), b = quad_site(codes, 1, index, black[1], &peak);
        float c = quad_site(codes, 2, index, black[2], &peak), d = quad_site(codes, 3, index, black[3], &peak);
        store(run, index, a, b, c, d, peak);
    })
}

CC_SPECIALIZED void read_blocks(cc_format format, const cc_view *view, int y, unsigned x, float sites[4], float *peak)
{
    unsigned block = (unsigned)view->block;
    for (unsigned half = 0; half < 2; half++) {
        int sums[2] = {0, 0}, tops[2] = {0, 0};
        for (unsigned down = 0; down < block; down++) {
            const uint8_t *row = row_at(view, y++);
            for (unsigned column = x; column < x + block; column++) {
                int left = code_at(format, row, column), right = code_at(format, row, column + block);
                sums[0] += left, tops[0] = cc_most(tops[0], left);
                sums[1] += right, tops[1] = cc_most(tops[1], right);
            }
        }
        for (unsigned side = 0; side < 2; side++) {
            float black = view->site_black[2 * half + side];
            sites[2 * half + side] = (float)sums[side] / (float)(block * block) - black;
            *peak = cc_max(*peak, (float)tops[side] - black);
        }
    }
}

/* Any frame, a value at a time. */
static void read_slowly(const cc_view *view, int y, int x, float sites[4], float *peak)
{
    int block = view->block;
    float zone[3] = {0, 0, 0};
    if (view->zones)
        cc_zone_at(view->zones, y, x, zone);
    for (int site = 0; site < view->sites; site++) {
        int top = view->period == 1 ? y : y + site / 2 * block, left = view->period == 1 ? x : x + site % 2 * block;
        for (int row = top; row < top + block; row++)
            for (int column = left; column < left + block; column++) {
                unsigned index = (unsigned)(view->period == 1 ? 3 * column + site : column);
                float value = view->zones ? zone[site % 3] : cc_linear(view, cc_code_at(view, row, index));
                value -= view->site_black[site];
                *peak = cc_max(*peak, value);
                sites[site] += value;
            }
        sites[site] /= (float)(block * block);
    }
}

static void read_one_by_one(const cc_grid *grid, int y, int x, cc_run *run)
{
    const cc_view *view = grid->view;
    for (int index = 0; index < run->count; index++, x += grid->column_step) {
        float sites[4] = {0, 0, 0, 0}, peak = 0;
        if (view->format == CC_BAYER16 && !view->curve)
            read_blocks(CC_BAYER16, view, y, (unsigned)x, sites, &peak);
        else if (view->format == CC_RAW10 && !view->curve)
            read_blocks(CC_RAW10, view, y, (unsigned)x, sites, &peak);
        else
            read_slowly(view, y, x, sites, &peak);
        store(run, index, sites[0], sites[1], sites[2], sites[3], peak);
    }
    for (int index = run->count; index % CC_LANES; index++)
        store(run, index, 0, 0, 0, 0, 0);
}

void cc_read_run(const cc_grid *grid, int row, int column, int count, cc_run *run)
{
    const cc_view *view = grid->view;
    int y = grid->top + row * grid->row_step, x = grid->left + column * grid->column_step;
    gathered codes;
    run->row = row, run->column = column, run->count = count;
    if (view->curve || view->zones || !gather_codes(grid, y, (size_t)x, (size_t)count, &codes))
        read_one_by_one(grid, y, x, run);
    else if (view->period == 1)
        convert_pixels(&codes, view->site_black, run);
    else
        (view->period == 2 ? convert_cells : convert_quads)(&codes, view->site_black, run);
}

cc_sample cc_sample_at(const cc_grid *grid, int row, int column)
{
    cc_run run;
    cc_read_run(grid, row, column, 1, &run);
    return cc_zero_if_masked(cc_sample_in(&run, cc_sites_by_color(grid->view), 0));
}

void cc_sites_at(const cc_grid *grid, int row, int column, float sites[4])
{
    cc_run run;
    cc_read_run(grid, row, column, 1, &run);
    for (int site = 0; site < 4; site++)
        sites[site] = site < grid->view->sites && run.peaks[0] > 0 ? run.sites[site][0] : 0;
}
