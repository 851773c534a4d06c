package dev.leasehold.locks.store.redis;

import java.time.Duration;

/** A moment on the monotonic clock. */
record Deadline(long nanos) {
    static Deadline after(Duration duration) {
        return new Deadline(System.nanoTime() + duration.toNanos());
    }

    long nanosLeft() {
        return nanos - System.nanoTime();
    }

    boolean passed() {
        return nanosLeft() <= 0;
    }

    /** At least 1, since sockets and Redis take 0 to mean forever. */
    int millisLeft() {
        return Math.clamp(nanosLeft() / 1_000_000, 1, Integer.MAX_VALUE);
    }

    Deadline halfway() {
        return new Deadline(nanos - nanosLeft() / 2);
    }
}
