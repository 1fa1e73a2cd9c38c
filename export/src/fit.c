/* The 3x3 with the least squared angles between a camera's and the reference's views of the same surfaces. It mirrors
 * fit_angles in cc_sdk/cameras/fit.py. The views are made anew for each pass, so that they need no memory. */
#include "colorimetry.h"

#define UNKNOWNS 9
/* Each step of inverse iteration shrinks the error by the ratio of the two least eigenvalues, a tenth or less. */
#define EIGENVECTOR_STEPS 30
/* It keeps the equations of an exact fit solvable, and changes no eigenvector. */
#define RIDGE 1e-6

/* One surface under one light. */
typedef struct {
    float source[3], target[3], weight;
    int index;
    cc_matrix camera, reference;
} view;

/* Walks all views, from one of {0}. False at their end. The colours have unit length. */
static bool next_view(const cc_camera *camera, view *at)
{
    if (at->index == CC_FIT_LIGHTS * CC_FIT_SURFACES)
        return false;
    bool is_white = at->index % CC_FIT_SURFACES == 0;
    if (is_white) {
        /* Past its first and last light the camera's matrix is held, so the reference's is too. */
        float kelvin = cc_fit_kelvin[at->index / CC_FIT_SURFACES];
        at->camera = cc_matrix_at(camera, kelvin);
        kelvin = cc_min(cc_max(kelvin, camera->kelvin[0]), camera->kelvin[camera->matrix_count - 1]);
        at->reference = cc_reference_at(kelvin);
    }
    const float *xyz = cc_fit_surfaces + 3 * at->index++;
    cc_transform(at->camera.at, xyz, at->source), cc_to_unit_length(at->source);
    cc_transform(at->reference.at, xyz, at->target), cc_to_unit_length(at->target);
    /* In the sum of squares, a white counts as much as all its colours. */
    at->weight = is_white ? CC_FIT_SURFACES - 1 : 1;
    return true;
}

static cc_matrix least_squares(const cc_camera *camera)
{
    double products[9] = {0}, squares[9] = {0};
    for (view at = {0}; next_view(camera, &at);)
        for (int entry = 0; entry < 9; entry++) {
            products[entry] += at.target[entry / 3] * at.source[entry % 3];
            squares[entry] += at.source[entry / 3] * at.source[entry % 3];
        }
    cc_matrix right, left;
    for (int entry = 0; entry < 9; entry++)
        left.at[entry] = (float)products[entry], right.at[entry] = (float)squares[entry];
    return cc_product(left, cc_inverse(right));
}

/* The sine of the angle is linear in the matrix once each mapped colour's length is held fixed. These are the lower
 * half of that problem's normal equations. */
static void sum_normal_equations(const cc_camera *camera, cc_matrix fit, double sums[UNKNOWNS][UNKNOWNS])
{
    memset(sums, 0, UNKNOWNS * sizeof *sums);
    for (view at = {0}; next_view(camera, &at);) {
        float mapped[3], across[3][3], outer[3][3];
        cc_transform(fit.at, at.source, mapped);
        float weight = at.weight / cc_dot(mapped, mapped);
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++) {
                across[row][column] = (float)(row == column) - at.target[row] * at.target[column];
                outer[row][column] = weight * at.source[row] * at.source[column];
            }
        for (int row = 0; row < UNKNOWNS; row++)
            for (int column = 0; column <= row; column++)
                sums[row][column] += across[row / 3][column / 3] * outer[row % 3][column % 3];
    }
}

/* Cholesky's method, in place. */
static void factor(double lower[UNKNOWNS][UNKNOWNS])
{
    const double ridge = RIDGE * lower[0][0];
    for (int row = 0; row < UNKNOWNS; row++)
        for (int column = 0; column <= row; column++) {
            double rest = lower[row][column];
            for (int term = 0; term < column; term++)
                rest -= lower[row][term] * lower[column][term];
            lower[row][column] = row == column ? sqrt(rest + ridge) : rest / lower[column][column];
        }
}

/* The eigenvector of the least eigenvalue, with the sign of `start`. */
static cc_matrix least_eigenvector(double lower[UNKNOWNS][UNKNOWNS], cc_matrix start)
{
    double vector[UNKNOWNS];
    for (int row = 0; row < UNKNOWNS; row++)
        vector[row] = start.at[row];
    factor(lower);
    for (int step = 0; step < EIGENVECTOR_STEPS; step++) {
        double squares = 0;
        for (int row = 0; row < UNKNOWNS; row++) {
            for (int term = 0; term < row; term++)
                vector[row] -= lower[row][term] * vector[term];
            vector[row] /= lower[row][row];
        }
        for (int row = UNKNOWNS - 1; row >= 0; row--) {
            for (int term = row + 1; term < UNKNOWNS; term++)
                vector[row] -= lower[term][row] * vector[term];
            vector[row] /= lower[row][row];
            squares += vector[row] * vector[row];
        }
        const double scale = 1 / sqrt(squares);
        for (int row = 0; row < UNKNOWNS; row++)
            vector[row] *= scale;
    }
    for (int row = 0; row < UNKNOWNS; row++)
        start.at[row] = (float)vector[row];
    return start;
}

static float squared_angles(const cc_camera *camera, cc_matrix fit)
{
    float sum = 0;
    for (view at = {0}; next_view(camera, &at);) {
        cc_transform(fit.at, at.source, at.source);
        float angle = cc_degrees_between(at.source, at.target);
        sum += at.weight * angle * angle;
    }
    return sum;
}

cc_matrix cc_fit_to_reference(const cc_camera *camera)
{
    const cc_matrix start = least_squares(camera);
    cc_matrix fit = start;
    for (int round = 0; round < FIT_ROUNDS; round++) {
        double equations[UNKNOWNS][UNKNOWNS];
        sum_normal_equations(camera, fit, equations);
        fit = least_eigenvector(equations, fit);
    }
    /* Where the whites and the colours disagree, the iteration can collapse onto a singular matrix. */
    return squared_angles(camera, fit) <= squared_angles(camera, start) ? fit : start;
}
