package android.hardware.camera2;

import android.hardware.camera2.params.*;
import android.util.Size;

public final class CameraCharacteristics extends CameraMetadata {
    public static final class Key<T> {
        final String name;
        final int apiLevel;

        Key(String name, int apiLevel) { this.name = name; this.apiLevel = apiLevel; }
        public String getName() { return name; }
    }

    public static final Key<ColorSpaceTransform> SENSOR_COLOR_TRANSFORM1 = new Key<>("colorTransform1", 21);
    public static final Key<ColorSpaceTransform> SENSOR_CALIBRATION_TRANSFORM1 = new Key<>("calibrationTransform1", 21);
    public static final Key<ColorSpaceTransform> SENSOR_COLOR_TRANSFORM2 = new Key<>("colorTransform2", 21);
    public static final Key<ColorSpaceTransform> SENSOR_CALIBRATION_TRANSFORM2 = new Key<>("calibrationTransform2", 21);
    public static final Key<Integer> SENSOR_REFERENCE_ILLUMINANT1 = new Key<>("referenceIlluminant1", 21);
    public static final Key<Byte> SENSOR_REFERENCE_ILLUMINANT2 = new Key<>("referenceIlluminant2", 21);
    public static final Key<BlackLevelPattern> SENSOR_BLACK_LEVEL_PATTERN = new Key<>("blackLevelPattern", 21);
    public static final Key<Integer> SENSOR_INFO_WHITE_LEVEL = new Key<>("whiteLevel", 21);
    public static final Key<Integer> SENSOR_INFO_COLOR_FILTER_ARRANGEMENT = new Key<>("colorFilterArrangement", 21);
    public static final Key<Size> SENSOR_INFO_BINNING_FACTOR = new Key<>("binningFactor", 31);
    public static final Key<int[]> REQUEST_AVAILABLE_CAPABILITIES = new Key<>("availableCapabilities", 21);

    public <T> T get(Key<T> key) { return value(key.name, key.apiLevel); }
}
