package android.media;

public abstract class Image {
    public abstract static class Plane {
        public abstract java.nio.ByteBuffer getBuffer();
        public abstract int getRowStride();
    }

    public abstract Plane[] getPlanes();
    public abstract int getFormat();
    public abstract int getWidth();
    public abstract int getHeight();
    public abstract long getTimestamp();
}
