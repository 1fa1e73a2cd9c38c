package android.hardware.camera2.params;

public final class BlackLevelPattern {
    private final int[] offsets;

    public BlackLevelPattern(int[] offsets) { this.offsets = offsets; }
    public void copyTo(int[] destination, int offset) { System.arraycopy(offsets, 0, destination, offset, 4); }
}
