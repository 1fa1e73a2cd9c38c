/* Calls the C library for the tests. Numbers come in on stdin and go out on stdout; buffers have their exact size. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cc_camera.h"
#include "control_options.h"
#include "correction_options.h"
#include "raw_file.h"

static void print(const float *values, int count)
{
    for (int index = 0; index < count; index++)
        printf("%.9g ", values[index]);
}

static void write_file(const char *path, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    fwrite(data, bytes, 1, file);
    fclose(file);
}

/* thumbnail|von_kries|in_place|check FILE HEIGHT WIDTH OPTIONS: prints the status, and writes the output over FILE. */
static int convert_frame(int argc, char **argv)
{
    static float gains[CC_SHADING_VALUES];
    const float light[3] = {0.5f, 1, 0.8f};
    cc_frame frame;
    correction_options options;
    if (!parse_all_options(argc - 5, argv + 5, &frame, &options))
        return EXIT_FAILURE;
    int height = atoi(argv[3]), width = atoi(argv[4]);
    bool is_thumbnail = !strcmp(argv[1], "thumbnail"), in_place = !strcmp(argv[1], "in_place");
    size_t count = (size_t)height * (size_t)width, bytes = count * (is_thumbnail ? 12 : 2);
    void *data = read_file(argv[2], &frame.size_bytes), *out = in_place ? data : memset(malloc(bytes), 0x7F, bytes);
    frame.data = data;
    cc_corrections *with = &options.corrections;
    cc_status status = CC_OK;
    cc_pattern likely = frame.pattern;
    if (options.mode.sensor_width && is_thumbnail)
        status = cc_shading_for_frame(&CC_SHADING_TABLES, &options.mode, &frame, gains, CC_SHADING_VALUES, with);
    else if (options.mode.sensor_width)
        status = cc_shading_for_light(&CC_SHADING_TABLES, &options.mode, light, gains, CC_SHADING_VALUES,
                                      &with->shading);
    if (status == CC_OK && !strcmp(argv[1], "check"))
        status = cc_check_frame(&frame, with, &likely);
    else if (status == CC_OK && is_thumbnail)
        status = cc_thumbnail_with(&frame, with, out, height, width);
    else if (status == CC_OK)
        status = cc_von_kries_with(&frame, with, light, out, count);
    printf("%d %s\n", status, pattern_name(likely));
    write_file(argv[2], out, bytes);
    if (!in_place)
        free(out);
    free(data);
    free_correction_options(&options);
    return EXIT_SUCCESS;
}

/* estimate FILE OPTIONS -> status, the light and its expected error. The workspace starts as NaN. */
static int estimate(int argc, char **argv)
{
    cc_frame frame;
    cc_controls controls;
    correction_options given;
    int count = argc - 3;
    if (!take_control_options(&count, argv + 3, &controls) || !parse_all_options(count, argv + 3, &frame, &given))
        return EXIT_FAILURE;
    void *data = read_file(argv[2], &frame.size_bytes);
    frame.data = data;
    cc_workspace *work = memset(malloc(sizeof *work), 0xFF, sizeof *work);
    const cc_options options = {given.corrections, given.is_shading_stated, given.mode, controls, NULL};
    float out[4] = {0, 0, 0, 0};
    printf("%d ", cc_estimate_illuminant_with(&frame, &options, work, out, out + 3));
    print(out, 4);
    free(data), free(work), free_correction_options(&given);
    return EXIT_SUCCESS;
}

/* The status of estimates with a null pointer, with a NaN in the tensor, and with controls but no camera. */
static void wrong_estimates(void)
{
    static cc_workspace work;
    const uint16_t pixels[4] = {100, 200, 200, 150};
    const cc_frame frame = {pixels, sizeof pixels, 0, 2, 2, CC_BAYER16, CC_RGGB, {0}, 255};
    const cc_camera none = {0};
    const cc_controls warm = {.warmth = 0.5f};
    float light[3];
    printf("%d ", cc_estimate_illuminant(NULL, &work, light, NULL));
    printf("%d ", cc_estimate_illuminant(&frame, NULL, light, NULL));
    printf("%d ", cc_estimate_illuminant(&frame, &work, NULL, NULL));
    printf("%d ", cc_estimate_illuminant(&frame, &work, light, NULL));
    printf("%d %d ", cc_before_trunk(&work, NULL), cc_after_trunk(NULL, &work, NULL, light, NULL));
    work.tensor[100] = NAN;
    printf("%d ", cc_estimate_from_tensor(NULL, &work, light, NULL));
    printf("%d %d ", cc_apply_controls(&none, &warm, light), cc_apply_controls(&none, NULL, light));
    printf("%d\n", cc_light_at(&none, 3000, 0, light));
}

static float *scan(size_t count)
{
    float *values = count ? malloc(count * sizeof *values) : NULL;
    for (size_t index = 0; index < count; index++)
        if (scanf("%f", &values[index]) != 1)
            abort();
    return values;
}

