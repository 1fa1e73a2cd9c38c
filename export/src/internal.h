/* What the library's files share. */
#ifndef CC_INTERNAL_H
#define CC_INTERNAL_H

#include <math.h>
#include <string.h>

#include "cc_sdk.h"
#include "constants.h"

#define CC_LARGEST_BLOCK 4
/* Samples read at a time, in whole blocks of lanes. Long runs are faster, but a small processor is short of stack. */
#if UINTPTR_MAX > 0xffffffffu
#define CC_RUN 192
#else
#define CC_RUN 24
#endif
#define CC_LANES 8
/* A survey keeps the largest value of each of this many bands of rows. */
#define CC_BANDS 192

/* A statement for each `index` under `count` and on to the end of its block, with `lane` as its place in that block.
 * At -O2, GCC vectorises only a loop of a fixed length. */
#define CC_EACH_LANE(count, ...) \
    for (ptrdiff_t block_ = 0; block_ < (count); block_ += CC_LANES) \
        CC_UNROLLED_TWICE for (ptrdiff_t lane = 0; lane < CC_LANES; lane++) { \
            const ptrdiff_t index = block_ + lane; \
            __VA_ARGS__; \
        }

/* Eight floats are two vectors. */
#if defined __GNUC__ && __GNUC__ >= 8 && !defined __clang__
#define CC_UNROLLED_TWICE _Pragma("GCC unroll 2")
#else
#define CC_UNROLLED_TWICE
#endif

/* For a function that is to be compiled anew for each constant that it is called with, also at -O2. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define CC_SPECIALIZED static inline __attribute__((always_inline))
#else
#define CC_SPECIALIZED static inline
#endif

/* For a function that is one loop to vectorise. Inlined, it may lose the `restrict` that allows that. */
#ifdef __GNUC__
#define CC_VECTOR_LOOP static __attribute__((noinline))
#else
#define CC_VECTOR_LOOP static
#endif

/* A processor does not foresee reads that skip rows. */
#ifdef __GNUC__
#define CC_PREFETCH(address) __builtin_prefetch(address)
#else
#define CC_PREFETCH(address) (void)(address)
#endif

/* A checked map. Along each axis, pixel p lies at node (p + offset) * scale. */
typedef struct {
    const float *gains;
    int rows, columns, channels;
    float offset[2], scale[2];
    float least[4], least_green; /* of each channel, and of the mean of two greens */
} cc_map;

/* A place between two nodes of a map's axis: the first's index in its gains, the step to the second, the share. */
typedef struct {
    size_t index, next;
    float share;
} cc_place;

/* Checked statistics. */
typedef struct {
    const cc_statistics *given;
    float srgb_to_camera[9], gains[3];
    bool clips[2]; /* after the gains, and after the matrix */
} cc_zones;

/* A checked frame. A site is a position in the 2 x 2 cell of pixels or blocks, or a channel of RGB. */
typedef struct {
    const uint8_t *data;
    size_t stride_bytes;
    cc_format format;
    const cc_zones *zones; /* in place of data */
    int width, height, block, period, sites;
    unsigned red_site;
    float site_black[4], highest_black, span;
    const float *curve;
    unsigned last_code;
    bool has_whole_values; /* not so statistics, or a curve to fractions */
    cc_map map;
} cc_view;

/* The sparse grid that an estimate looks at. */
typedef struct {
    const cc_view *view;
    int rows, columns, top, left, row_step, column_step;
} cc_grid;

/* A pixel or a period of the pattern, less black. `peak` is its largest value before shading. If masked, all is 0. */
typedef struct {
    float rgb[3], peak;
} cc_sample;

/* Neighbouring samples in a row of a grid: each site's mean less black, and each sample's largest single value.
 * A sample is masked unless that peak is above 0. Masked ones fill the last block of lanes. RGB has no fourth site. */
