package android.hardware.camera2;

import android.hardware.camera2.params.*;

public class CaptureResult extends CameraMetadata {
    public static final class Key<T> {
        final String name;
        final int apiLevel;

        Key(String name, int apiLevel) { this.name = name; this.apiLevel = apiLevel; }
        public String getName() { return name; }
    }

    public static final Key<float[]> SENSOR_DYNAMIC_BLACK_LEVEL = new Key<>("dynamicBlackLevel", 24);
    public static final Key<Integer> SENSOR_DYNAMIC_WHITE_LEVEL = new Key<>("dynamicWhiteLevel", 24);
    public static final Key<Integer> SENSOR_PIXEL_MODE = new Key<>("pixelMode", 31);
    public static final Key<Boolean> SENSOR_RAW_BINNING_FACTOR_USED = new Key<>("rawBinningFactorUsed", 31);
    public static final Key<LensShadingMap> STATISTICS_LENS_SHADING_CORRECTION_MAP = new Key<>("lensShadingMap", 21);

    public <T> T get(Key<T> key) { return value(key.name, key.apiLevel); }
}
