package ccsdk;

import java.nio.ByteBuffer;

/**
 * Auto white balance for one stream, which may change from one camera to another.
 *
 * <p>Any thread may call it, and there is nothing to close. A wrong call throws IllegalArgumentException, and leaves
 * the light as it was.
 */
public final class WhiteBalance {
    private static final float FASTEST = 100;
    private static final double LONGEST_INTERVAL_S = 1e6;

    private ByteBuffer state;
    private byte[] camera;
    private Controls controls = Controls.NONE, outputControls = Controls.NONE;
    private float speed = 1;
    private boolean isLocked, hasLight, isLayoutKnown;
    private Long timestampNs;

    /** For the bundle's default camera. */
    public WhiteBalance() {
        reset();
    }

    public WhiteBalance(CameraProfile profile) {
        this();
        setCamera(profile);
    }

    /**
     * The following frames come from this camera, or with null from the bundle's default. The light is carried over,
     * even when it is locked. The new camera may have a clock of its own.
     */
    public synchronized void setCamera(CameraProfile profile) {
        byte[] next = CameraProfile.dataOf(profile);
        Native.check(Native.checkControls(next, controls.values));
        Native.check(Native.setCamera(state, next));
        if (!java.util.Arrays.equals(next, camera)) {
            isLayoutKnown = false;
            timestampNs = null;
        }
        camera = next;
    }

    /** Returns the tracked light. The model runs only if the view has changed. The time is SENSOR_TIMESTAMP. */
    public synchronized Balance update(RawFrame frame, long timestampNs) {
        RawFrame.require(frame != null, "An update needs a frame; skip() takes none", "frame", null);
        double intervalS = intervalTo(timestampNs);
        int[] layout = frame.layout();
        if (frame.isChecked && !isLayoutKnown) {
            Native.check(Native.checkFrame(frame.pixels, layout, frame.levels));
        }
        int status = Native.check(Native.update(state, camera, frame.pixels, layout, frame.levels, frame.shading,
                controls.values, isLocked, speed, intervalS));
        Balance balance = output(timestampNs);
        hasLight |= status == 0;
        isLayoutKnown |= status == 0;
        return balance;
    }

    /** For a frame that is not looked at, to save time: the output keeps moving. */
    public synchronized Balance skip(long timestampNs) {
        Native.check(Native.skip(state, isLocked, speed, intervalTo(timestampNs)));
        return output(timestampNs);
    }

    /** They act on the output from the next frame on, or from when it is unlocked. */
    public synchronized void setControls(Controls controls) {
        RawFrame.require(controls != null, "For no controls, pass Controls.NONE", "controls", null);
        Native.check(Native.checkControls(camera, controls.values));
        this.controls = controls;
    }

    /** 1 is the default, and 2 settles twice as fast. */
    public synchronized void setSpeed(float speed) {
        RawFrame.require(speed > 0 && speed <= FASTEST, "The speed is above 0 and at most 100", "speed", speed);
        this.speed = speed;
    }

    /** Freezes the output; before any frame with signal, at the first such frame's light. */
    public synchronized void setLocked(boolean isLocked) {
        this.isLocked = isLocked;
    }

    /** Forgets the light, the clock and any lock: the next frame with signal is followed at once. */
    public synchronized void reset() {
        state = ByteBuffer.allocateDirect(Native.stateBytes());
        isLocked = false;
        hasLight = false;
        isLayoutKnown = false;
        timestampNs = null;
    }

    /** The next frame with signal is checked, as a stream's first is. */
    synchronized void checkPixelsAgain() {
        isLayoutKnown = false;
    }

    private double intervalTo(long nowNs) {
        double intervalS = timestampNs == null ? 0 : (nowNs - timestampNs) / 1e9;
        RawFrame.require(intervalS >= 0 && intervalS <= LONGEST_INTERVAL_S,
                "Timestamps are in nanoseconds and follow " + timestampNs + "; call reset() for a new stream",
                "timestampNs", nowNs);
        return intervalS;
    }

    private Balance output(long nowNs) {
        timestampNs = nowNs;
        if (!isLocked || !hasLight) {
            outputControls = controls;
        }
        float[] results = new float[Balance.RESULTS];
        return new Balance(results, Native.output(state, camera, outputControls.values, results), camera);
    }
}