typedef struct {
    float sites[4][CC_RUN], peaks[CC_RUN];
    int row, column, count;
} cc_run;

/* One pass over a grid: its largest peak, its lowest channel or 0, its channel sums, and how many peaks pass black
 * and white. The largest peak in each band of rows lets a search for highlights skip the rest. */
typedef struct {
    float top, lowest;
    long unmasked, at_white;
    double sums[3];
    int band_rows;
    float band_tops[CC_BANDS];
} cc_survey;

/* frame.c */
cc_status cc_view_frame(const cc_frame *frame, const cc_corrections *corrections, cc_view *view);

/* curve.c */
cc_status cc_view_curve(const cc_corrections *corrections, cc_view *view);

/* map.c. The corner nodes sit on the corner pixels. */
cc_status cc_view_map(const cc_shading *shading, int height, int width, cc_map *map);

/* shading.c */
cc_status cc_shading_for_survey(const cc_shading_tables *tables, const cc_sensor_mode *mode, const cc_grid *grid,
                                const cc_survey *survey, float *gains, size_t gains_count, cc_shading *shading);

/* statistics.c. The view refers to `zones`, and a zone's colour is its mean in raw RGB. */
cc_status cc_view_statistics(const cc_statistics *statistics, cc_zones *zones, cc_view *view);
void cc_zone_at(const cc_zones *zones, int row, int column, float rgb[3]);

/* codes.c. A row has `width` codes for a mosaic, and three times that for RGB. `first` and `count` keep packed groups
 * whole. The words, for cc_word_at, are the frame's own if it has such, and else are put in `room`. */
const uint8_t *cc_read_words(const cc_view *view, int y, unsigned first, unsigned count, uint16_t *room);
uint16_t cc_code_at(const cc_view *view, int y, unsigned index);

/* samples.c */
cc_grid cc_grid_over(const cc_view *view, int per_axis);
cc_grid cc_grid_within(const cc_view *view, int top, int left, int bottom, int right, int per_axis);
cc_sample cc_sample_at(const cc_grid *grid, int row, int column);
void cc_read_run(const cc_grid *grid, int row, int column, int count, cc_run *run);
/* The mean of each site, less black; all 0 if masked. */
void cc_sites_at(const cc_grid *grid, int row, int column, float sites[4]);

/* survey.c */
void cc_take_survey(const cc_grid *grid, cc_survey *survey);
/* Whether the frame stays at its black level and shows no picture. */
bool cc_is_noise(const cc_grid *grid, const cc_survey *survey);

/* clipping.c: the level above black at which the samples clip; and that looked for between them too. */
bool cc_is_far_above_white(const cc_grid *grid, const cc_survey *survey);
float cc_clip_level(const cc_grid *grid, const cc_survey *survey);
float cc_highlight_level(const cc_grid *grid, const cc_survey *survey);

/* darkness.c. The noise level is the usual peak of a sample that holds only noise, or 0 if hardly any does. */
float cc_noise_level(const cc_grid *grid);
/* `peaks` has those of the row above, and gets this run's. */
void cc_mask_hot_pixels(const cc_grid *grid, float noise, float *peaks, cc_run *run);
/* Of the cells whose red is marked by a minus sign, all but the brightest become 0. */
void cc_clear_unlit_cells(float *tensor, int cells);

/* cells.c: the mean of the samples under `limit` in each cell, over the span. Returns how many samples those were.
 * With a `noise` level, hot pixels and unlit cells are left out. */
double cc_average_cells(const cc_grid *grid, float limit, const float *noise, float *tensor, int height, int width);

/* thumbnail.c: its steps before and after a survey. */
cc_grid cc_thumbnail_grid(const cc_view *view, int height, int width);
cc_status cc_grid_thumbnail(const cc_grid *grid, const cc_survey *survey, float *tensor, int height, int width);

