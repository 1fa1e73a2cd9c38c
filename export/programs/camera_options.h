/* A camera from the command line. */
#ifndef CC_CAMERA_OPTIONS_H
#define CC_CAMERA_OPTIONS_H

#include "cc_sdk.h"

#define CAMERA_OPTIONS "[--matrix KELVIN:M11,M12,...,M33, once or twice] [--unit RED,BLUE]"

/* Removes its options from the list, and applies them to `camera`. False after printing an error. */
bool take_camera_options(int *count, char **options, cc_camera *camera);

#endif
