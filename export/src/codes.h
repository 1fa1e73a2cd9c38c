/* Where each format keeps a pixel's code. */
#ifndef CC_CODES_H
#define CC_CODES_H

#include "internal.h"

CC_SPECIALIZED uint16_t code_at(cc_format format, const uint8_t *row, size_t index)
{
    switch (format) {
    case CC_RAW10:
        row += index / 4 * 5;
        return (uint16_t)(row[index % 4] << 2 | (row[4] >> (index % 4 * 2) & 3));
    case CC_RAW12:
        row += index / 2 * 3;
        return (uint16_t)(row[index % 2] << 4 | (row[2] >> (index % 2 * 4) & 15));
    case CC_RAW14: {
        row += index / 4 * 7;
        uint32_t low_bits = row[4] | (uint32_t)row[5] << 8 | (uint32_t)row[6] << 16;
        return (uint16_t)((uint32_t)row[index % 4] << 6 | (low_bits >> (index % 4 * 6) & 63));
    }
    case CC_BAYER10P:
    case CC_BAYER12P:
    case CC_BAYER14P: {
        /* One stream of bits, lowest first. Only 14 bits can reach into a third byte. */
        size_t bits = (size_t)cc_bits(format), skipped = index * bits % 8;
        row += index * bits / 8;
        uint32_t stream = row[0] | (uint32_t)row[1] << 8 | (bits == 14 && skipped > 2 ? (uint32_t)row[2] << 16 : 0);
        return (uint16_t)(stream >> skipped & ((1u << bits) - 1));
    }
    case CC_BAYER10_PACKED:
    case CC_BAYER12_PACKED: {
        /* Two high bytes, and between them a nibble of low bits for each. */
        int low_bits = format == CC_BAYER10_PACKED ? 2 : 4;
        row += index / 2 * 3;
        return (uint16_t)(row[index % 2 * 2] << low_bits | (row[1] >> (index % 2 * 4) & ((1 << low_bits) - 1)));
    }
    case CC_BAYER8:
    case CC_RGB8:
        return row[index];
    case CC_BAYER16_BE:
    case CC_RGB16_BE:
        return (uint16_t)(row[2 * index] << 8 | row[2 * index + 1]);
    default:
        return cc_word_at(row, index);
    }
}

static inline const uint8_t *row_at(const cc_view *view, int y) { return view->data + (size_t)y * view->stride_bytes; }

#endif
