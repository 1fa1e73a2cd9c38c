package android.hardware.camera2.params;

public final class LensShadingMap {
    private final float[] elements;
    private final int rows, columns;

    public LensShadingMap(float[] elements, int rows, int columns) {
        for (float gain : elements) {
            if (!(gain >= 1)) {
                throw new IllegalArgumentException("elements is out of range");
            }
        }
        this.elements = elements; this.rows = rows; this.columns = columns;
    }

    public int getRowCount() { return rows; }
    public int getColumnCount() { return columns; }
    public int getGainFactorCount() { return 4 * rows * columns; }
    public void copyGainFactors(float[] into, int offset) {
        System.arraycopy(elements, 0, into, offset, elements.length);
    }
}
