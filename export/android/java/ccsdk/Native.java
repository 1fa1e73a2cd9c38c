package ccsdk;

import java.nio.ByteBuffer;

/** The functions of cc_sdk_jni.c. Those that return an int, but for the two sizes, give a cc_status. */
final class Native {
    static {
        System.loadLibrary("cc_sdk_jni");
    }

    private Native() {}

    static int check(int status) {
        if (status < 0) {
            throw new IllegalArgumentException("cc-sdk: " + statusText(status) + ".");
        }
        return status;
    }

    static native String statusText(int status);

    static native int stateBytes();

    static native int cameraBytes();

    static native boolean bundleCamera(byte[] made);

    static native int cameraFromMatrices(byte[] made, float[] first, float firstKelvin, float[] second,
            float secondKelvin);

    static native int cameraForUnit(byte[] made, byte[] golden, float red, float blue);

    static native int checkControlValues(float[] controls);

    static native int checkControls(byte[] camera, float[] controls);

    static native int setCamera(ByteBuffer state, byte[] camera);

    static native int checkFrame(ByteBuffer pixels, int[] layout, float[] levels);

    static native int update(ByteBuffer state, byte[] camera, ByteBuffer pixels, int[] layout, float[] levels,
            float[] shading, float[] controls, boolean isLocked, float speed, double intervalS);

    static native int skip(ByteBuffer state, boolean isLocked, float speed, double intervalS);

    static native int output(ByteBuffer state, byte[] camera, float[] controls, float[] results);

    static native int lightAt(byte[] camera, float kelvin, float duv, float[] results);

    static native int lightForCamera(byte[] from, byte[] to, float[] results);
}
