/* The C library's median times on one thread. Each call follows a copy of the frame, so caches are as cold as behind a
 * real one. The last column is the time of that copy. The bundle needs a tuning file's shading tables:
 *
 *     cc-sdk export --camera imx708.json --bundle awb
 *     cc -O2 -Iawb/include benchmarks/c_library.c awb/src/[a-z]*.c -lm -o c_library && ./c_library [WIDTH HEIGHT]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cc_camera.h"

enum { RUNS = 11, LENS_ROWS = 13, LENS_COLUMNS = 17, CELLS = 24, NODES = 2 * CELLS + 1, CODES = 1024 };
typedef enum {
    THUMBNAIL, ESTIMATE, WITH_LENS, WITH_TABLES, TRACK_STEADY, TRACK_WITH_MODEL, CORRECT,
    CORRECT_LENS, CORRECT_GRID, CORRECT_CURVE, JOBS
} job;

static const struct {
    const char *name;
    cc_format format;
    cc_pattern pattern;
    int bits_per_pixel;
} KINDS[] = {
    {"RGB, 16 bits", CC_RGB16, CC_RGGB, 48},
    {"Bayer, 16 bits", CC_BAYER16, CC_RGGB, 16},
    {"packed RAW10", CC_RAW10, CC_RGGB, 10},
    {"packed RAW12", CC_RAW12, CC_RGGB, 12},
    {"quad Bayer, 16 bits", CC_BAYER16, CC_RGGB_2X2, 16},
};

static float lens_gains[LENS_ROWS * LENS_COLUMNS * 4], light_map[CELLS * CELLS * 3], curve[CODES];
static const cc_shading LENS = {lens_gains, LENS_ROWS, LENS_COLUMNS, 4};

static cc_tracker tracker;

static cc_status run(job what, const cc_frame *frame, uint16_t *out, size_t count)
{
    static cc_workspace work;
    static float grid[NODES * NODES * 3];
    float light[3] = {0.5f, 1, 0.7f};
    cc_options options = {.no_shading_tables = what != WITH_TABLES};
    if (what == WITH_LENS || what == CORRECT_LENS)
        options.corrections.shading = LENS;
    if (what == CORRECT_CURVE)
        options.corrections.curve = curve, options.corrections.curve_length = CODES;
    if (what == CORRECT_GRID)
        cc_light_grid(light_map, CELLS, CELLS, NULL, NODES, NODES, grid, sizeof grid / sizeof *grid, light,
                      &options.corrections.shading);
    if (what == THUMBNAIL)
        return cc_thumbnail(frame, work.tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    if (what == TRACK_STEADY || what == TRACK_WITH_MODEL) {
        /* With no time between frames the model is not due, and with a second it is. */
        return cc_track(&tracker, frame, &options, &work, what == TRACK_WITH_MODEL, light);
    }
    if (what < CORRECT)
        return cc_estimate_illuminant_with(frame, &options, &work, light, NULL);
    return cc_von_kries_with(frame, &options.corrections, light, out, count);
}

static int by_size(const void *first, const void *second)
{
    return (*(const double *)first > *(const double *)second) - (*(const double *)first < *(const double *)second);
}

static double median(double values[RUNS])
{
    qsort(values, RUNS, sizeof *values, by_size);
    return values[RUNS / 2];
}

static double now_ms(void) { return 1e3 * (double)clock() / CLOCKS_PER_SEC; }
static float between(float low, float high) { return low + (high - low) * (float)rand() / (float)RAND_MAX; }

/* Codes of 10 bits that stay under white, so that the search for small highlights runs to its end. */
static void paint(cc_format format, void *pixels, size_t size_bytes)
{
    uint32_t state = 1;
    bool is_packed = format == CC_RAW10 || format == CC_RAW12;
    for (size_t index = 0; index < (is_packed ? size_bytes : size_bytes / 2); index++) {
        state = state * 1664525 + 1013904223;
        if (is_packed)
            ((uint8_t *)pixels)[index] = (uint8_t)((20 + (state >> 25)) / (format == CC_RAW12 ? 4 : 1));
        else
            ((uint16_t *)pixels)[index] = (uint16_t)(80 + (state >> 23));
    }
}

int main(int argc, char **argv)
{
    int width = argc > 2 ? atoi(argv[1]) : 4000, height = argc > 2 ? atoi(argv[2]) : 3000;
    size_t area = (size_t)width * (size_t)height;
    uint16_t *pixels = calloc(3 * area, sizeof *pixels), *out = calloc(3 * area, sizeof *out);
    for (size_t index = 0; index < sizeof lens_gains / sizeof *lens_gains; index++)
        lens_gains[index] = between(1, 3);
    for (size_t index = 0; index < sizeof light_map / sizeof *light_map; index++)
        light_map[index] = between(0.4f, 0.7f);
    for (int code = 0; code < CODES; code++)
        curve[code] = (float)(code < CODES / 2 ? code : 2 * code - CODES / 2);
    puts("| Frame | Thumbnail | Estimate | + lens | + tables | Tracked | + model | Correction | + lens | + grid | + curve | Copy |");
    puts("|---|---|---|---|---|---|---|---|---|---|---|---|");
    for (size_t kind = 0; kind < sizeof KINDS / sizeof *KINDS; kind++) {
        size_t size = area * (size_t)KINDS[kind].bits_per_pixel / 8;
        size_t count = KINDS[kind].format == CC_RGB16 ? 3 * area : area;
        const cc_frame frame = {pixels, size, 0, width, height, KINDS[kind].format, KINDS[kind].pattern, {64}, 1023};
        double copies[RUNS], times[RUNS];
        tracker = (cc_tracker){0};
        paint(frame.format, pixels, size);
        printf("| %s |", KINDS[kind].name);
        for (job what = THUMBNAIL; what < JOBS; what++) {
            for (int turn = 0; turn < RUNS; turn++) {
                double start = now_ms();
                memcpy(out, pixels, count * sizeof *out);
                double copied = now_ms();
                if (run(what, &frame, out, count) != CC_OK)
                    abort();
                times[turn] = now_ms() - copied;
                copies[turn] = copied - start;
            }
            double ms = median(times);
            printf(what < CORRECT ? " %.2f ms |" : " %.1f ms |", ms);
        }
        printf(" %.2f ms |\n", median(copies));
    }
    free(pixels);
    free(out);
    return 0;
}
