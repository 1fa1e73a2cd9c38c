/* The C side of java/ccsdk/Native.java. The Java classes have checked the lengths of the arrays. */
#include <jni.h>
#include <math.h>
#include <string.h>

#include "cc_camera.h"

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_ccsdk_Native_##name(JNIEnv *env, __VA_ARGS__)

/* The places in the arrays of RawFrame, Controls and Balance. */
enum { FORMAT, PATTERN, WIDTH, HEIGHT, ROW_STRIDE, SHADING_ROWS, SHADING_COLUMNS, IS_CORRECTED, LAYOUT_VALUES };
enum { MODE, WARMTH, KELVIN_RANGE, DUV_RANGE = 4, NO_TINT = 6, CONTROL_VALUES };
enum { LIGHT, GAINS = 3, MATRIX = 6, KELVIN = 15, DUV, EXPECTED_ERROR, CONVERGED, RESULT_VALUES };

/* It lives in a direct buffer, which Java fills with zeros and frees. */
typedef struct {
    cc_tracker tracker;
    cc_status status;
    cc_workspace work;
} stream;

static stream *stream_in(JNIEnv *env, jobject state)
{
    uintptr_t address = (uintptr_t)(*env)->GetDirectBufferAddress(env, state);
    return (stream *)(address + -address % sizeof(double));
}

/* A null array is the bundle's default camera. */
static cc_camera camera_in(JNIEnv *env, jbyteArray array)
{
    cc_camera camera = CC_CAMERA;
    if (array)
        (*env)->GetByteArrayRegion(env, array, 0, (jsize)sizeof camera, (jbyte *)&camera);
    return camera;
}

static cc_status give_camera(JNIEnv *env, cc_status status, const cc_camera *camera, jbyteArray array)
{
    if (status == CC_OK)
        (*env)->SetByteArrayRegion(env, array, 0, (jsize)sizeof *camera, (const jbyte *)camera);
    return status;
}

static cc_controls controls_in(JNIEnv *env, jfloatArray array)
{
    jfloat given[CONTROL_VALUES];
    (*env)->GetFloatArrayRegion(env, array, 0, CONTROL_VALUES, given);
    return (cc_controls){
        .mode = given[MODE] > 0 ? &CC_MODES[(int)given[MODE] - 1] : NULL,
        .warmth = given[WARMTH],
        .kelvin_range = {given[KELVIN_RANGE], given[KELVIN_RANGE + 1]},
        .duv_range = {given[DUV_RANGE], given[DUV_RANGE + 1]},
        .no_tint = given[NO_TINT] > 0,
    };
}

static cc_frame frame_in(JNIEnv *env, jobject pixels, jintArray layout, jfloatArray levels, jint given[LAYOUT_VALUES])
{
    (*env)->GetIntArrayRegion(env, layout, 0, LAYOUT_VALUES, given);
    jlong size_bytes = (*env)->GetDirectBufferCapacity(env, pixels);
    cc_frame frame = {
        .data = (*env)->GetDirectBufferAddress(env, pixels),
        .size_bytes = size_bytes > 0 ? (size_t)size_bytes : 0,
        .stride_bytes = (size_t)given[ROW_STRIDE],
        .width = given[WIDTH],
        .height = given[HEIGHT],
        .format = (cc_format)given[FORMAT],
        .pattern = (cc_pattern)given[PATTERN],
    };
    (*env)->GetFloatArrayRegion(env, levels, 0, 4, frame.black_level);
    (*env)->GetFloatArrayRegion(env, levels, 4, 1, &frame.white_level);
    return frame;
}

static void describe(JNIEnv *env, const cc_camera *camera, const float light[3], float expected_error_deg,
                     bool converged, jfloatArray array)
{
    jfloat results[RESULT_VALUES];
    for (int index = 0; index < RESULT_VALUES; index++)
        results[index] = NAN;
    memcpy(results + LIGHT, light, 3 * sizeof *light);
    cc_gains_from_one(light, results + GAINS);
    cc_camera_to_srgb(camera, light, results + MATRIX);
    cc_temperature(camera, light, results + KELVIN, results + DUV);
    results[EXPECTED_ERROR] = expected_error_deg > 0 ? expected_error_deg : NAN;
    results[CONVERGED] = converged;
    (*env)->SetFloatArrayRegion(env, array, 0, RESULT_VALUES, results);
}

NATIVE(jstring, statusText, jclass type, jint status)
{
    (void)type;
    return (*env)->NewStringUTF(env, cc_status_text((cc_status)status));
}

NATIVE(jint, stateBytes, jclass type)
{
    (void)env, (void)type;
    return (jint)(sizeof(stream) + sizeof(double));
}

NATIVE(jint, cameraBytes, jclass type)
{
    (void)env, (void)type;
    return (jint)sizeof(cc_camera);
}

NATIVE(jboolean, bundleCamera, jclass type, jbyteArray made)
{
    (void)type;
    return give_camera(env, CC_CAMERA.matrix_count ? CC_OK : CC_ERROR_NO_CAMERA, &CC_CAMERA, made) == CC_OK;
}

NATIVE(jint, cameraFromMatrices, jclass type, jbyteArray made, jfloatArray first, jfloat first_kelvin,
       jfloatArray second, jfloat second_kelvin)
{
    (void)type;
    jfloat matrices[2][9];
    cc_camera camera;
    (*env)->GetFloatArrayRegion(env, first, 0, 9, matrices[0]);
    if (second)
        (*env)->GetFloatArrayRegion(env, second, 0, 9, matrices[1]);
    cc_status status =
        cc_camera_from_matrices(&camera, matrices[0], first_kelvin, second ? matrices[1] : NULL, second_kelvin);
    return give_camera(env, status, &camera, made);
}

