/* Cameras at run time, for the tests. Each line of stdin is a letter and its numbers, and gets one line back: a status,
 * then any results. There are two cameras, and the frame is a 16-bit RGGB mosaic of 128 x 96 from a file frameN. */
#include <stdio.h>

#include "cc_camera.h"
#include "wide-angle.h"

static cc_camera cameras[2];
static cc_workspace work;
static cc_tracker tracker;
static uint16_t pixels[128 * 96];

static float number(void)
{
    float value = 0;
    return scanf("%f", &value) == 1 ? value : 0;
}

static cc_status make(cc_camera *camera)
{
    float kelvin[2] = {0, 0}, matrices[2][9];
    int count = (int)number();
    for (int index = 0; index < count; index++) {
        kelvin[index] = number();
        for (int entry = 0; entry < 9; entry++)
            matrices[index][entry] = number();
    }
    return cc_camera_from_matrices(camera, count ? matrices[0] : NULL, kelvin[0],
                                   count > 1 ? matrices[1] : NULL, kelvin[1]);
}

static cc_status call(char letter, cc_camera *camera, float light[3])
{
    static const cc_frame frame = {pixels, sizeof pixels, 0, 128, 96, CC_BAYER16, CC_RGGB, {64}, 1023};
    cc_options options = {.camera = camera};
    FILE *file;
    switch (letter) {
    case 'f': {
        char name[32];
        sprintf(name, "frame%d", (int)number());
        if (!(file = fopen(name, "rb")) || !fread(pixels, sizeof pixels, 1, file) || fclose(file))
            return CC_ERROR_BUFFER;
        return CC_OK;
    }
    case 'm':
        return make(camera);
    case 'h':
        *camera = cc_camera_wide_angle;
        return CC_OK;
    case 'u': {
        float red = number(), blue = number();
        return cc_camera_for_unit(camera, camera, red, blue);
    }
    case 'd':
        return cc_estimate_illuminant(&frame, &work, light, NULL);
    case 'c':
        options.controls = (cc_controls){.mode = CC_MODE_TUNGSTEN, .warmth = 0.3f, .duv_range = {-0.002f, 0.004f}};
        return cc_estimate_illuminant_with(&frame, &options, &work, light, NULL);
    case 'e':
        return cc_estimate_illuminant_with(&frame, &options, &work, light, NULL);
    case '2':
        cc_fill_tensor(&frame, &options, &work);
        return cc_estimate_from_tensor(NULL, &work, light, NULL);
    case 's':
        cc_thumbnail(&frame, work.tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
        cc_set_tensor_camera(&work, camera);
        return cc_estimate_from_tensor(NULL, &work, light, NULL);
    case 'n':
        cc_thumbnail(&frame, work.tensor, CC_MODEL_HEIGHT, CC_MODEL_WIDTH);
        return cc_estimate_from_tensor(NULL, &work, light, NULL);
    case 'o':
        return cc_light_for_camera(cameras + (camera == cameras), camera, light, light);
    default:
        tracker.locked = letter == 'l';
        return cc_track(&tracker, &frame, &options, &work, 1 / 30.0, light);
    }
}

int main(void)
{
    float light[3] = {1, 1, 1};
    for (char letter; scanf(" %c", &letter) == 1;) {
        cc_camera *camera = cameras + (int)number();
        float kelvin = 0, duv = 0, matrix[9] = {0};
        printf("%d", call(letter, camera, light));
        cc_temperature(camera, light, &kelvin, &duv), cc_camera_to_srgb(camera, light, matrix);
        printf(" %.9g %.9g %.9g %.9g %.9g", light[0], light[1], light[2], kelvin, duv);
        for (int entry = 0; entry < 9; entry++)
            printf(" %.9g", matrix[entry]);
        printf("\n");
    }
    return 0;
}
