/* Headerless dumps, described by the options of `cc-sdk estimate`. These functions print why they fail. */
#ifndef RAW_FILE_H
#define RAW_FILE_H

#include "cc_sdk.h"

#define RAW_FILE_OPTIONS \
    "--size WxH --bits N --pattern RGGB|GRBG|GBRG|BGGR|RGB --black-level N[,N...] [--white-level N] [--packed] " \
    "[--stride BYTES]"

/* Fill in all of a frame but its data. */
bool parse_frame_options(int count, char **options, cc_frame *frame);

/* A whole file, for the caller to free; NULL on failure. */
void *read_file(const char *path, size_t *size_bytes);

#endif
