package ccsdk;

import android.hardware.camera2.CameraCharacteristics;
import android.hardware.camera2.CameraMetadata;
import android.hardware.camera2.CaptureRequest;
import android.hardware.camera2.CaptureResult;
import android.hardware.camera2.params.BlackLevelPattern;
import android.hardware.camera2.params.ColorSpaceTransform;
import android.hardware.camera2.params.LensShadingMap;
import android.hardware.camera2.params.RggbChannelVector;
import android.media.Image;
import android.os.Build;
import android.util.Size;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Auto white balance for a Camera2 stream: from each raw image and its capture result to a request's gains and colour
 * transform. The camera needs the capabilities RAW and MANUAL_POST_PROCESSING.
 *
 * <p>Any thread may call it. A wrong call throws IllegalArgumentException, and leaves the light as it was.
 */
public final class Camera2WhiteBalance {
    private final WhiteBalance tracker = new WhiteBalance();
    private CameraCharacteristics camera;
    private LensShadingMap latestMap;
    private List<Object> sensorMode;

    /** For the camera's own colour matrices. */
    public Camera2WhiteBalance(CameraCharacteristics camera) {
        this(camera, Camera2Profiles.of(camera));
    }

    /** For a profile of your own, or with null for the bundle's default camera. */
    public Camera2WhiteBalance(CameraCharacteristics camera, CameraProfile profile) {
        setCamera(camera, profile);
    }

    /** For its controls, speed and lock, and for frames that are skipped. */
    public WhiteBalance tracker() {
        return tracker;
    }

    /** The following images come from this camera, as after a zoom. The light is carried over. */
    public void setCamera(CameraCharacteristics camera) {
        setCamera(camera, Camera2Profiles.of(camera));
    }

    /** The same with a profile of your own, or with null for the bundle's default camera. */
    public synchronized void setCamera(CameraCharacteristics camera, CameraProfile profile) {
        RawFrame.require(camera != null, "The camera's characteristics are needed", "camera", null);
        tracker.setCamera(profile);
        this.camera = camera;
        latestMap = null;
        sensorMode = null;
    }

