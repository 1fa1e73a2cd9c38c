#include "cc_sdk.h"

const char *cc_status_text(cc_status status)
{
    switch (status) {
    case CC_ERROR_ABOVE_WHITE:
        return "pixels are several times above white_level; a Pi 5 shifts samples to the top of 16 bits";
    case CC_ERROR_LEVELS:
        return "white_level must be above black_level, which is 0 or more, and within the format's range";
    case CC_ERROR_BUFFER:
        return "a buffer's size does not fit the width, height, format and stride; state the stride of padded rows";
    case CC_ERROR_LAYOUT:
        return "a frame needs a format, a mosaic's pattern, sides up to 65535, and packed rows of whole groups";
    case CC_ERROR_ARGUMENT:
        return "a pointer is null, a size or interval is out of range, or an illuminant is not three positive numbers";
    case CC_OK:
        return "ok";
    case CC_NO_SIGNAL_BLACK:
        return "the frame is black or fully masked";
    case CC_NO_SIGNAL_CLIPPED:
        return "the frame is clipped all over";
    case CC_NO_SIGNAL_NOISE:
        return "the frame is only noise at the black level";
    case CC_NO_SIGNAL_CHANNEL:
        return "a colour channel has no signal";
    }
    return "unknown status";
}
