package android.hardware.camera2.params;

public final class ColorSpaceTransform {
    private final int[] elements = new int[18];

    public ColorSpaceTransform(int[] elements) { System.arraycopy(elements, 0, this.elements, 0, 18); }
    public void copyElements(int[] destination, int offset) { System.arraycopy(elements, 0, destination, offset, 18); }
    @Override public String toString() { return java.util.Arrays.toString(elements); }
}
