#include "raw_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_FILE_BYTES (1L << 30)

bool is(const char *text, const char *other)
{
    while (*text && tolower((unsigned char)*text) == tolower((unsigned char)*other))
        text++, other++;
    return !*text && !*other;
}

int parse_numbers(const char *text, char separator, bool whole, float *numbers, int most)
{
    for (int count = 0; count < most; count++) {
        char *end;
        numbers[count] = whole ? (float)strtol(text, &end, 10) : strtof(text, &end);
        if (end == text || !(numbers[count] >= 0 && numbers[count] <= 1e9f))
            return 0;
        if (tolower((unsigned char)*end) != separator)
            return *end ? 0 : count + 1;
        text = end + 1;
    }
    return 0;
}

const char *pattern_name(cc_pattern pattern)
{
    static const char *const names[] = {
        "RGB",      "RGGB",     "GRBG",     "GBRG",     "BGGR",     "RGGB_2X2", "GRBG_2X2", "GBRG_2X2", "BGGR_2X2",
        "RGGB_3X3", "GRBG_3X3", "GBRG_3X3", "BGGR_3X3", "RGGB_4X4", "GRBG_4X4", "GBRG_4X4", "BGGR_4X4",
    };
    return names[pattern];
}

/* A cc_pattern, 0 for RGB, or -1. */
static int parse_pattern(const char *text)
{
    int pattern = CC_BGGR_4X4;
    while (pattern >= 0 && !is(text, pattern_name((cc_pattern)pattern)))
        pattern--;
    return pattern;
}

/* A driver's name for a mosaic is a start, which gives the pattern, and an end, which gives the rest. */
static bool parse_pixel_format(const char *text, int *pattern, float *bits, cc_format *format)
{
    static const char *const starts[2][4] = {{"BayerRG", "BayerGR", "BayerGB", "BayerBG"},
                                             {"SRGGB", "SGRBG", "SGBRG", "SBGGR"}};
    enum { GENICAM = 1, LIBCAMERA = 2, BOTH = 3 };
    static const struct {
        int bits, standards;
        const char *packing;
        cc_format format;
    } ends[] = {
        {8, BOTH, "", CC_BAYER8},           {10, BOTH, "", CC_BAYER16},          {12, BOTH, "", CC_BAYER16},
        {14, BOTH, "", CC_BAYER16},         {16, BOTH, "", CC_BAYER16},          {10, LIBCAMERA, "_CSI2P", CC_RAW10},
        {12, LIBCAMERA, "_CSI2P", CC_RAW12}, {14, LIBCAMERA, "_CSI2P", CC_RAW14}, {10, GENICAM, "p", CC_BAYER10P},
        {12, GENICAM, "p", CC_BAYER12P},    {14, GENICAM, "p", CC_BAYER14P},
        {10, GENICAM, "Packed", CC_BAYER10_PACKED}, {12, GENICAM, "Packed", CC_BAYER12_PACKED},
    };
    for (size_t end = 0; end < sizeof ends / sizeof *ends; end++)
        for (int start = 0; start < 8; start++) {
            char name[32];
            snprintf(name, sizeof name, "%s%d%s", starts[start / 4][start % 4], ends[end].bits, ends[end].packing);
            if (ends[end].standards & (1 << start / 4) && is(text, name)) {
                *pattern = CC_RGGB + start % 4, *bits = (float)ends[end].bits, *format = ends[end].format;
                return true;
            }
        }
    return false;
}

static bool refuse(const char *rule, const char *received)
{
    fprintf(stderr, "Error: %s%s. The options are " RAW_FILE_OPTIONS "\n", rule, received);
    return false;
}

bool parse_frame_options(int count, char **options, cc_frame *frame)
{
    float size[2] = {0, 0}, bits = 0, stride = 0, white = -1;
    int pattern = -1, blacks = 0;
    bool packed = false, is_big = false;
    const char *pixel_format = NULL;
    *frame = (cc_frame){0};
    for (int index = 0; index < count; index++) {
        const char *name = options[index];
        if (is(name, "--packed")) {
            packed = true;
            continue;
        }
        const char *value = ++index < count ? options[index] : "";
        if (!((is(name, "--size") && parse_numbers(value, 'x', true, size, 2) == 2) ||
              (is(name, "--bits") && parse_numbers(value, ',', true, &bits, 1) && bits >= 1 && bits <= 16) ||
              (is(name, "--pixel-format") && *(pixel_format = value)) ||
              (is(name, "--stride") && parse_numbers(value, ',', true, &stride, 1)) ||
              (is(name, "--byte-order") && ((is_big = is(value, "big")) || is(value, "little"))) ||
              (is(name, "--pattern") && (pattern = parse_pattern(value)) >= 0) ||
              (is(name, "--black-level") && (blacks = parse_numbers(value, ',', false, frame->black_level, 4))) ||
              (is(name, "--white-level") && parse_numbers(value, ',', false, &white, 1))))
            return refuse("Cannot use this option or its value: ", name);
    }
    if (pixel_format && (bits != 0 || pattern >= 0 || packed || is_big))
        return refuse("A pixel format states the bits, the pattern, the packing and the byte order by itself", "");
    if (pixel_format && !parse_pixel_format(pixel_format, &pattern, &bits, &frame->format))
        return refuse("A pixel format is a mosaic's name from GenICam or libcamera. Received: ", pixel_format);
    if (size[0] == 0 || bits == 0 || pattern < 0 || blacks == 0)
        return refuse("State the size, bits, pattern and black level", "");
    if (blacks != 1 && blacks != (pattern ? 4 : 3))
        return refuse("The black level is one number, four by position for a mosaic, or three for RGB", "");
    const float *black = frame->black_level;
    if (blacks > 1 && black[0] > 0 && black[1] == 0 && black[2] == 0 && black[3] == 0)
        return refuse("No sensor has a black level in its first channel alone: give one number for all", "");
    if (packed && (!pattern || is_big || (bits != 10 && bits != 12 && bits != 14)))
        return refuse("Only mosaics of 10, 12 and 14 bits are packed, and they have one byte order", "");

    if (packed)
        frame->format = bits == 10 ? CC_RAW10 : bits == 12 ? CC_RAW12 : CC_RAW14;
    else if (pattern && !pixel_format)
        frame->format = bits <= 8 ? CC_BAYER8 : is_big ? CC_BAYER16_BE : CC_BAYER16;
    else if (!pattern)
        frame->format = bits <= 8 ? CC_RGB8 : is_big ? CC_RGB16_BE : CC_RGB16;
    frame->pattern = (cc_pattern)pattern;
    frame->width = (int)size[0];
    frame->height = (int)size[1];
    frame->stride_bytes = (size_t)stride;
    frame->white_level = white < 0 ? (float)((1L << (int)bits) - 1) : white;
    return true;
}

void *read_file(const char *path, size_t *size_bytes)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = size > 0 && size <= LARGEST_FILE_BYTES ? malloc((size_t)size) : NULL;
    if (data && (fseek(file, 0, SEEK_SET) != 0 || fread(data, (size_t)size, 1, file) != 1)) {
        free(data);
        data = NULL;
    }
    if (file)
        fclose(file);
    if (!data)
        fprintf(stderr, "Error: Cannot read %s as a file of 1 byte to 1 GB.\n", path);
    *size_bytes = data ? (size_t)size : 0;
    return data;
}
