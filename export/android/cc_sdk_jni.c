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

static void describe(JNIEnv *env, const float light[3], float expected_error_deg, bool converged, jfloatArray array)
{
    jfloat results[RESULT_VALUES];
    for (int index = 0; index < RESULT_VALUES; index++)
        results[index] = NAN;
    memcpy(results + LIGHT, light, 3 * sizeof *light);
    cc_gains_from_one(light, results + GAINS);
    cc_camera_to_srgb(&CC_CAMERA, light, results + MATRIX);
    cc_temperature(&CC_CAMERA, light, results + KELVIN, results + DUV);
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

NATIVE(jint, checkControls, jclass type, jfloatArray given)
{
    (void)type;
    const cc_controls controls = controls_in(env, given);
    return cc_check_controls(&CC_CAMERA, &controls);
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

NATIVE(jint, update, jclass type, jobject state, jobject pixels, jintArray layout, jfloatArray levels,
       jfloatArray shading, jfloatArray controls, jboolean is_locked, jfloat speed, jdouble interval_s)
{
    (void)type;
    jint given[LAYOUT_VALUES];
    float light[3];
    stream *own = stream_in(env, state);
    own->tracker.locked = is_locked, own->tracker.speed = speed;
    if (is_locked && cc_tracker_illuminant(&own->tracker, light))
        return CC_OK;
    const cc_frame frame = frame_in(env, pixels, layout, levels, given);
    cc_options options = {.no_shading_tables = given[IS_CORRECTED], .controls = controls_in(env, controls)};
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

NATIVE(jint, output, jclass type, jobject state, jfloatArray given, jfloatArray results)
{
    (void)type;
    const stream *own = stream_in(env, state);
    const cc_controls controls = controls_in(env, given);
    float light[3] = {CC_DAYLIGHT_WHITE[0], CC_DAYLIGHT_WHITE[1], CC_DAYLIGHT_WHITE[2]};
    bool has_light = cc_tracker_illuminant(&own->tracker, light);
    cc_apply_controls(&CC_CAMERA, &controls, light);
    describe(env, light, own->tracker.expected_error_deg, cc_tracker_converged(&own->tracker), results);
    return has_light || own->status != CC_OK ? own->status : CC_NO_SIGNAL_BLACK;
}

NATIVE(jint, lightAt, jclass type, jfloat kelvin, jfloat duv, jfloatArray results)
{
    (void)type;
    float light[3];
    cc_status status = cc_light_at(&CC_CAMERA, kelvin, duv, light);
    if (status == CC_OK)
        describe(env, light, 0, true, results);
    return status;
}