    /** Takes an image in RAW_SENSOR, RAW10 or RAW12, which may be closed as soon as this returns. */
    public synchronized Balance update(Image image, CaptureResult result) {
        RawFrame.require(image != null && result != null, "An update needs an image and its capture result", "result",
                result);
        Image.Plane plane = image.getPlanes()[0];
        // The app may have read from the buffer.
        ByteBuffer pixels = plane.getBuffer().duplicate();
        pixels.rewind();
        Integer pixelMode = null;
        Boolean isFactorUsed = null;
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.S) {
            pixelMode = result.get(CaptureResult.SENSOR_PIXEL_MODE);
            isFactorUsed = result.get(CaptureResult.SENSOR_RAW_BINNING_FACTOR_USED);
        }
        // What a phone states of one sensor mode proves nothing about the next.
        List<Object> mode = Arrays.<Object>asList(image.getFormat(), image.getWidth(), pixelMode, isFactorUsed);
        if (!mode.equals(sensorMode)) {
            tracker.checkPixelsAgain();
            sensorMode = mode;
        }
        float[] black = blackLevels(result);
        RawFrame frame = new RawFrame(pixels, image.getFormat(), image.getWidth(), image.getHeight(),
                plane.getRowStride(), stated(CameraCharacteristics.SENSOR_INFO_COLOR_FILTER_ARRANGEMENT), black,
                whiteLevel(result, black)).withBlocks(blockSide(pixelMode, isFactorUsed));
        LensShadingMap map = shadingMap(result);
        if (map != null) {
            float[] factors = new float[map.getGainFactorCount()];
            map.copyGainFactors(factors, 0);
            frame.withShading(factors, map.getRowCount(), map.getColumnCount());
        }
        Balance balance = tracker.update(frame, image.getTimestamp());
        latestMap = map;
        return balance;
    }

    /** Asks for the lens-shading map, which makes estimates better. Call it on the first request. */
    public static void prepare(CaptureRequest.Builder request) {
        request.set(CaptureRequest.STATISTICS_LENS_SHADING_MAP_MODE,
                CameraMetadata.STATISTICS_LENS_SHADING_MAP_MODE_ON);
    }

    /**
     * Turns the camera's own white balance off, and sets the gains and the colour transform in its place. A balance
     * that was made without a profile has no transform, so set COLOR_CORRECTION_TRANSFORM yourself then.
     */
    public static void apply(Balance balance, CaptureRequest.Builder request) {
        float[] gains = balance.gains;
        prepare(request);
        request.set(CaptureRequest.CONTROL_AWB_MODE, CameraMetadata.CONTROL_AWB_MODE_OFF);
        request.set(CaptureRequest.COLOR_CORRECTION_MODE, CameraMetadata.COLOR_CORRECTION_MODE_TRANSFORM_MATRIX);
        request.set(CaptureRequest.COLOR_CORRECTION_GAINS,
                new RggbChannelVector(gains[0], gains[1], gains[2], gains[3]));
        if (balance.transform != null) {
            request.set(CaptureRequest.COLOR_CORRECTION_TRANSFORM, new ColorSpaceTransform(balance.transform));
        }
    }

    private <T> T stated(CameraCharacteristics.Key<T> key) {
        T value = camera.get(key);
        RawFrame.require(value != null, "A camera with raw output states this", key.getName(), null);
        return value;
    }

    /** The frame's own levels are more exact. They are optional, and zeros stand for none. */
    private float[] blackLevels(CaptureResult result) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.N) {
            float[] levels = result.get(CaptureResult.SENSOR_DYNAMIC_BLACK_LEVEL);
            if (levels != null && levels.length == 4
                    && levels[0] > 0 && levels[1] > 0 && levels[2] > 0 && levels[3] > 0) {
                return levels;
            }
        }
        BlackLevelPattern pattern = stated(CameraCharacteristics.SENSOR_BLACK_LEVEL_PATTERN);
        int[] levels = new int[4];
        pattern.copyTo(levels, 0);
        return new float[] {levels[0], levels[1], levels[2], levels[3]};
    }

    private float whiteLevel(CaptureResult result, float[] black) {
        if (Build.VERSION.SDK_INT >= Build.VERSION_CODES.N) {
            Integer level = result.get(CaptureResult.SENSOR_DYNAMIC_WHITE_LEVEL);
            if (level != null && level > black[0]) {
                return level;
            }
        }
        return stated(CameraCharacteristics.SENSOR_INFO_WHITE_LEVEL);
    }

    /** A capture without a map keeps the one before, so that the colours do not jump. */
    private LensShadingMap shadingMap(CaptureResult result) {
        try {
            LensShadingMap map = result.get(CaptureResult.STATISTICS_LENS_SHADING_CORRECTION_MAP);
            return map == null ? latestMap : map;
        } catch (IllegalArgumentException e) {
            // Android throws this where the phone's map has a gain under 1.
            return latestMap;
        }
    }

    /** The side of the blocks of one colour in a capture: 1 for Bayer, and 2 for quad Bayer. */
    private int blockSide(Integer pixelMode, Boolean isFactorUsed) {
        if (Build.VERSION.SDK_INT < Build.VERSION_CODES.S) {
            return 1;
        }
        boolean isUltra = can(CameraMetadata.REQUEST_AVAILABLE_CAPABILITIES_ULTRA_HIGH_RESOLUTION_SENSOR);
        // Binning leaves plain Bayer. Many phones set the flag all the same, to say that the sensor has binned.
        boolean mayBeUnbinned =
                pixelMode == null ? isUltra : pixelMode == CameraMetadata.SENSOR_PIXEL_MODE_MAXIMUM_RESOLUTION;
        // Only cameras of ultra-high resolution must state the flag. Others have their blocks whenever unbinned.
        boolean keepsBlocks = isFactorUsed != null ? isFactorUsed
                : !isUltra && camera.get(CameraCharacteristics.SENSOR_INFO_BINNING_FACTOR) != null;
        if (!mayBeUnbinned || !keepsBlocks) {
            return 1;
        }
        Size block = stated(CameraCharacteristics.SENSOR_INFO_BINNING_FACTOR);
        RawFrame.require(block.getWidth() == block.getHeight(), "Blocks of one colour must be square",
                "SENSOR_INFO_BINNING_FACTOR", block);
        return block.getWidth();
    }

    private boolean can(int capability) {
        for (int each : stated(CameraCharacteristics.REQUEST_AVAILABLE_CAPABILITIES)) {
            if (each == capability) {
                return true;
            }
        }
        return false;
    }
}
