package ccsdk;

/** What the library knows about one camera's colours. Immutable. An impossible value throws at once. */
public final class CameraProfile {
    /** A cc_camera. */
    final byte[] data = new byte[Native.cameraBytes()];

    private CameraProfile() {}

    /** The camera that the bundle was exported for, or null if it was exported without one. */
    public static CameraProfile ofBundle() {
        CameraProfile profile = new CameraProfile();
        return Native.bundleCamera(profile.data) ? profile : null;
    }

    /**
     * From one or two colour matrices, each from XYZ to raw RGB as nine numbers row by row, at any scale.
     *
     * @param kelvin1 the temperature of the first matrix's light, such as 2856 for illuminant A or 6504 for D65
     * @param xyzToCamera2 null if there is only one matrix
     */
    public static CameraProfile fromMatrices(float[] xyzToCamera1, float kelvin1, float[] xyzToCamera2, float kelvin2) {
        requireLength(xyzToCamera1, 9, "xyzToCamera1");
        if (xyzToCamera2 != null) {
            requireLength(xyzToCamera2, 9, "xyzToCamera2");
        }
        CameraProfile profile = new CameraProfile();
        Native.check(Native.cameraFromMatrices(profile.data, xyzToCamera1, kelvin1, xyzToCamera2, kelvin2));
        return profile;
    }

    /** One module of this design. The arguments are its R/G and B/G divided by the golden module's. */
    public CameraProfile forUnit(float red, float blue) {
        CameraProfile unit = new CameraProfile();
        Native.check(Native.cameraForUnit(unit.data, data, red, blue));
        return unit;
    }

    /** Null stands for the bundle's own camera. */
    static byte[] dataOf(CameraProfile profile) {
        return profile == null ? null : profile.data;
    }

    private static void requireLength(float[] values, int length, String name) {
        RawFrame.require(values != null && values.length == length, "A matrix has " + length + " numbers", name,
                java.util.Arrays.toString(values));
    }
}
