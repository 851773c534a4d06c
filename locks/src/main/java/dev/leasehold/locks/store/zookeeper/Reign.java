package dev.leasehold.locks.store.zookeeper;

/**
 * A stretch of time in which ZooKeeper cannot have forgotten a write: one leader's term, or one run of a standalone
 * server. The next leader can lack confirmed writes if a member lost its disk, and nothing shows that afterwards, so an
 * epoch does not outlast a reign.
 *
 * @param number the leader's term, or minus the millisecond at which a standalone server started
 */
record Reign(long number) {
    /** A server's session ids start at its starting time shifted left by 16 bits, and count up from there. */
    private static final int SESSION_COUNTER_BITS = 16;

    /** Less than a restart takes, and room for 16 million sessions to carry into the time. */
    private static final long SAME_START_MILLIS = 256;

    static Reign of(long zxid, long sessionId) {
        long term = zxid >>> Integer.SIZE;
        return new Reign(term > 0 ? term : -(sessionId >>> SESSION_COUNTER_BITS));
    }

    boolean continuesAs(Reign other) {
        return number > 0 ? number == other.number : Math.abs(number - other.number) < SAME_START_MILLIS;
    }
}
