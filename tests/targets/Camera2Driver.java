import android.hardware.camera2.CameraCharacteristics;
import android.hardware.camera2.CameraMetadata;
import android.hardware.camera2.CaptureRequest;
import android.hardware.camera2.CaptureResult;
import android.hardware.camera2.params.BlackLevelPattern;
import android.hardware.camera2.params.ColorSpaceTransform;
import android.hardware.camera2.params.LensShadingMap;
import android.media.Image;
import android.os.Build;
import android.util.Size;
import ccsdk.Balance;
import ccsdk.Camera2Profiles;
import ccsdk.Camera2WhiteBalance;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Scanner;

/** Calls the Camera2 classes for the tests. A line of stdin is a command, its values, then KEY=VALUES for metadata. */
public final class Camera2Driver {
    private static Camera2WhiteBalance awb;
    private static Balance latest;

    public static void main(String[] arguments) throws Exception {
        for (Scanner lines = new Scanner(System.in, "UTF-8"); lines.hasNextLine(); ) {
            try {
                System.out.println(json(call(lines.nextLine().split("\t"))));
            } catch (IllegalArgumentException error) {
                System.out.println("{\"error\": \"" + error.getMessage() + "\"}");
            }
        }
    }

    private static Balance call(String[] words) throws Exception {
        CameraCharacteristics camera = filled(new CameraCharacteristics(), words);
        switch (words[0]) {
            case "open":
                Build.VERSION.SDK_INT = ints(words[1])[0];
                awb = new Camera2WhiteBalance(camera);
                return null;
            case "zoom":
                awb.setCamera(camera);
                return null;
            case "unit":
                awb.setCamera(camera, Camera2Profiles.of(camera).forUnit(floats(words[1])[0], floats(words[1])[1]));
                return null;
            case "manual":
                return Balance.fromTemperature(floats(words[1])[0], 0, Camera2Profiles.of(camera));
            case "convert":
                return latest.forCamera(Camera2Profiles.of(camera));
            case "lock":
                awb.tracker().setLocked(true);
                return null;
            default:
                return latest = awb.update(image(words[1], ints(words[2])), filled(new CaptureResult(), words));
        }
    }

    private static <T extends CameraMetadata> T filled(T metadata, String[] words) {
        for (String word : words) {
            String[] parts = word.split("=");
            if (parts.length == 2) {
                metadata.values.put(parts[0], () -> value(parts[0], parts[1]));
            }
        }
        return metadata;
    }

    private static Object value(String key, String text) {
        int[] whole = ints(text);
        float[] numbers = floats(text);
        switch (key) {
            case "referenceIlluminant2": return (byte) whole[0];
            case "blackLevelPattern": return new BlackLevelPattern(whole);
            case "binningFactor": return new Size(whole[0], whole[1]);
            case "availableCapabilities": return whole;
            case "dynamicBlackLevel": return numbers;
            case "rawBinningFactorUsed": return whole[0] != 0;
            case "lensShadingMap":
                return new LensShadingMap(Arrays.copyOfRange(numbers, 2, numbers.length), whole[0], whole[1]);
            default: return key.contains("Transform") ? new ColorSpaceTransform(whole) : (Object) whole[0];
        }
    }

    /** The layout is the format, width, height, row stride and the time in milliseconds. */
    private static Image image(String path, int[] layout) throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(path));
        // It is left at its end, as after an app has read it.
        ByteBuffer pixels = ByteBuffer.allocateDirect(bytes.length).put(bytes);
        Image.Plane plane = new Image.Plane() {
            public ByteBuffer getBuffer() { return pixels; }
            public int getRowStride() { return layout[3]; }
        };
        return new Image() {
            public Plane[] getPlanes() { return new Plane[] {plane}; }
            public int getFormat() { return layout[0]; }
            public int getWidth() { return layout[1]; }
            public int getHeight() { return layout[2]; }
            public long getTimestamp() { return 1000000L * layout[4]; }
        };
    }

    private static int[] ints(String text) {
        return Arrays.stream(text.split(",")).mapToInt(number -> (int) Double.parseDouble(number)).toArray();
    }

    private static float[] floats(String text) {
        String[] numbers = text.split(",");
        float[] values = new float[numbers.length];
        for (int index = 0; index < values.length; index++) {
            values[index] = Float.parseFloat(numbers[index]);
        }
        return values;
    }

    private static String json(Balance balance) {
        if (balance == null) {
            return "{}";
        }
        CaptureRequest.Builder request = new CaptureRequest.Builder();
        Camera2WhiteBalance.apply(balance, request);
        StringBuilder text = new StringBuilder("{\"rgb\": " + Arrays.toString(balance.illuminant));
        request.values.forEach((key, value) -> text.append(", \"" + key + "\": " + value));
        return text + "}";
    }
}