/* glance.c. The fields of a change are those of `Change` in cc_sdk/estimation/tracking/glance.py. */
typedef struct {
    double texture;
    cc_chroma shift;
    double scatter;
} cc_change;

void cc_glance_at(const cc_view *view, cc_glance *glance);
cc_change cc_compare_glances(const cc_glance *earlier, const cc_glance *later);

/* check_pattern.c */
cc_grid cc_cells_of(const cc_grid *grid);
cc_status cc_check_pattern(const cc_grid *grid, cc_pattern *likely);

/* colorimetry.c */
void cc_to_unit_length(float rgb[3]);

/* color.c. Scale a colour so that its largest channel is 1 and none is under the floor. False unless all are finite
 * and above 0. */
bool cc_plausible_light(const float illuminant[3], float light[3]);
/* Raise the channels that are under the floor, and scale to unit length. False if there were any. */
bool cc_floor_light(float rgb[3]);

/* A light by its correlated colour temperature and its distance from the Planckian locus. */
typedef struct {
    float mired, duv;
} cc_white;

/* From a light's colour and back, for a calibrated camera. Far from white, a channel can come out under 0. */
cc_white cc_white_of(const cc_camera *camera, const float light[3]);
void cc_color_of(const cc_camera *camera, cc_white white, float light[3]);

static inline bool cc_has_matrices(const cc_camera *camera)
{
    return camera && camera->matrix_count >= 1 && camera->matrix_count <= CC_MOST_MATRICES;
}

static inline bool cc_is_calibrated(const cc_camera *camera)
{
    return cc_has_matrices(camera) || (camera && camera->isotherms && camera->count >= 2);
}

static inline float cc_min(float a, float b) { return a < b ? a : b; }
static inline float cc_max(float a, float b) { return a > b ? a : b; }

/* For values that are not NaN. 64-bit Arm has one instruction for these, where others would call a function. */
#ifdef __aarch64__
static inline float cc_smaller(float a, float b) { return fminf(a, b); }
static inline float cc_larger(float a, float b) { return fmaxf(a, b); }
#else
static inline float cc_smaller(float a, float b) { return cc_min(a, b); }
static inline float cc_larger(float a, float b) { return cc_max(a, b); }
#endif

/* The value or else 0, with no branch that would keep a loop from being vectorised. */
static inline float cc_kept_if(bool condition, float value)
{
    union {
        float value;
        uint32_t bits;
    } kept = {value};
    kept.bits &= 0u - condition;
    return kept.value;
}

static inline int cc_least(int a, int b) { return a < b ? a : b; }
static inline int cc_most(int a, int b) { return a > b ? a : b; }
static inline float cc_blend(float first, float second, float share) { return first + share * (second - first); }

/* The bits that a value takes up in a row. */
static inline int cc_bits(cc_format format)
{
    switch (format) {
    case CC_BAYER8:
    case CC_RGB8:
        return 8;
    case CC_RAW10:
    case CC_BAYER10P:
        return 10;
    case CC_RAW12:
    case CC_BAYER12P:
    case CC_BAYER10_PACKED:
    case CC_BAYER12_PACKED:
        return 12;
    case CC_RAW14:
    case CC_BAYER14P:
        return 14;
    default:
        return 16;
    }
}

static inline unsigned cc_values_per_row(const cc_view *view)
{
    return (unsigned)view->width * (view->period == 1 ? 3 : 1);
}

/* At any alignment. */
static inline uint16_t cc_word_at(const uint8_t *words, size_t index)
{
    uint16_t word;
    memcpy(&word, words + 2 * index, sizeof word);
    return word;
}

/* In the same order. Every vector unit can compare signed words. */
static inline int16_t cc_signed(uint16_t word) { return (int16_t)(word + INT16_MIN); }

/* The sites of red, the two greens and blue. Both greens of RGB are the same. */
typedef struct {
    unsigned red, greens[2], blue;
} cc_color_sites;

