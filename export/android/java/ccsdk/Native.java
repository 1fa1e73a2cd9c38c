package ccsdk;

import java.nio.ByteBuffer;

/** The functions of cc_sdk_jni.c. Those that return an int, but for stateBytes, give a cc_status. */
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

    static native int checkControls(float[] controls);

    static native int checkFrame(ByteBuffer pixels, int[] layout, float[] levels);

    static native int update(ByteBuffer state, ByteBuffer pixels, int[] layout, float[] levels, float[] shading,
            float[] controls, boolean isLocked, float speed, double intervalS);

    static native int skip(ByteBuffer state, boolean isLocked, float speed, double intervalS);

    static native int output(ByteBuffer state, float[] controls, float[] results);

    static native int lightAt(float kelvin, float duv, float[] results);
}
