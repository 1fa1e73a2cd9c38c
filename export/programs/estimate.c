/* cc_estimate: from a raw dump to gains. Built with WITH_MODEL, it can also run a model file through model.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "camera_options.h"
#include "cc_camera.h"
#include "control_options.h"
#include "correction_options.h"
#include "model.h"
#include "raw_file.h"

static cc_camera camera;

static void print_result(const float illuminant[3], const float gains[3], float expected_error_deg)
{
    float kelvin, duv;
    printf("illuminant %.5f %.5f %.5f\n", illuminant[0], illuminant[1], illuminant[2]);
    printf("gains %.5f %.5f %.5f\n", gains[0], gains[1], gains[2]);
    printf("gains_q4_8");
    for (int color = 0; color < 3; color++)
        printf(" %lu", (unsigned long)cc_fixed_point(gains[color], 8, 4095));
    printf("\n");
    if (cc_temperature(&camera, illuminant, &kelvin, &duv))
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

static bool report(cc_status status, const float illuminant[3], float expected_error_deg)
{
    float gains[3];
    if (is_error(status) || is_error(cc_gains(illuminant, gains)))
        return false;
    print_result(illuminant, gains, expected_error_deg);
    if (status != CC_OK)
        printf("fallback %s\n", cc_status_text(status));
    return true;
}

static bool estimate_in_c(const cc_frame *frame, const correction_options *given, const cc_controls *controls)
{
#if CC_MODEL_IN_C
    static cc_workspace work;
    const cc_options options = {given->corrections, given->is_shading_stated, given->mode, *controls, &camera};
    float illuminant[3], expected_error_deg = 0;
    cc_status status = cc_estimate_illuminant_with(frame, &options, &work, illuminant, &expected_error_deg);
    return report(status, illuminant, expected_error_deg);
#else
    (void)frame, (void)given, (void)controls, (void)report;
    fprintf(stderr, "Error: This bundle's model is not in C: name its file before the frame's.\n");
    return false;
#endif
}

static bool estimate_with(const char *path, const cc_frame *frame, correction_options *given,
                          const cc_controls *controls)
{
#ifdef WITH_MODEL
    static float map[CC_SHADING_VALUES], tensor[CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3];
    float illuminant[3], expected_error_deg;
    cc_status status = CC_OK;
    if (!given->is_shading_stated)
        status = cc_shading_for_frame(&CC_SHADING_TABLES, &given->mode, frame, map, CC_SHADING_VALUES,
                                      &given->corrections);
    if (status == CC_OK)
        status = cc_thumbnail_with(frame, &given->corrections, tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
    model *network = is_error(status) ? NULL : model_open(path);
    if (!network)
        return false;
    bool has_run = model_run(network, tensor, illuminant, &expected_error_deg);
    model_close(network);
    return has_run && !is_error(cc_apply_controls(&camera, controls, illuminant)) &&
           report(status, illuminant, expected_error_deg);
#else
    (void)frame, (void)given, (void)controls;
    fprintf(stderr, "Error: This build has no interpreter to run %s. Name only the frame's file.\n", path);
    return false;
#endif
}

int main(int argc, char **argv)
{
    if (argc < 3 || !strncmp(argv[1], "--", 2)) {
        fprintf(stderr, "Usage: cc_estimate [MODEL] FILE " RAW_FILE_OPTIONS " " CORRECTION_OPTIONS " " CONTROL_OPTIONS
                        " " CAMERA_OPTIONS "\n");
        return EXIT_FAILURE;
    }
    const char *model_path = strncmp(argv[2], "--", 2) ? argv[1] : NULL;
    int first = model_path ? 3 : 2, count = argc - first;
    cc_frame frame;
    cc_controls controls;
    correction_options given;
    camera = CC_CAMERA;
    /* A model file has its camera baked in. */
    if (!take_control_options(&count, argv + first, &controls) ||
        (!model_path && !take_camera_options(&count, argv + first, &camera)))
        return EXIT_FAILURE;
    if (CC_MODEL_NEEDS_CAMERA && !camera.matrix_count) {
        fprintf(stderr, "Error: This bundle has no default camera. Give one: " CAMERA_OPTIONS "\n");
        return EXIT_FAILURE;
    }
    bool is_parsed = parse_all_options(count, argv + first, &frame, &given);
    void *data = is_parsed ? read_file(argv[first - 1], &frame.size_bytes) : NULL;
    frame.data = data;
    bool done = data && !is_error(check_length(&frame)) &&
                (given.is_trusted || has_its_layout(&frame, &given.corrections)) &&
                (model_path ? estimate_with(model_path, &frame, &given, &controls)
                            : estimate_in_c(&frame, &given, &controls));
    free_correction_options(&given);
    free(data);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
