package dev.leasehold.locks.store;

/**
 * Whose batch this is. A batch takes effect only if its {@code number} is above that of every batch of the session that
 * already has; otherwise the store throws {@link StoreException}. So a batch whose answer was lost cannot happen twice,
 * nor after the one that undoes it. Numbers are positive, below 2^53, and may skip.
 */
public record Turn(String epoch, String session, long number) {
    public static final int MAX_OPERATIONS = 256;

    /** The most bytes of record values that one batch writes or, at their largest size, could read. */
    public static final int MAX_VALUE_BYTES = 512 * 1024;
}
