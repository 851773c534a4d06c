package dev.leasehold.locks.values;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What a user stored. In its record, the media type and its length (one byte) come before the bytes.
 *
 * @param mediaType up to {@link #MAX_MEDIA_TYPE} ASCII characters, or empty
 */
@SuppressWarnings("ArrayRecordComponent") // Values are passed along, never compared or changed.
public record Value(String mediaType, byte[] bytes) {
    public static final int MAX_BYTES = 64 * 1024;
    public static final int MAX_MEDIA_TYPE = 255;

    static Value decode(byte[] stored) {
        int length = Byte.toUnsignedInt(stored[0]);
        return new Value(
                new String(stored, 1, length, US_ASCII), Arrays.copyOfRange(stored, 1 + length, stored.length));
    }

    byte[] encode() {
        return ByteBuffer.allocate(1 + mediaType.length() + bytes.length)
                .put((byte) mediaType.length())
                .put(mediaType.getBytes(US_ASCII))
                .put(bytes)
                .array();
    }
}
