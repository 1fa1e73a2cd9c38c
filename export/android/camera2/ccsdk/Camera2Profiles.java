package ccsdk;

import android.hardware.camera2.CameraCharacteristics;
import android.hardware.camera2.params.ColorSpaceTransform;

/** Makes a camera's profile from what Android states about its sensor. */
public final class Camera2Profiles {
    private static final float D65_KELVIN = 6504;
    // Pairs of an EXIF LightSource code and its temperature, as in the Python package.
    private static final int[] LIGHTS = {
        1, 5503, 2, 4150, 3, 2856, 4, 5503, 9, 5503, 10, 6504, 11, 7504, 12, 6400, 13, 5050, 14, 4150, 15, 3525,
        16, 2925, 17, 2856, 18, 5503, 19, 6504, 20, 5503, 21, 6504, 22, 7504, 23, 5003, 24, 3200,
    };

    private Camera2Profiles() {}

    /**
     * Uses the colour transforms, with this module's calibration transforms multiplied in.
     *
     * @throws IllegalArgumentException if the camera states no colour transform, or one that no sensor has
     */
    public static CameraProfile of(CameraCharacteristics camera) {
        float[] first = matrix(camera.get(CameraCharacteristics.SENSOR_COLOR_TRANSFORM1),
                camera.get(CameraCharacteristics.SENSOR_CALIBRATION_TRANSFORM1));
        float[] second = matrix(camera.get(CameraCharacteristics.SENSOR_COLOR_TRANSFORM2),
                camera.get(CameraCharacteristics.SENSOR_CALIBRATION_TRANSFORM2));
        RawFrame.require(first != null || second != null,
                "Only colour cameras with raw output state their colour matrices; give this one a CameraProfile",
                "SENSOR_COLOR_TRANSFORM1", null);
        // The first is an Integer and the second a Byte.
        float kelvin1 = first == null ? 0 : kelvin(camera.get(CameraCharacteristics.SENSOR_REFERENCE_ILLUMINANT1));
        float kelvin2 = second == null ? 0 : kelvin(camera.get(CameraCharacteristics.SENSOR_REFERENCE_ILLUMINANT2));
        if (kelvin1 > 0) {
            boolean hasSecondLight = kelvin2 > 0 && kelvin2 != kelvin1;
            return CameraProfile.fromMatrices(first, kelvin1, hasSecondLight ? second : null, kelvin2);
        }
        // A matrix with no stated light is used only if there is no other, and is taken to be for daylight.
        return kelvin2 > 0 ? CameraProfile.fromMatrices(second, kelvin2, null, 0)
                : CameraProfile.fromMatrices(first == null ? second : first, D65_KELVIN, null, 0);
    }

    /** 0 for a light that is not stated or not known. */
    private static float kelvin(Number code) {
        for (int pair = 0; code != null && pair < LIGHTS.length; pair += 2) {
            if (LIGHTS[pair] == code.intValue()) {
                return LIGHTS[pair + 1];
            }
        }
        return 0;
    }

    private static float[] matrix(ColorSpaceTransform colorTransform, ColorSpaceTransform calibrationTransform) {
        float[] golden = entries(colorTransform);
        float[] unit = entries(calibrationTransform);
        if (golden == null || unit == null) {
            return golden;
        }
        float[] product = new float[9];
        for (int entry = 0; entry < 9; entry++) {
            for (int term = 0; term < 3; term++) {
                product[entry] += unit[entry / 3 * 3 + term] * golden[3 * term + entry % 3];
            }
        }
        return product;
    }

    /** Null also for a matrix of zeros, which some phones state for one that they do not have. */
    private static float[] entries(ColorSpaceTransform transform) {
        if (transform == null) {
            return null;
        }
        int[] rationals = new int[18];
        transform.copyElements(rationals, 0);
        float[] entries = new float[9];
        boolean isStated = false;
        for (int entry = 0; entry < 9; entry++) {
            int numerator = rationals[2 * entry];
            entries[entry] = numerator == 0 ? 0 : (float) numerator / rationals[2 * entry + 1];
            isStated |= numerator != 0;
        }
        return isStated ? entries : null;
    }
}
