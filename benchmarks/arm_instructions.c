/* One estimate between two marks, for benchmarks/arm_instructions.py.
 * Arguments: the frame's file, width, height, format, pattern, black level, white level and a shading map's side. */
#include <stdio.h>
#include <stdlib.h>

#include "cc_camera.h"

enum { MOST_BYTES = 80 << 20, MOST_SIDE = 17 };

static unsigned char pixels[MOST_BYTES];
static float map[MOST_SIDE * MOST_SIDE * 4];
static cc_workspace work;

__attribute__((noinline)) void mark(void) { __asm__ volatile("" ::: "memory"); }

int main(int count, char **words)
{
    FILE *file = count == 9 ? fopen(words[1], "rb") : NULL;
    if (!file)
        return 1;
    const cc_frame frame = {
        .data = pixels, .size_bytes = fread(pixels, 1, sizeof pixels, file), .width = atoi(words[2]),
        .height = atoi(words[3]), .format = (cc_format)atoi(words[4]), .pattern = (cc_pattern)atoi(words[5]),
        .black_level = {(float)atof(words[6])}, .white_level = (float)atof(words[7]),
    };
    int side = atoi(words[8]);
    for (int index = 0; index < side * side * 4; index++)
        map[index] = 1 + (float)(index % 7) / 100;
    const cc_options options = {.corrections = {.shading = {side ? map : NULL, side, side, 4}}};
    float light[3];
    mark();
    cc_status status = cc_estimate_illuminant_with(&frame, &options, &work, light, NULL);
    mark();
    return status != CC_OK;
}
