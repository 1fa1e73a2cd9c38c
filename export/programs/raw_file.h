/* Headerless dumps, described by the options of `cc-sdk estimate`. These functions print why they fail. */
#ifndef RAW_FILE_H
#define RAW_FILE_H

#include "cc_sdk.h"

#define RAW_FILE_OPTIONS \
    "--size WxH --bits N --pattern RGGB|GRBG|GBRG|BGGR|RGGB_2X2|...|RGB --black-level N[,N...] [--white-level N] " \
    "[--packed] [--stride BYTES] [--byte-order little|big] [--pixel-format BayerRG12p|SRGGB10_CSI2P|...]"

/* Fill in all of a frame but its data. */
bool parse_frame_options(int count, char **options, cc_frame *frame);

/* Whether the text is that, in any case. */
bool is(const char *text, const char *other);

/* Up to `most` numbers from 0 to a billion. Returns how many, or 0 if the text is anything else. */
int parse_numbers(const char *text, char separator, bool whole, float *numbers, int most);

/* The name of a mosaic's pattern. */
const char *pattern_name(cc_pattern pattern);

/* A whole file, for the caller to free; NULL on failure. */
void *read_file(const char *path, size_t *size_bytes);

#endif
