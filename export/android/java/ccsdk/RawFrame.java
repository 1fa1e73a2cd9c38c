package ccsdk;

import java.nio.ByteBuffer;

/** One raw image and what its capture result says about it. The pixels are not copied. */
public final class RawFrame {
    /** The values of android.graphics.ImageFormat. */
    public static final int RAW_SENSOR = 0x20, RAW10 = 0x25, RAW12 = 0x26;

    // As in cc_sdk.h.
    private static final int CC_BAYER16 = 1, CC_RAW10 = 3, CC_RAW12 = 4, CC_RGGB = 1, PATTERNS = 4, LARGEST_BLOCK = 4;

    final ByteBuffer pixels;
    final float[] levels;
    float[] shading;
    boolean isChecked = true;
    private final int format, width, height, rowStride, arrangement;
    private int blockSide = 1, shadingRows, shadingColumns;
    private boolean isCorrected;

    /**
     * @param pixels a direct buffer, such as plane 0's. The image lies from its position to its limit
     * @param format {@code Image.getFormat()}: RAW_SENSOR, RAW10 or RAW12
     * @param rowStride in bytes
     * @param arrangement SENSOR_INFO_COLOR_FILTER_ARRANGEMENT: 0 to 3 for RGGB, GRBG, GBRG, BGGR
     * @param blackLevels SENSOR_DYNAMIC_BLACK_LEVEL or SENSOR_BLACK_LEVEL_PATTERN: four, by position in the cell
     * @param whiteLevel SENSOR_DYNAMIC_WHITE_LEVEL or SENSOR_INFO_WHITE_LEVEL
     */
    public RawFrame(ByteBuffer pixels, int format, int width, int height, int rowStride, int arrangement,
            float[] blackLevels, float whiteLevel) {
        require(pixels != null && pixels.isDirect(), "The pixels are in a direct ByteBuffer", "pixels", pixels);
        require(format == RAW_SENSOR || format == RAW10 || format == RAW12,
                "The format is RAW_SENSOR, RAW10 or RAW12", "format", format);
        require(rowStride > 0, "The row stride is in bytes, and above 0", "rowStride", rowStride);
        require(arrangement >= 0 && arrangement < PATTERNS,
                "Only the four Bayer arrangements, 0 to 3, are read", "arrangement", arrangement);
        require(blackLevels != null && blackLevels.length == 4,
                "There are four black levels", "blackLevels", java.util.Arrays.toString(blackLevels));
        // The C library would take these for one level.
        require(blackLevels[0] == 0 || blackLevels[1] != 0 || blackLevels[2] != 0 || blackLevels[3] != 0,
                "No sensor has a black level in its first channel alone", "blackLevels",
                java.util.Arrays.toString(blackLevels));
        this.pixels = pixels.slice();
        this.format = format == RAW10 ? CC_RAW10 : format == RAW12 ? CC_RAW12 : CC_BAYER16;
        this.width = width;
        this.height = height;
        this.rowStride = rowStride;
        this.arrangement = arrangement;
        levels = new float[] {blackLevels[0], blackLevels[1], blackLevels[2], blackLevels[3], whiteLevel};
    }

    /** A LensShadingMap, by its {@code copyGainFactors}, {@code getRowCount} and {@code getColumnCount}. */
    public RawFrame withShading(float[] gainFactors, int rows, int columns) {
        require(gainFactors != null && rows > 0 && columns > 0 && gainFactors.length == 4.0 * rows * columns,
                "A shading map has 4 x " + rows + " x " + columns + " gains", "gainFactors.length",
                gainFactors == null ? null : gainFactors.length);
        shading = gainFactors.clone();
        shadingRows = rows;
        shadingColumns = columns;
        return this;
    }

    /** Without a map, a bundle that was made from a tuning file applies that file's tables, unless this is called. */
    public RawFrame withoutShadingTables() {
        isCorrected = true;
        return this;
    }

    /** For a stream in which each colour covers side x side pixels: 2 is unbinned quad Bayer. */
    public RawFrame withBlocks(int side) {
        require(side >= 1 && side <= LARGEST_BLOCK, "A block's side is 1 to 4", "side", side);
        blockSide = side;
        return this;
    }

    /** Without this, a stream's first lit frame is refused if its pixels contradict what is stated. */
    public RawFrame withoutPixelChecks() {
        isChecked = false;
        return this;
    }

    /** In the order that cc_sdk_jni.c reads. */
    int[] layout() {
        int pattern = CC_RGGB + PATTERNS * (blockSide - 1) + arrangement;
        return new int[] {format, pattern, width, height, rowStride, shadingRows, shadingColumns, isCorrected ? 1 : 0};
    }

    static void require(boolean condition, String rule, String name, Object value) {
        if (!condition) {
            throw new IllegalArgumentException(rule + ". Received: " + name + "=" + value + ".");
        }
    }
}
