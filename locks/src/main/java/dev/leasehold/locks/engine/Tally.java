package dev.leasehold.locks.engine;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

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

    private final Map<Ending, Long> endings = new ConcurrentHashMap<>();

    public long ended(Ending how) {
        return endings.getOrDefault(how, 0L);
    }

    void count(Ending how) {
        endings.merge(how, 1L, Long::sum);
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
