package dev.leasehold.locks.store;

/** A moment by two clocks: the store's, and the wall clock of the pod that wrote. */
public record Stamp(long storeMillis, long wallMillis) {
    /** The time since then on which both clocks agree, so that a jump of only one of them cannot lengthen it. */
    public long ageMillis(Stamp now) {
        return Math.max(0, Math.min(now.storeMillis - storeMillis, now.wallMillis - wallMillis));
    }
}
