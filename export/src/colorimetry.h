/* Colour science for cameras. It mirrors cc_sdk/cameras. Matrices are 3x3, row by row, and multiply column vectors. */
#ifndef CC_COLORIMETRY_H
#define CC_COLORIMETRY_H

#include "internal.h"

/* ---- tables.c ---- */

#define CC_LOCUS_POINTS 491
#define CC_LOCUS_FIRST_MIRED 20
#define CC_LOCUS_STEP_MIRED 2
#define CC_FIT_LIGHTS 7
#define CC_FIT_SURFACES 100
#define CC_SENSOR_FEATURES 8

extern const float cc_srgb_to_xyz[9], cc_xyz_to_bradford[9];
/* Black bodies in CIE 1960: u, v, and the unit direction of rising mired. */
extern const float cc_planckian_locus[CC_LOCUS_POINTS * 4];
/* The reference camera's xyz_to_camera for illuminants A and D65. */
extern const float cc_reference_matrices[2 * 9];
/* The lights of the fit, and under each the XYZ of a white and then of the 99 samples of CIE 224. */
extern const float cc_fit_kelvin[CC_FIT_LIGHTS], cc_fit_surfaces[CC_FIT_LIGHTS * CC_FIT_SURFACES * 3];
/* The mean features of measured sensors, and the matrix that takes offsets from them to standard deviations. */
extern const float cc_sensor_mean[CC_SENSOR_FEATURES], cc_sensor_whitening[CC_SENSOR_FEATURES * CC_SENSOR_FEATURES];

/* ---- colorimetry.c. A result may overwrite an argument ---- */

typedef struct {
    float at[9];
} cc_matrix;

static inline float cc_dot(const float a[3], const float b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static inline cc_matrix cc_matrix_of(const float values[9])
{
    cc_matrix matrix;
    memcpy(matrix.at, values, sizeof matrix.at);
    return matrix;
}

void cc_transform(const float matrix[9], const float color[3], float result[3]);
cc_matrix cc_product(cc_matrix left, cc_matrix right);
cc_matrix cc_transposed(cc_matrix matrix);
/* A singular matrix gives values that are not finite. */
cc_matrix cc_inverse(cc_matrix matrix);
cc_matrix cc_scaled_rows(cc_matrix matrix, const float gains[3]);
/* With each row divided by its sum. */
cc_matrix cc_balanced_rows(cc_matrix matrix);
float cc_degrees_between(const float first[3], const float second[3]);

/* The XYZ of a black body up to 4000 K and of daylight from 5000 K, with a blend in between. */
void cc_white_xyz(float kelvin, float xyz[3]);
/* The XYZ of sRGB's white. */
void cc_d65_xyz(float xyz[3]);
/* The Bradford transform from XYZ under sRGB's white to XYZ under the white of this temperature. */
cc_matrix cc_adaptation_to(float kelvin);

/* xyz_to_camera for a light of this temperature: of a camera, and of the reference camera. */
cc_matrix cc_matrix_at(const cc_camera *camera, float kelvin);
cc_matrix cc_reference_at(float kelvin);
/* The unit-length camera RGB of the white of this temperature. */
void cc_white_through(cc_matrix xyz_to_camera, float kelvin, float rgb[3]);
/* From white-balanced camera RGB to linear sRGB. */
cc_matrix cc_camera_to_srgb_at(cc_matrix xyz_to_camera, float kelvin);

/* ---- plausibility.c ---- */

/* Whether the camera's matrices, as they were stated, are a sensor's. There are one or two. */
cc_status cc_check_matrices(const cc_camera *camera);
bool cc_is_raw_daylight(const float rgb[3]);

/* ---- fit.c ---- */

/* The matrix to the reference space, at any scale. */
cc_matrix cc_fit_to_reference(const cc_camera *camera);

#endif
