package ccsdk;

/** Modes, limits and warmth. Immutable: start from {@link #NONE}. An impossible value throws at once. */
public final class Controls {
    /** libcamera's modes, in its order. CUSTOM needs a tuning file that gives its range. */
    public enum Mode { AUTO, INCANDESCENT, TUNGSTEN, FLUORESCENT, INDOOR, DAYLIGHT, CLOUDY, CUSTOM }

    // The places in `values`, which cc_sdk_jni.c reads.
    private static final int MODE = 0, WARMTH = 1, KELVIN = 2, DUV = 4, COUNT = 7;

    public static final Controls NONE = new Controls(new float[COUNT]);

    final float[] values;

    private Controls(float[] values) {
        this.values = values;
    }

    /** What the light can be, or null for any. */
    public Controls withMode(Mode mode) {
        return with(MODE, mode == null ? 0 : mode.ordinal() + 1);
    }

    /** The share of a warm light's cast to leave in, 0 to 1. */
    public Controls withWarmth(float warmth) {
        return with(WARMTH, warmth);
    }

    /** Bounds on the result's temperature, which is also within 1500 to 25000 K. */
    public Controls withKelvinRange(float lowest, float highest) {
        RawFrame.require(lowest > 0, "A temperature is 1500 to 25000 K", "lowest", lowest);
        return with(KELVIN, lowest, highest);
    }

    /** Bounds on the result's tint, within -0.05 (magenta) to 0.05 (green). */
    public Controls withDuvRange(float lowest, float highest) {
        return with(DUV, lowest, highest, lowest == 0 && highest == 0 ? 1 : 0);
    }

    private Controls with(int place, float... changes) {
        float[] changed = values.clone();
        System.arraycopy(changes, 0, changed, place, changes.length);
        Native.check(Native.checkControlValues(changed));
        return new Controls(changed);
    }
}
