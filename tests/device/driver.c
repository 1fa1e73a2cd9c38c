/* Calls the C library for the tests. Numbers come in on stdin and go out on stdout; buffers have their exact size. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cc_camera.h"
#include "raw_file.h"

static void print(const float *values, int count)
{
    for (int index = 0; index < count; index++)
        printf("%.9g ", values[index]);
}

/* thumbnail|von_kries|in_place FILE HEIGHT WIDTH OPTIONS: prints the status, and writes the output over FILE. */
static int convert_frame(int argc, char **argv)
{
    cc_frame frame;
    if (!parse_frame_options(argc - 5, argv + 5, &frame))
        return EXIT_FAILURE;
    int height = atoi(argv[3]), width = atoi(argv[4]);
    bool is_thumbnail = !strcmp(argv[1], "thumbnail"), in_place = !strcmp(argv[1], "in_place");
    size_t count = (size_t)height * (size_t)width, bytes = count * (is_thumbnail ? 12 : 2);
    void *data = read_file(argv[2], &frame.size_bytes), *out = in_place ? data : memset(malloc(bytes), 0x7F, bytes);
    const float light[3] = {0.5f, 1, 0.8f};
    frame.data = data;
    printf("%d\n", is_thumbnail ? cc_thumbnail(&frame, out, height, width) : cc_von_kries(&frame, light, out, count));
    FILE *file = fopen(argv[2], "wb");
    fwrite(out, bytes, 1, file);
    fclose(file);
    if (!in_place)
        free(out);
    free(data);
    return EXIT_SUCCESS;
}

/* R G B -> status, gains, gains from one, kelvin, Duv, camera_to_srgb. What is not written stays 0. */
static void colors(void)
{
    float rgb[3];
    while (scanf("%f %f %f", &rgb[0], &rgb[1], &rgb[2]) == 3) {
        float out[17] = {0};
        printf("%d ", cc_gains(rgb, out));
        cc_gains_from_one(rgb, out + 3);
        cc_temperature(&CC_CAMERA, rgb, out + 6, out + 7);
        cc_camera_to_srgb(&CC_CAMERA, rgb, out + 8);
        print(out, 17);
        puts("");
    }
}

static void fixed_points(void)
{
    float gain;
    int bits;
    unsigned largest;
    while (scanf("%f %d %u", &gain, &bits, &largest) == 3)
        printf("%u\n", (unsigned)cc_fixed_point(gain, bits, largest));
}

/* update|hold|skip LOCKED INTERVAL R G B ERROR -> status and the output. */
static void track(void)
{
    cc_tracker tracker = {0};
    char action[8];
    int locked;
    double interval_s;
    float in[4], out[3] = {0, 0, 0};
    while (scanf("%7s %d %lf %f %f %f %f", action, &locked, &interval_s, &in[0], &in[1], &in[2], &in[3]) == 7) {
        cc_status status = CC_OK;
        tracker.locked = locked;
        if (action[0] == 'u')
            status = cc_tracker_update(&tracker, in, in[3], interval_s);
        else if (action[0] == 's')
            status = cc_tracker_skip(&tracker, interval_s);
        else
            cc_tracker_hold(&tracker);
        cc_tracker_illuminant(&tracker, out);
        printf("%d ", status);
        print(out, 3);
        puts("");
    }
}

/* The status of frames that a forgetful caller fills in. */
static void forgetful(void)
{
    const uint16_t pixels[4] = {100, 200, 200, 150};
    float tensor[3];
    cc_frame frame = {0};
    printf("%d %d ", cc_thumbnail(NULL, tensor, 1, 1), cc_thumbnail(&frame, tensor, 1, 1));
    frame = (cc_frame){.data = pixels, .size_bytes = sizeof pixels, .width = 2, .height = 2};
    printf("%d ", cc_thumbnail(&frame, tensor, 1, 1));
    frame.format = CC_BAYER16;
    printf("%d ", cc_thumbnail(&frame, tensor, 1, 1));
    frame.pattern = CC_RGGB;
    printf("%d ", cc_thumbnail(&frame, tensor, 1, 1));
    frame.white_level = 1023;
    printf("%d %d ", cc_thumbnail(&frame, NULL, 1, 1), cc_thumbnail(&frame, tensor, 0, 1));
    printf("%d ", cc_thumbnail(&frame, tensor, 1, 1));
    frame.stride_bytes = SIZE_MAX;
    printf("%d\n", cc_thumbnail(&frame, tensor, 1, 1));
}

int main(int argc, char **argv)
{
    if (argc > 2)
        return convert_frame(argc, argv);
    if (!strcmp(argv[1], "colors"))
        colors();
    else if (!strcmp(argv[1], "fixed_points"))
        fixed_points();
    else if (!strcmp(argv[1], "track"))
        track();
    else
        forgetful();
    return EXIT_SUCCESS;
}