/* ROWS COLUMNS WHITE GAINS MATRIX MAP_ROWS MAP_COLUMNS MAP_CHANNELS SUMS COUNTS MAP -> status and a 48 x 48 tensor. */
static void statistics(void)
{
    static float tensor[48 * 48 * 3];
    float *head = scan(18);
    size_t zones = (size_t)(head[0] * head[1]);
    float *sums = scan(3 * zones), *counts = scan(zones), *map = scan((size_t)(head[15] * head[16] * head[17]));
    uint32_t *whole = malloc(zones * sizeof *whole);
    for (size_t zone = 0; zone < zones; zone++)
        whole[zone] = (uint32_t)counts[zone];
    cc_statistics given = {.sums = sums, .counts = whole, .rows = (int)head[0], .columns = (int)head[1]};
    given.white_level = head[2];
    memcpy(given.gains, head + 3, sizeof given.gains);
    memcpy(given.camera_to_srgb, head + 6, sizeof given.camera_to_srgb);
    given.shading = (cc_shading){map, (int)head[15], (int)head[16], (int)head[17]};
    printf("%d ", cc_statistics_thumbnail(&given, tensor, 48, 48));
    print(tensor, 48 * 48 * 3);
    free(head), free(sums), free(counts), free(map), free(whole);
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

/* apply|manual MODE WARMTH KELVINS DUVS NO_TINT R G B -> status, the light, its kelvin and Duv. */
static void control(void)
{
    char action[8];
    while (scanf("%7s", action) == 1) {
        float *in = scan(10), out[5] = {in[7], in[8], in[9], 0, 0};
        const cc_range *mode = in[0] < 0 ? NULL : &CC_MODES[(int)in[0]];
        const cc_controls controls = {mode, in[1], {in[2], in[3]}, {in[4], in[5]}, in[6] > 0};
        if (action[0] == 'm')
            printf("%d ", cc_light_at(&CC_CAMERA, in[2], in[4], out));
        else
            printf("%d ", cc_apply_controls(&CC_CAMERA, &controls, out));
        cc_temperature(&CC_CAMERA, out, out + 3, out + 4);
        print(out, 5);
        puts("");
        free(in);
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

/* The frame's pixels as an ISP's zones. */
static cc_status look_at_zones(cc_tracker *tracker, const cc_frame *frame, double interval_s)
{
    size_t zones = (size_t)frame->width * (size_t)frame->height;
    float *sums = malloc(3 * zones * sizeof *sums);
    uint32_t *counts = malloc(zones * sizeof *counts);
    for (size_t index = 0; index < 3 * zones; index++)
        sums[index] = 4 * (((const uint16_t *)frame->data)[index] - frame->black_level[0]), counts[index / 3] = 4;
    const cc_statistics given = {.sums = sums, .counts = counts, .rows = frame->height, .columns = frame->width,
                                 .white_level = frame->white_level - frame->black_level[0]};
    cc_status status = cc_tracker_look_at_statistics(tracker, &given, interval_s);
    free(sums), free(counts);
    return status;
}

/* track FILE COUNT OPTIONS, for a file of that many frames. Each line of input is ACTION FRAME LOCKED SPEED INTERVAL
 * R G B ERROR, where the last four are the model's answer, with R at 0 for no signal. The actions are whole, look, zones,
 * skip, answer and carry, whose matrix has R G B on its diagonal. -> status, whether the model was asked, converged,
 * and the output. */
static int track(int argc, char **argv)
{
    static cc_workspace work;
    cc_tracker tracker = {0};
    cc_frame frame;
    if (!parse_frame_options(argc - 4, argv + 4, &frame))
        return EXIT_FAILURE;
    char *data = read_file(argv[2], &frame.size_bytes), action[8];
    frame.size_bytes /= (size_t)atoi(argv[3]);
    while (scanf("%7s", action) == 1) {
        float *in = scan(8), *answer = in + 4, out[3] = {0, 0, 0};
        const float matrix[9] = {answer[0], 0, 0, 0, answer[1], 0, 0, 0, answer[2]};
        frame.data = data + (size_t)in[0] * frame.size_bytes;
        tracker.locked = in[1] > 0, tracker.speed = in[2];
        cc_status status = action[0] == 'w'   ? cc_track(&tracker, &frame, NULL, &work, in[3], out)
                           : action[0] == 'l' ? cc_tracker_look(&tracker, &frame, NULL, in[3])
                           : action[0] == 'z' ? look_at_zones(&tracker, &frame, in[3])
                           : action[0] == 's' ? cc_tracker_skip(&tracker, in[3])
                           : action[0] == 'c' ? cc_tracker_carry_over(&tracker, matrix)
                                              : cc_tracker_add_estimate(&tracker, answer, answer[3]);
        bool was_asked = cc_tracker_needs_estimate(&tracker);
        if (was_asked && answer[0] == 0)
            cc_tracker_hold(&tracker);
        else if (was_asked)
            status = cc_tracker_add_estimate(&tracker, answer, answer[3]);
        cc_tracker_illuminant(&tracker, out);
        printf("%d %d %d ", status, was_asked, cc_tracker_converged(&tracker));
        print(out, 3);
        puts("");
        free(in);
    }
    free(data);
    return EXIT_SUCCESS;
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
    if (!strcmp(argv[1], "track"))
        return track(argc, argv);
    if (argc > 2)
        return (strcmp(argv[1], "estimate") ? convert_frame : estimate)(argc, argv);
    if (!strcmp(argv[1], "colors"))
        colors();
    else if (!strcmp(argv[1], "fixed_points"))
        fixed_points();
    else if (!strcmp(argv[1], "statistics"))
        statistics();
    else if (!strcmp(argv[1], "control"))
        control();
    else if (!strcmp(argv[1], "wrong_estimates"))
        wrong_estimates();
    else
        forgetful();
    return EXIT_SUCCESS;
}
