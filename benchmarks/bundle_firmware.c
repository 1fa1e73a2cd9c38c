/* The least firmware that estimates, for benchmarks/bundle.py. With MEASURE it runs on QEMU's Cortex-M4, at one
 * instruction a nanosecond, and prints the instructions and the bytes of stack that an estimate takes. */
#include <stdio.h>

#include "cc_camera.h"

enum { WIDTH = 640, HEIGHT = 480, PAINTED_WORDS = 4096, PAINT = 0x5A5A5A5A, NS_PER_TICK = 40, MOST_TICKS = 0xFFFFFF };
#define SYSTICK ((volatile uint32_t *)0xE000E010)

static cc_workspace work;

static int estimate(const void *pixels)
{
    const cc_frame frame = {pixels, 2 * WIDTH * HEIGHT, 0, WIDTH, HEIGHT, CC_BAYER16, CC_RGGB, {64}, 1023};
    float light[3], gains[3];
    return cc_estimate_illuminant(&frame, &work, light, NULL) || cc_gains(light, gains);
}

#ifdef MEASURE
int main(void)
{
    static uint16_t pixels[WIDTH * HEIGHT];
    /* Bright enough that the search for a clip level runs too. */
    for (int index = 0; index < WIDTH * HEIGHT; index++)
        pixels[index] = (uint16_t)(100 + index * 7 % 901);
    volatile uint32_t *stack;
    __asm__ volatile("mov %0, sp" : "=r"(stack));
    for (int word = 1; word <= PAINTED_WORDS; word++)
        stack[-word] = PAINT;
    SYSTICK[1] = MOST_TICKS, SYSTICK[2] = 0, SYSTICK[0] = 5;
    int failed = estimate(pixels), used = PAINTED_WORDS;
    unsigned long ticks = MOST_TICKS - SYSTICK[2];
    while (stack[-used] == PAINT)
        used--;
    printf("%lu %d\n", ticks * NS_PER_TICK, 4 * used);
    return failed;
}
#else
int main(int argc, char **argv) { return estimate(argv[argc]); }
#endif
