/* The C library's times on a 12 MP frame, on one thread, best of 15.
 *
 *     cc -O3 -Iexport/include benchmarks/c_library.c export/src/[a-z]*.c -lm -o c_library && ./c_library
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cc_sdk.h"

enum { WIDTH = 4000, HEIGHT = 3000, VALUES = 3 * WIDTH * HEIGHT, SIDE = 48, RUNS = 15 };
typedef enum { COPY, THUMBNAIL, VON_KRIES } work;

static double best_ms(work what, const cc_frame *frame, const cc_corrections *with, uint16_t *out)
{
    static float tensor[SIDE * SIDE * 3];
    const float light[3] = {0.5f, 1, 0.7f};
    double best = 1e9;
    for (int run = 0; run < RUNS; run++) {
        clock_t start = clock();
        if (what == COPY)
            memcpy(out, frame->data, frame->size_bytes);
        else if (what == THUMBNAIL ? cc_thumbnail_with(frame, with, tensor, SIDE, SIDE)
                                   : cc_von_kries_with(frame, with, light, out, VALUES))
            abort();
        double ms = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
        best = ms < best ? ms : best;
    }
    return best;
}

int main(void)
{
    static const char *const names[] = {"RGB, 16 bits", "Bayer, 16 bits", "packed RAW10", "quad Bayer, 16 bits"};
    const cc_format formats[] = {CC_RGB16, CC_BAYER16, CC_RAW10, CC_BAYER16};
    const cc_pattern patterns[] = {CC_RGGB, CC_RGGB, CC_RGGB, CC_RGGB_2X2};
    const size_t row_bytes[] = {6 * WIDTH, 2 * WIDTH, WIDTH * 5 / 4, 2 * WIDTH};
    uint16_t *pixels = malloc(VALUES * sizeof *pixels), *out = malloc(VALUES * sizeof *out);
    for (int index = 0; index < VALUES; index++)
        pixels[index] = (uint16_t)(64 + rand() % 960);
    static float gains[13 * 17 * 4];
    for (size_t index = 0; index < sizeof gains / sizeof *gains; index++)
        gains[index] = 1 + (float)(rand() % 100) / 50;
    const cc_corrections map = {{gains, 13, 17, 4}, NULL, 0};
    puts("| 12 MP frame | `cc_thumbnail` | with a map | `cc_von_kries` | with a map | `memcpy` of the frame |");
    puts("|---|---|---|---|---|---|");
    for (int index = 0; index < 4; index++) {
        size_t size = row_bytes[index] * HEIGHT;
        cc_frame frame = {pixels, size, 0, WIDTH, HEIGHT, formats[index], patterns[index], {64}, 1023};
        printf("| %s | %.2f ms | %.2f ms | %.1f ms | %.1f ms | %.1f ms |\n", names[index],
               best_ms(THUMBNAIL, &frame, NULL, out), best_ms(THUMBNAIL, &frame, &map, out),
               best_ms(VON_KRIES, &frame, NULL, out), best_ms(VON_KRIES, &frame, &map, out),
               best_ms(COPY, &frame, NULL, out));
    }
    free(pixels);
    free(out);
    return 0;
}
