package android.hardware.camera2;

public abstract class CameraMetadata {
    public static final int CONTROL_AWB_MODE_OFF = 0, COLOR_CORRECTION_MODE_TRANSFORM_MATRIX = 0;
    public static final int STATISTICS_LENS_SHADING_MAP_MODE_ON = 1, SENSOR_PIXEL_MODE_MAXIMUM_RESOLUTION = 1;
    public static final int REQUEST_AVAILABLE_CAPABILITIES_ULTRA_HIGH_RESOLUTION_SENSOR = 16;

    public final java.util.Map<String, java.util.function.Supplier<Object>> values = new java.util.HashMap<>();

    @SuppressWarnings("unchecked")
    <T> T value(String name, int apiLevel) {
        if (apiLevel > android.os.Build.VERSION.SDK_INT) {
            throw new NoSuchFieldError(name);
        }
        return (T) values.getOrDefault(name, () -> null).get();
    }
}