static inline cc_color_sites cc_sites_by_color(const cc_view *view)
{
    unsigned red = view->red_site;
    return view->period == 1 ? (cc_color_sites){0, {1, 1}, 2} : (cc_color_sites){red, {red ^ 1, red ^ 2}, red ^ 3};
}

static inline cc_sample cc_sample_in(const cc_run *run, cc_color_sites at, ptrdiff_t index)
{
    float green = (run->sites[at.greens[0]][index] + run->sites[at.greens[1]][index]) / 2;
    return (cc_sample){{run->sites[at.red][index], green, run->sites[at.blue][index]}, run->peaks[index]};
}

static inline cc_sample cc_zero_if_masked(cc_sample sample)
{
    bool is_lit = sample.peak > 0;
    return (cc_sample){
        {cc_kept_if(is_lit, sample.rgb[0]), cc_kept_if(is_lit, sample.rgb[1]), cc_kept_if(is_lit, sample.rgb[2])},
        cc_larger(sample.peak, 0),
    };
}

static inline float cc_weakest(cc_sample sample)
{
    return cc_smaller(sample.rgb[0], cc_smaller(sample.rgb[1], sample.rgb[2]));
}

static inline float cc_linear(const cc_view *view, unsigned code)
{
    return view->curve ? view->curve[code < view->last_code ? code : view->last_code] : (float)code;
}

/* Red's neighbours are green, and blue lies across from it. */
static inline int cc_site_color(const cc_view *view, int site)
{
    return view->period == 1 ? site : ((site ^ (int)view->red_site) + 1) / 2;
}

/* The map's channel for a site. The green of RGB lies halfway from this one to the next, if there are four. */
static inline int cc_site_channel(const cc_view *view, int site)
{
    int color = cc_site_color(view, site);
    return view->map.channels == 3 || color == 0 ? color : color == 2 ? 3 : 1 + site / 2;
}

static inline bool cc_has_two_greens(const cc_view *view, int site)
{
    return view->period == 1 && site == 1 && view->map.channels == 4;
}

/* Axis 0 runs down, and 1 across. */
static inline cc_place cc_locate_between(const cc_map *map, int axis, float pixel)
{
    int nodes = axis ? map->columns : map->rows;
    size_t step = (size_t)map->channels * (size_t)(axis ? 1 : map->columns);
    float position = (pixel + map->offset[axis]) * map->scale[axis];
    int node = cc_most(cc_least((int)position, nodes - 2), 0);
    return (cc_place){(size_t)node * step, nodes > 1 ? step : 0, position - (float)node};
}

static inline cc_place cc_locate(const cc_map *map, int axis, int pixel)
{
    return cc_locate_between(map, axis, (float)pixel);
}

/* The centres of the two pixels or blocks in the period that starts at `pixel`. For RGB they are the same. */
static inline void cc_locate_sites(const cc_view *view, int axis, int pixel, cc_place places[2])
{
    float centre = (float)pixel + (float)(view->block - 1) / 2;
    places[0] = cc_locate_between(&view->map, axis, centre);
    places[1] = cc_locate_between(&view->map, axis, centre + (float)(view->period / 2));
}

static inline float cc_map_at(const cc_map *map, cc_place y, cc_place x, int channel)
{
    const float *above = map->gains + y.index + x.index + channel, *below = above + y.next;
    return cc_blend(cc_blend(above[0], below[0], y.share), cc_blend(above[x.next], below[x.next], y.share), x.share);
}

/* Straight down from one of the top row's nodes. */
static inline float cc_node_gain(const cc_view *view, cc_place y, int node, int site)
{
    const float *above = view->map.gains + y.index + node * view->map.channels + cc_site_channel(view, site);
    float gain = cc_blend(above[0], above[y.next], y.share);
    return cc_has_two_greens(view, site) ? (gain + cc_blend(above[1], above[y.next + 1], y.share)) / 2 : gain;
}

#endif
