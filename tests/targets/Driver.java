import ccsdk.Balance;
import ccsdk.Controls;
import ccsdk.RawFrame;
import ccsdk.WhiteBalance;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Scanner;

/** Calls the binding for the tests: a command on each line of stdin, and a line of JSON for each on stdout. */
public final class Driver {
    private static final WhiteBalance awb = new WhiteBalance();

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
        switch (words[0]) {
            case "update":
                return awb.update(frame(words), Long.parseLong(words[1]));
            case "skip":
                return awb.skip(Long.parseLong(words[1]));
            case "manual":
                return Balance.fromTemperature(Float.parseFloat(words[1]), Float.parseFloat(words[2]));
            case "controls":
                float[] values = floats(words[2]);
                awb.setControls(Controls.NONE.withMode(Controls.Mode.valueOf(words[1])).withWarmth(values[0])
                        .withKelvinRange(values[1], values[2]).withDuvRange(values[3], values[4]));
                return null;
            case "speed":
                awb.setSpeed(Float.parseFloat(words[1]));
                return null;
            case "lock":
                awb.setLocked(Boolean.parseBoolean(words[1]));
                return null;
            default:
                awb.reset();
                awb.setControls(Controls.NONE);
                awb.setSpeed(1);
                return null;
        }
    }

    /** update TIME PATH BUFFER FORMAT,WIDTH,HEIGHT,STRIDE,ARRANGEMENT,BLOCK BLACKS WHITE [ROWS,COLUMNS GAINS] */
    private static RawFrame frame(String[] words) throws Exception {
        byte[] bytes = Files.readAllBytes(Paths.get(words[2]));
        ByteBuffer pixels = ByteBuffer.allocateDirect(bytes.length + 7).put(new byte[3]).put(bytes);
        pixels.limit(pixels.position() - (words[3].equals("short") ? 500 : 0)).position(3);
        pixels = words[3].equals("heap") ? ByteBuffer.wrap(bytes)
                : words[3].equals("null") ? null : pixels.asReadOnlyBuffer();
        int[] n = Arrays.stream(words[4].split(",")).mapToInt(Integer::parseInt).toArray();
        RawFrame frame = new RawFrame(pixels, n[0], n[1], n[2], n[3], n[4], floats(words[5]), floats(words[6])[0]);
        frame.withBlocks(n[5]).withoutShadingTables();
        if (words[3].equals("trusted")) {
            frame.withoutPixelChecks();
        }
        return words.length < 8 ? frame
                : frame.withShading(floats(words[8]), (int) floats(words[7])[0], (int) floats(words[7])[1]);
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
        return balance == null ? "{}" : String.format(
                "{\"rgb\": %s, \"gains\": %s, \"transform\": %s, \"kelvin\": %s, \"error_deg\": %s, \"converged\": %s,"
                        + " \"fallback\": %s}",
                Arrays.toString(balance.illuminant), Arrays.toString(balance.gains), Arrays.toString(balance.transform),
                balance.cctKelvin, balance.expectedErrorDeg, balance.converged,
                balance.fallback == null ? null : '"' + balance.fallback + '"');
    }
}
