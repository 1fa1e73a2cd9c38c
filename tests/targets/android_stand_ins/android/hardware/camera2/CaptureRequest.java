package android.hardware.camera2;

import android.hardware.camera2.params.*;

public final class CaptureRequest {
    public static final class Key<T> {
        final String name;
        final int apiLevel;

        Key(String name, int apiLevel) { this.name = name; this.apiLevel = apiLevel; }
        public String getName() { return name; }
    }

    public static final Key<Integer> CONTROL_AWB_MODE = new Key<>("awbMode", 21);
    public static final Key<Integer> COLOR_CORRECTION_MODE = new Key<>("mode", 21);
    public static final Key<RggbChannelVector> COLOR_CORRECTION_GAINS = new Key<>("gains", 21);
    public static final Key<ColorSpaceTransform> COLOR_CORRECTION_TRANSFORM = new Key<>("transform", 21);
    public static final Key<Integer> STATISTICS_LENS_SHADING_MAP_MODE = new Key<>("lensShadingMapMode", 21);

    public static final class Builder {
        public final java.util.Map<String, Object> values = new java.util.TreeMap<>();

        public <T> void set(Key<T> key, T value) { values.put(key.name, value); }
    }
}
