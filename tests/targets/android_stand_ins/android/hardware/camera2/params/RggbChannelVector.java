package android.hardware.camera2.params;

public final class RggbChannelVector {
    private final float[] gains;

    public RggbChannelVector(float red, float even, float odd, float blue) {
        gains = new float[] {red, even, odd, blue};
    }

    @Override public String toString() { return java.util.Arrays.toString(gains); }
}
