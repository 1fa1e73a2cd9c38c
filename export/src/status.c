#include "cc_sdk.h"

const char *cc_status_text(cc_status status)
{
    switch (status) {
    case CC_ERROR_MATRIX_ORDER:
        return "a colour matrix seems transposed, inverted or in BGR order: it must lead from XYZ to raw RGB, with one "
               "row each for red, green and blue";
    case CC_ERROR_MATRIX:
        return "a colour matrix is no sensor's: it is singular, a placeholder such as the identity, made for "
               "white-balanced RGB, or it puts daylight where no sensor does";
    case CC_ERROR_CALIBRATION:
        return "calibration lights are different temperatures from 1800 to 15000 K, not EXIF codes; a module's ratios "
               "to its golden module are from 2/3 to 1.5";
    case CC_ERROR_NO_CAMERA:
        return "this needs a calibrated camera: make one with cc_camera_from_matrices and pass it in cc_options or to "
               "cc_set_tensor_camera, or export with --camera";
    case CC_ERROR_CONTROLS:
        return "kelvin is 1500 to 25000, Duv -0.05 to 0.05 and warmth 0 to 1; a range has its lowest first; a mode is "
               "one that the camera has, and meets kelvin_range; a manual light shows in all three channels";
    case CC_ERROR_BLACK_TOO_HIGH:
        return "black_level seems too high: much of the frame lies below it";
    case CC_ERROR_BLACK_LEFT_IN:
        return "black_level is 0, but all three channels bottom out at one value far above that";
    case CC_ERROR_BYTE_ORDER:
        return "the bytes of each 16-bit word seem to be swapped: state the other byte order";
    case CC_ERROR_ROW_LENGTH:
        return "the greens lie in columns, as when each row starts a pixel early or late: check the width and stride";
    case CC_ERROR_BLOCKS:
        return "the colours come in blocks of another size than the pattern's: quad Bayer for Bayer, or the reverse";
    case CC_ERROR_PATTERN:
        return "the greens are not where the pattern has them, as after a flip or a crop by one pixel";
    case CC_ERROR_CURVE:
        return "a curve has 2 to 65537 finite values from 0 up that never fall, and its knees have rising codes; it "
               "leads from codes to linear values, so it grows steeper";
    case CC_ERROR_SHADING:
        return "a shading map has 3 or 4 channels of gains above 0 and up to 64, which brighten the corners; a crop "
               "lies inside its sensor";
    case CC_ERROR_ABOVE_WHITE:
        return "pixels are several times above white_level; a Pi 5 shifts samples to the top of 16 bits, or the "
               "byte order is wrong";
    case CC_ERROR_LEVELS:
        return "white_level must be above black_level, which is 0 or more, and within the format's range";
    case CC_ERROR_BUFFER:
        return "a buffer's size does not fit the width, height, format and stride; state the stride of padded rows";
    case CC_ERROR_LAYOUT:
        return "a frame needs a format, a mosaic's pattern, sides up to 65535, and packed rows of whole groups";
    case CC_ERROR_ARGUMENT:
        return "a pointer is null, a size or interval is out of range, or an illuminant, gains or a matrix are "
               "impossible";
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
    case CC_NO_SIGNAL_MODEL:
        return "the model gave no colour for this frame";
    }
    return "unknown status";
}
