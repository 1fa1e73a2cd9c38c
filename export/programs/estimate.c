/* cc_estimate: from a raw dump to gains. */
#include <stdio.h>
#include <stdlib.h>

#include "cc_camera.h"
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

static bool estimate(model *network, const cc_frame *frame)
{
    static float tensor[CC_MODEL_HEIGHT * CC_MODEL_WIDTH * 3];
    float illuminant[3], gains[3], expected_error_deg;
    cc_status status = cc_thumbnail(frame, tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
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
    if (argc < 3) {
        fprintf(stderr, "Usage: cc_estimate MODEL FILE " RAW_FILE_OPTIONS "\n");
        return EXIT_FAILURE;
    }
    void *data = parse_frame_options(argc - 3, argv + 3, &frame) ? read_file(argv[2], &frame.size_bytes) : NULL;
    frame.data = data;
    model *network = data && !is_error(check_length(&frame)) ? model_open(argv[1]) : NULL;
    bool done = network && estimate(network, &frame);
    if (network)
        model_close(network);
    free(data);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
