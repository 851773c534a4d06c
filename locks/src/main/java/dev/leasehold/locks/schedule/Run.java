package dev.leasehold.locks.schedule;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An attempt at a tick, or a tick that was missed.
 *
 * @param tick when it was due
 * @param attempt counts from 1; 0 for a missed tick
 * @param detail why it did not succeed
 */
public record Run(
        Instant tick,
        int attempt,
        String pod,
        State state,
        String detail,
        Instant started,
        @Nullable Instant finished) {
    public enum State {
        RUNNING,
        SUCCEEDED,
        FAILED,
        /** Its pod died or lost the lock, so nobody knows how far it got. */
        INTERRUPTED,
        MISSED
    }

    Run ended(State how, String why, Instant when) {
        return new Run(tick, attempt, pod, how, why, started, when);
    }
}