NATIVE(jint, cameraForUnit, jclass type, jbyteArray made, jbyteArray golden, jfloat red, jfloat blue)
{
    (void)type;
    cc_camera camera = camera_in(env, golden);
    return give_camera(env, cc_camera_for_unit(&camera, &camera, red, blue), &camera, made);
}

NATIVE(jint, checkControlValues, jclass type, jfloatArray given)
{
    (void)type;
    const cc_controls controls = controls_in(env, given);
    cc_status status = cc_check_controls(NULL, &controls);
    return status == CC_ERROR_NO_CAMERA ? CC_OK : status;
}

NATIVE(jint, checkControls, jclass type, jbyteArray profile, jfloatArray given)
{
    (void)type;
    const cc_camera camera = camera_in(env, profile);
    const cc_controls controls = controls_in(env, given);
    return cc_check_controls(&camera, &controls);
}

NATIVE(jint, setCamera, jclass type, jobject state, jbyteArray profile)
{
    (void)type;
    const cc_camera camera = camera_in(env, profile);
    if (CC_MODEL_NEEDS_CAMERA && !camera.matrix_count)
        return CC_ERROR_NO_CAMERA;
    return cc_tracker_set_camera(&stream_in(env, state)->tracker, &camera);
}

NATIVE(jint, checkFrame, jclass type, jobject pixels, jintArray layout, jfloatArray levels)
{
    (void)type;
    jint given[LAYOUT_VALUES];
    const cc_frame frame = frame_in(env, pixels, layout, levels, given);
    cc_status status = cc_check_frame(&frame, NULL, NULL);
    /* A RawFrame's black level is always one that somebody stated. */
    return status == CC_ERROR_BLACK_LEFT_IN ? CC_OK : status;
}

NATIVE(jint, update, jclass type, jobject state, jbyteArray profile, jobject pixels, jintArray layout,
       jfloatArray levels, jfloatArray shading, jfloatArray controls, jboolean is_locked, jfloat speed,
       jdouble interval_s)
{
    (void)type;
    jint given[LAYOUT_VALUES];
    float light[3];
    stream *own = stream_in(env, state);
    own->tracker.locked = is_locked, own->tracker.speed = speed;
    if (is_locked && cc_tracker_illuminant(&own->tracker, light))
        return CC_OK;
    const cc_frame frame = frame_in(env, pixels, layout, levels, given);
    const cc_camera camera = camera_in(env, profile);
    cc_options options = {
        .no_shading_tables = given[IS_CORRECTED], .controls = controls_in(env, controls), .camera = &camera,
    };
    jfloat *gains = shading ? (*env)->GetFloatArrayElements(env, shading, NULL) : NULL;
    if (shading && !gains)
        return CC_ERROR_ARGUMENT; /* An OutOfMemoryError is on its way. */
    options.corrections.shading = (cc_shading){gains, given[SHADING_ROWS], given[SHADING_COLUMNS], 4};
    cc_status status = cc_track(&own->tracker, &frame, &options, &own->work, interval_s, light);
    if (gains)
        (*env)->ReleaseFloatArrayElements(env, shading, gains, JNI_ABORT);
    if (status >= CC_OK)
        own->status = status;
    return status;
}

NATIVE(jint, skip, jclass type, jobject state, jboolean is_locked, jfloat speed, jdouble interval_s)
{
    (void)type;
    cc_tracker *tracker = &stream_in(env, state)->tracker;
    tracker->locked = is_locked, tracker->speed = speed;
    return cc_tracker_skip(tracker, interval_s);
}

NATIVE(jint, output, jclass type, jobject state, jbyteArray profile, jfloatArray given, jfloatArray results)
{
    (void)type;
    const stream *own = stream_in(env, state);
    const cc_controls controls = controls_in(env, given);
    const cc_camera camera = camera_in(env, profile);
    float light[3];
    if (CC_MODEL_NEEDS_CAMERA && !camera.matrix_count)
        return CC_ERROR_NO_CAMERA;
    memcpy(light, camera.matrix_count ? camera.daylight_white : CC_DAYLIGHT_WHITE, sizeof light);
    bool has_light = cc_tracker_illuminant(&own->tracker, light);
    cc_apply_controls(&camera, &controls, light);
    describe(env, &camera, light, own->tracker.expected_error_deg, cc_tracker_converged(&own->tracker), results);
    return has_light || own->status != CC_OK ? own->status : CC_NO_SIGNAL_BLACK;
}

NATIVE(jint, lightAt, jclass type, jbyteArray profile, jfloat kelvin, jfloat duv, jfloatArray results)
{
    (void)type;
    float light[3];
    const cc_camera camera = camera_in(env, profile);
    cc_status status = cc_light_at(&camera, kelvin, duv, light);
    if (status == CC_OK)
        describe(env, &camera, light, 0, true, results);
    return status;
}

/* `results` holds those for the first camera, and gets those for the second. */
NATIVE(jint, lightForCamera, jclass type, jbyteArray first, jbyteArray second, jfloatArray results)
{
    (void)type;
    const cc_camera from = camera_in(env, first), to = camera_in(env, second);
    jfloat given[RESULT_VALUES];
    (*env)->GetFloatArrayRegion(env, results, 0, RESULT_VALUES, given);
    cc_status status = cc_light_for_camera(&from, &to, given + LIGHT, given + LIGHT);
    if (status == CC_OK)
        describe(env, &to, given + LIGHT, given[EXPECTED_ERROR], given[CONVERGED] != 0, results);
    return status;
}
