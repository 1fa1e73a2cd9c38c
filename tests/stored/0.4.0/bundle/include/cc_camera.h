/* Written by `cc-sdk export --bundle`. It belongs to the model files beside it. */
#ifndef CC_CAMERA_H_1C9826C07B69
#define CC_CAMERA_H_1C9826C07B69
#ifdef CC_CAMERA_H
#error "This file has included another bundle's cc_camera.h. For a further camera, use `cc-sdk export -o NAME.h`."
#endif
#define CC_CAMERA_H

#include "cc_sdk.h"

#define CC_SDK_VERSION "0.4.0"
#define CC_SDK_VERSION_MAJOR 0
#define CC_SDK_VERSION_MINOR 4
#define CC_SDK_VERSION_PATCH 0
#define CC_BUNDLE_FORMAT_VERSION 2
#define CC_CAMERA_NAME "tuning"
#define CC_MODEL_NAME "run"
#define CC_MODEL_PRECISION "float32"
#define CC_MODEL_TRAINING_DATA "18 images given by the user"
#define CC_MODEL_LICENCE "not stated"
#define CC_MODEL_HEIGHT 16
#define CC_MODEL_WIDTH 16
#define CC_MODEL_PREDICTS_ERROR 1
#define CC_MODEL_NEEDS_CAMERA 1

/* The default camera's illuminant until a frame has had signal. */
static const float CC_DAYLIGHT_WHITE[3] = {0.3093622f, 0.80724245f, 0.50264764f};

#define CC_SHADING_VALUES 1
static const cc_shading_tables CC_SHADING_TABLES = {0, 0, 0, NULL, NULL, NULL, 0, NULL};

static const cc_camera CC_CAMERA = {
    NULL, 0, 5,
    /* kelvin */ {2800.0f, 3600.0f, 4600.0f, 5800.0f, 7500.0f},
    /* xyz_to_camera */ {
        {0.7542228f, -0.24966808f, -0.03365727f, -0.3997432f, 1.1401923f, 0.2972099f, -0.05601136f, 0.12400499f, 0.55105567f},
        {0.7327723f, -0.21230716f, -0.06009947f, -0.44930318f, 1.2121501f, 0.26788363f, -0.08063685f, 0.15514417f, 0.5412639f},
        {0.70918375f, -0.18191499f, -0.07126804f, -0.4908507f, 1.2632598f, 0.25447133f, -0.10342806f, 0.18089959f, 0.53698456f},
        {0.6896982f, -0.15897194f, -0.07784688f, -0.5280875f, 1.3061345f, 0.24600571f, -0.12442381f, 0.203307f, 0.5347539f},
        {0.6711396f, -0.13832502f, -0.08251206f, -0.5662892f, 1.348273f, 0.23956047f, -0.14642105f, 0.22620025f, 0.5332592f},
    },
    /* camera_to_reference */ {0.9415366f, 0.05961111f, -0.02512669f, 0.00039237f, 0.94366354f, 0.09023377f, 0.02056522f, 0.0004924f, 1.0529187f},
    /* daylight_white */ {0.3093622f, 0.80724245f, 0.50264764f},
    /* unit_ratios */ {1, 1, 1},
    &CC_SHADING_TABLES,
};

/* For cc_controls, in the order of libcamera's AwbMode. Only a tuning file can give `custom` a range. */
static const cc_range CC_MODES[] = {
    {2500.0f, 8000.0f},
    {2500.0f, 3000.0f},
    {3000.0f, 3500.0f},
    {4000.0f, 4700.0f},
    {3000.0f, 5000.0f},
    {5500.0f, 6500.0f},
    {7000.0f, 8600.0f},
    {0.0f, 0.0f},
};
#define CC_MODE_AUTO (&CC_MODES[0])
#define CC_MODE_INCANDESCENT (&CC_MODES[1])
#define CC_MODE_TUNGSTEN (&CC_MODES[2])
#define CC_MODE_FLUORESCENT (&CC_MODES[3])
#define CC_MODE_INDOOR (&CC_MODES[4])
#define CC_MODE_DAYLIGHT (&CC_MODES[5])
#define CC_MODE_CLOUDY (&CC_MODES[6])
#define CC_MODE_CUSTOM (&CC_MODES[7])

#define CC_MODEL_IN_C 1
/* Bundles with the same id have the same library and model, and can share a program. */
#define CC_BUNDLE_ID reference_d517d15c6afa_6040
#define CC_SCRATCH_VALUES 6040
#define CC_TRUNK_OUTPUTS 0
#include "cc_model.h"

#endif
