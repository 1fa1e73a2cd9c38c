#include "camera_options.h"

#include <stdio.h>

#include "raw_file.h"

static bool take_matrix(const char *value, float *kelvin, float m[9])
{
    char rest;
    return sscanf(value, "%f :%f ,%f ,%f ,%f ,%f ,%f ,%f ,%f ,%f%c", kelvin, m, m + 1, m + 2, m + 3, m + 4, m + 5,
                  m + 6, m + 7, m + 8, &rest) == 10;
}

bool take_camera_options(int *count, char **options, cc_camera *camera)
{
    float kelvin[2] = {0, 0}, matrices[2][9], red = 1, blue = 1;
    int others = 0, given = 0;
    for (int index = 0; index < *count; index++) {
        const char *name = options[index];
        if (!is(name, "--matrix") && !is(name, "--unit")) {
            options[others++] = options[index];
            continue;
        }
        const char *value = ++index < *count ? options[index] : "";
        char rest;
        if (is(name, "--unit") ? sscanf(value, "%f ,%f%c", &red, &blue, &rest) != 2
                               : given == 2 || !take_matrix(value, kelvin + given, matrices[given])) {
            fprintf(stderr, "Error: Cannot use this option's value: %s. See " CAMERA_OPTIONS "\n", name);
            return false;
        }
        given += is(name, "--matrix");
    }
    *count = others;
    cc_status status = CC_OK;
    if (given)
        status = cc_camera_from_matrices(camera, matrices[0], kelvin[0], given == 2 ? matrices[1] : NULL, kelvin[1]);
    if (status == CC_OK && (red != 1 || blue != 1))
        status = cc_camera_for_unit(camera, camera, red, blue);
    if (status != CC_OK)
        fprintf(stderr, "Error: %s.\n", cc_status_text(status));
    return status == CC_OK;
}
