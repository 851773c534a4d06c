package dev.leasehold.faults.nemesis;

import dev.leasehold.faults.history.Crew;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * Something that can go wrong.
 *
 * @param target as in the history
 * @param action causes it, lets it last, and heals it
 */
public record Fault(Kind kind, String target, Consumer<Chance> action) {
    public enum Kind {
        KILL_SIDECAR,
        REPLACE_SIDECAR,
        TERMINATE_SIDECAR,
        PAUSE_SIDECAR,
        RESET_LINKS,
        CUT_LINKS,
        SWALLOW_TRAFFIC,
        SWALLOW_REPLIES,
        DELAY_REPLIES,
        DELAY_THEN_SWALLOW,
        STEP_POD_CLOCK,
        RESTART_WITH_SKEWED_CLOCK,
        KILL_SERVER,
        PAUSE_SERVER,
        WIPE_SERVER,
        WIPE_ALL_SERVERS,
        TRUNCATE_LOGS,
        STEP_SERVER_CLOCK,
        CUT_REPLICATION,
        FAIL_OVER,
        FAIL_OVER_TO_STALE_REPLICA,
        MIGRATE_SLOT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** The seeded choices of one fault. */
    public record Chance(RandomGenerator random, Duration ttl) {
        <T> T pick(List<T> choices) {
            return Crew.pick(choices, random);
        }

        /** Waits for a time between these multiples of the ttl. */
        void lastFor(double least, double most) {
            Crew.sleep(Duration.ofMillis((long) (ttl.toMillis() * random.nextDouble(least, most))));
        }

        /** Half of all faults are short enough for leases to survive them. */
        void last() {
            if (random.nextBoolean()) {
                lastFor(0.02, 0.5);
            } else {
                lastFor(0.5, 2);
            }
        }

        void between(Runnable cause, Runnable heal) {
            cause.run();
            last();
            heal.run();
        }
    }
}
