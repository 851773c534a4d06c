package dev.leasehold.locks.engine;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** A lock's counts, which any thread may read. */
public final class Tally {
    public final AtomicLong granted = new AtomicLong();
    public final AtomicLong busy = new AtomicLong();
    public final AtomicLong unavailable = new AtomicLong();
    public final AtomicLong held = new AtomicLong();
    public final AtomicLong waiting = new AtomicLong();
    public final AtomicLong renewalFailures = new AtomicLong();

    /** 1 or 0. */
    public final AtomicLong backendUp = new AtomicLong();

    private final AtomicLongArray endings = new AtomicLongArray(Ending.values().length);

    public long ended(Ending how) {
        return endings.get(how.ordinal());
    }

    void count(Ending how) {
        endings.incrementAndGet(how.ordinal());
    }

    void count(Outcome outcome) {
        switch (outcome) {
            case Outcome.Granted _ -> granted.incrementAndGet();
            case Outcome.Busy _, Outcome.TooSoon _ -> busy.incrementAndGet();
            case Outcome.NotNow _ -> unavailable.incrementAndGet();
            case Outcome.Ended _, Outcome.Invalid _, Outcome.Overloaded _ -> {}
        }
    }
}
