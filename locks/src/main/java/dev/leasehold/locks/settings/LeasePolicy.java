package dev.leasehold.locks.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long leases last, and how many there may be.
 *
 * @param ttl how long a silent sidecar keeps its locks
 * @param maxHold when a lease ends whatever its holder does
 * @param minHold the least time between two grants of a key
 * @param permits how many may hold a key at once
 */
public record LeasePolicy(
        Duration ttl, @Nullable Duration maxHold, @Nullable Duration minHold, int permits) {
    public static LeasePolicy mutex(Duration ttl) {
        return new LeasePolicy(ttl, null, null, 1);
    }

    public Duration renewalInterval() {
        return ttl.dividedBy(3);
    }

    /** The time between telling a holder {@code lost} and the next grant. It also covers clock drift. */
    public Duration margin() {
        return ttl.dividedBy(10);
    }

    /** Short enough that a renewal which gets no answer can be tried again before the deadline. */
    public Duration renewalTimeout() {
        return Duration.ofMillis(Math.min(2000, ttl.toMillis() / 4));
    }
}
