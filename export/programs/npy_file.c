#include "npy_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "raw_file.h"

/* The magic, version 1.0, and two bytes for the header's length. */
#define START "\x93NUMPY\x01"
#define START_BYTES 10
#define LONGEST_AXIS 1000000

/* The number of values; 0 if the shape cannot be used. */
static uint64_t parse_shape(const char *header, int shape[3])
{
    const char *text = strstr(header, "'shape': (");
    uint64_t count = text ? 1 : 0;
    shape[0] = shape[1] = shape[2] = 0;
    text = text ? strchr(text, '(') + 1 : ")";
    for (int axis = 0; *text != ')'; axis++) {
        char *end;
        long length = strtol(text, &end, 10);
        if (axis == 3 || length < 1 || length > LONGEST_AXIS)
            return 0;
        shape[axis] = (int)length;
        count *= (uint64_t)length;
        text = end + strspn(end, ", ");
    }
    return shape[0] ? count : 0;
}

static float value_at(const unsigned char *bytes, char kind, size_t size)
{
    uint64_t bits = 0;
    for (size_t place = 0; place < size; place++)
        bits |= (uint64_t)bytes[place] << 8 * place;
    if (kind != 'f')
        return kind == 'i' && bytes[size - 1] >= 128 ? -1 : (float)bits; /* Nothing here may be negative. */
    uint32_t low_bits = (uint32_t)bits;
    float single;
    double twice;
    memcpy(&single, &low_bits, sizeof single);
    memcpy(&twice, &bits, sizeof twice);
    return size == 4 ? single : (float)twice;
}

static float *parse(unsigned char *file, size_t file_bytes, int shape[3])
{
    if (file_bytes < START_BYTES || memcmp(file, START, sizeof START) != 0)
        return NULL;
    size_t offset = START_BYTES + file[8] + 256u * file[9], size = 0;
    if (offset > file_bytes || offset == START_BYTES)
        return NULL;
    file[offset - 1] = 0;
    const char *header = (const char *)file + START_BYTES;
    char kind = 0;
    bool is_known = sscanf(header, "{'descr': '%*1[<|]%c%1zu", &kind, &size) == 2 && size >= 1 && size <= 8 &&
                    (kind == 'i' || kind == 'u' || (kind == 'f' && size % 4 == 0));
    uint64_t count = is_known && strstr(header, "'fortran_order': False") ? parse_shape(header, shape) : 0;
    float *values = count && count * size == file_bytes - offset ? malloc((size_t)count * sizeof *values) : NULL;
    for (size_t index = 0; values && index < count; index++)
        values[index] = value_at(file + offset + index * size, kind, size);
    return values;
}

float *read_npy(const char *path, int shape[3])
{
    size_t file_bytes;
    unsigned char *file = read_file(path, &file_bytes);
    float *values = file ? parse(file, file_bytes, shape) : NULL;
    if (file && !values)
        fprintf(stderr, "Error: %s must be a .npy file of little-endian numbers in C order.\n", path);
    free(file);
    return values;
}
