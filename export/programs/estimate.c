/* cc_estimate: from a raw dump to gains. */
#include <stdio.h>
#include <stdlib.h>

#include "cc_camera.h"
#include "correction_options.h"
#include "model.h"
#include "raw_file.h"

static void print_result(const float illuminant[3], const float gains[3], float expected_error_deg)
{
    float kelvin, duv;
    printf("illuminant %.5f %.5f %.5f\n", illuminant[0], illuminant[1], illuminant[2]);
    printf("gains %.5f %.5f %.5f\n", gains[0], gains[1], gains[2]);
    printf("gains_q4_8");
    for (int color = 0; color < 3; color++)
        printf(" %lu", (unsigned long)cc_fixed_point(gains[color], 8, 4095));
    printf("\n");
    if (cc_temperature(&CC_CAMERA, illuminant, &kelvin, &duv))
        printf("cct_kelvin %.0f\nduv %.4f\n", kelvin, duv);
    if (CC_MODEL_PREDICTS_ERROR)
        printf("expected_error_deg %.2f\n", expected_error_deg);
}

static bool is_error(cc_status status)
{
    if (status < CC_OK)
        fprintf(stderr, "Error: %s.\n", cc_status_text(status));
    return status < CC_OK;
}

/* A camera's buffer may have room to spare, but in a file further rows mean a wrong --size. */
static cc_status check_length(const cc_frame *frame)
{
    bool is_too_long = frame->stride_bytes && frame->size_bytes > frame->stride_bytes * (size_t)frame->height;
    return is_too_long ? CC_ERROR_BUFFER : CC_OK;
}

static bool has_its_layout(const cc_frame *frame, const cc_corrections *corrections)
{
    cc_pattern likely = frame->pattern;
    cc_status status = cc_check_frame(frame, corrections, &likely);
    /* On the command line, a black level of 0 is one that somebody chose. */
    if (status == CC_ERROR_BLACK_LEFT_IN || !is_error(status))
        return true;
    if (likely != frame->pattern)
        fprintf(stderr, "The pattern is likely %s, or that with R and B exchanged.\n", pattern_name(likely));
    if (status <= CC_ERROR_PATTERN)
        fprintf(stderr, "If the options are right, add --no-pixel-checks.\n");
    return false;
}

/* With no map stated, a mosaic gets the tables of the camera's tuning file. */
static bool prepare(const cc_frame *frame, correction_options *options)
{
    static float gains[CC_SHADING_VALUES];
    if (!options->is_trusted && !has_its_layout(frame, &options->corrections))
        return false;
    if (options->is_shading_stated)
        return true;
    return !is_error(cc_shading_for_frame(&CC_SHADING_TABLES, &options->mode, frame, gains, CC_SHADING_VALUES,
                                          &options->corrections));
}

static bool estimate(model *network, const cc_frame *frame, const cc_corrections *corrections)
{
    static float tensor[CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3];
    float illuminant[3], gains[3], expected_error_deg;
    cc_status status = cc_thumbnail_with(frame, corrections, tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    if (is_error(status) || !model_run(network, tensor, illuminant, &expected_error_deg) ||
        is_error(cc_gains(illuminant, gains)))
        return false;
    print_result(illuminant, gains, expected_error_deg);
    if (status != CC_OK)
        printf("fallback %s\n", cc_status_text(status));
    return true;
}

int main(int argc, char **argv)
{
    cc_frame frame;
    correction_options options;
    if (argc < 3) {
        fprintf(stderr, "Usage: cc_estimate MODEL FILE " RAW_FILE_OPTIONS " " CORRECTION_OPTIONS "\n");
        return EXIT_FAILURE;
    }
    void *data = parse_all_options(argc - 3, argv + 3, &frame, &options) ? read_file(argv[2], &frame.size_bytes) : NULL;
    frame.data = data;
    bool is_ready = data && !is_error(check_length(&frame)) && prepare(&frame, &options);
    model *network = is_ready ? model_open(argv[1]) : NULL;
    bool done = network && estimate(network, &frame, &options.corrections);
    if (network)
        model_close(network);
    free_correction_options(&options);
    free(data);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
