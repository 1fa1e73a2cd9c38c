/* A row's codes as 16-bit words. Loops have fixed lengths, since only those are vectorised at -O2. */
#include "codes.h"

#define CHUNK 128
#define BYTE_LANES 16

uint16_t cc_code_at(const cc_view *view, int y, unsigned index)
{
    return code_at(view->format, row_at(view, y), index);
}

/* RAW10 and RAW12: a group is its pixels' high bytes, then one byte with the low bits of all. Vector units shift every
 * lane alike, so a product moves each pixel's bits to the top of that byte. */
CC_SPECIALIZED void unpack_chunk(unsigned group, const uint8_t *stored, uint16_t *restrict codes)
{
    static const uint16_t lifts[2][BYTE_LANES] = {{16, 1, 16, 1, 16, 1, 16, 1, 16, 1, 16, 1, 16, 1, 16, 1},
                                                  {64, 16, 4, 1, 64, 16, 4, 1, 64, 16, 4, 1, 64, 16, 4, 1}};
    uint8_t highs[CHUNK], lows[CHUNK];
    unsigned low_bits = 8 / group;
    for (size_t first = 0; first < CHUNK; first += 2 * group, stored += 2 * group + 2) {
        uint32_t spread[2] = {stored[group] * 0x01010101u, stored[2 * group + 1] * 0x01010101u};
        memcpy(highs + first, stored, group), memcpy(highs + first + group, stored + group + 1, group);
        memcpy(lows + first, spread, group), memcpy(lows + first + group, spread + 1, group);
    }
    for (size_t first = 0; first < CHUNK; first += BYTE_LANES)
        for (size_t lane = 0; lane < BYTE_LANES; lane++) {
            uint16_t lifted = (uint16_t)(lows[first + lane] * lifts[group / 4][lane] & 255);
            codes[first + lane] = (uint16_t)(highs[first + lane] << low_bits | lifted >> (8 - low_bits));
        }
}

CC_SPECIALIZED void read_chunk(cc_format format, const uint8_t *restrict stored, uint16_t *restrict codes)
{
    if (format == CC_RAW10 || format == CC_RAW12)
        unpack_chunk(format == CC_RAW10 ? 4 : 2, stored, codes);
    else if (cc_bits(format) % 8)
        for (size_t first = 0; first < CHUNK; first += 4, stored += cc_bits(format) / 2) {
            codes[first] = code_at(format, stored, 0), codes[first + 1] = code_at(format, stored, 1);
            codes[first + 2] = code_at(format, stored, 2), codes[first + 3] = code_at(format, stored, 3);
        }
    else
        for (size_t index = 0; index < CHUNK; index++)
            codes[index] = code_at(format, stored, index);
}

CC_SPECIALIZED void read_codes(cc_format format, const uint8_t *stored, unsigned count, uint16_t *codes)
{
    for (; count >= CHUNK; count -= CHUNK, codes += CHUNK, stored += CHUNK * cc_bits(format) / 8) {
        /* Big-endian codes may be read in place. */
        uint8_t aside[2 * CHUNK];
        read_chunk(format, format == CC_BAYER16_BE ? memcpy(aside, stored, sizeof aside) : stored, codes);
    }
    for (size_t index = 0; index < count; index++)
        codes[index] = code_at(format, stored, index);
}

const uint8_t *cc_read_words(const cc_view *view, int y, unsigned first, unsigned count, uint16_t *room)
{
    const uint8_t *stored = row_at(view, y) + first * (unsigned)cc_bits(view->format) / 8;
    if (view->format == CC_BAYER16 || view->format == CC_RGB16)
        return stored;
#define READ_IF(FORMAT) \
    if (view->format == FORMAT) { \
        read_codes(FORMAT, stored, count, room); \
        return (const uint8_t *)room; \
    }
    READ_IF(CC_RAW10) READ_IF(CC_RAW12) READ_IF(CC_RAW14) READ_IF(CC_BAYER10P) READ_IF(CC_BAYER12P)
    READ_IF(CC_BAYER14P) READ_IF(CC_BAYER10_PACKED) READ_IF(CC_BAYER12_PACKED)
    if (cc_bits(view->format) == 8)
        read_codes(CC_BAYER8, stored, count, room);
    else
        read_codes(CC_BAYER16_BE, stored, count, room);
    return (const uint8_t *)room;
}
