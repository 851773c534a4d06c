package dev.leasehold.bench.rows;

import java.time.Duration;

/**
 * How long to measure.
 *
 * @param warmUp for each contender of a comparison, before its first run
 * @param length of each run
 * @param ttl of the locks, whose first grant waits that long
 */
public record Settings(Duration warmUp, Duration length, int repeats, Duration ttl) {
    public static final Duration DEFAULT_TTL = Duration.ofSeconds(15);
    public static final Settings FULL = new Settings(Duration.ofSeconds(35), Duration.ofSeconds(5), 3, DEFAULT_TTL);
    public static final Settings QUICK =
            new Settings(Duration.ofSeconds(2), Duration.ofSeconds(1), 1, Duration.ofSeconds(3));

    /** For a further call on a sidecar that has had the whole warm-up. */
    Duration shortWarmUp() {
        return warmUp.dividedBy(7);
    }
}
