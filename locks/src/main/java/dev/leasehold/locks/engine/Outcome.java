package dev.leasehold.locks.engine;

import dev.leasehold.locks.claims.Holder;
import dev.leasehold.locks.session.Unavailable;
import java.time.Duration;

/** The answer to an acquire. */
public sealed interface Outcome {
    record Granted(Lease lease) implements Outcome {}

    record Busy(Holder holder) implements Outcome {}

    /** Busy, with no holder to name: the key is within its {@code minHold}, or was lost in a race for it. */
    record TooSoon(String detail, Duration retryAfter) implements Outcome {}

    record NotNow(Unavailable why) implements Outcome {}

    /** A retry, whose lease has ended since. */
    record Ended(Ending ending) implements Outcome {}

    record Invalid(String detail) implements Outcome {}

    record Overloaded(String detail) implements Outcome {}
}
