package ccsdk;

import java.util.Arrays;

/** A light, and the values of a capture request that take it out. */
public final class Balance {
    // The places in the results that cc_sdk_jni.c writes. What it does not know is NaN.
    private static final int LIGHT = 0, GAINS = 3, MATRIX = 6, KELVIN = 15, DUV = 16, ERROR = 17, CONVERGED = 18;
    static final int RESULTS = 19;
    private static final int DENOMINATOR = 10000;

    /** R, G, B of the light in raw camera RGB, of unit length. */
    public final float[] illuminant;
    /** COLOR_CORRECTION_GAINS: red, even green, odd green, blue. The smallest is 1. */
    public final float[] gains;
    /** COLOR_CORRECTION_TRANSFORM, as {@code new ColorSpaceTransform(int[])} takes it; null without a camera. */
    public final int[] transform;
    /** NaN without a camera, or for a light too far from white. */
    public final float cctKelvin, duv;
    /** The model's forecast for the last frame that was estimated, or NaN. */
    public final float expectedErrorDeg;
    /** False until there is a light, and while the output moves to a new one. */
    public final boolean converged;
    /** Null, or why the last frame gave no light. The one before it then holds, or else daylight. */
    public final String fallback;

    private final float[] results;
    private final int status;
    private final byte[] camera;

    Balance(float[] results, int status, byte[] camera) {
        this.results = results;
        this.status = Native.check(status);
        this.camera = camera;
        illuminant = Arrays.copyOfRange(results, LIGHT, LIGHT + 3);
        gains = new float[] {results[GAINS], results[GAINS + 1], results[GAINS + 1], results[GAINS + 2]};
        transform = Float.isNaN(results[MATRIX]) ? null : rationals(results);
        cctKelvin = results[KELVIN];
        duv = results[DUV];
        expectedErrorDeg = results[ERROR];
        converged = results[CONVERGED] != 0;
        fallback = status == 0 ? null : Native.statusText(status);
    }

    /** Manual white balance: the light of this correlated colour temperature and Duv, for the bundle's camera. */
    public static Balance fromTemperature(float kelvin, float duv) {
        return fromTemperature(kelvin, duv, null);
    }

    /** The same for any camera. Here and below, null is the bundle's default camera. */
    public static Balance fromTemperature(float kelvin, float duv, CameraProfile profile) {
        float[] results = new float[RESULTS];
        byte[] camera = CameraProfile.dataOf(profile);
        return new Balance(results, Native.lightAt(camera, kelvin, duv, results), camera);
    }

    /** The same light as another camera sees it, with that camera's gains and transform. */
    public Balance forCamera(CameraProfile other) {
        float[] converted = results.clone();
        Native.check(Native.lightForCamera(camera, CameraProfile.dataOf(other), converted));
        return new Balance(converted, status, CameraProfile.dataOf(other));
    }

    private static int[] rationals(float[] results) {
        int[] pairs = new int[18];
        for (int row = 0; row < 3; row++) {
            int sum = 0;
            for (int entry = 3 * row; entry < 3 * row + 3; entry++) {
                pairs[2 * entry] = Math.round(results[MATRIX + entry] * DENOMINATOR);
                pairs[2 * entry + 1] = DENOMINATOR;
                sum += pairs[2 * entry];
            }
            // Rounding must not tint greys.
            pairs[2 * 4 * row] += DENOMINATOR - sum;
        }
        return pairs;
    }
}
