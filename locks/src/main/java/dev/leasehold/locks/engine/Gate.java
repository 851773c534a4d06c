package dev.leasehold.locks.engine;

import dev.leasehold.locks.session.Health;
import dev.leasehold.locks.session.Unavailable;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Whether the lock may grant, why not, and the unanswered requests, in order of arrival. */
final class Gate {
    private static final Unavailable STOPPING = new Unavailable("stopping", "the sidecar is shutting down");

    private final Lock lock;
    private final Set<Ticket> tickets = new LinkedHashSet<>();
    private boolean stopping;

    Gate(Lock lock) {
        this.lock = lock;
    }

    boolean open() {
        return !stopping && lock.watchdog.settled() && quietLeft() <= 0 && vouchable();
    }

    /** Whether it is closed for a reason that usually passes in a moment. */
    boolean opensSoon() {
        Health health = lock.watchdog.health();
        return !stopping && (health.up() ? quietLeft() <= 0 : health.patient());
    }

    Unavailable whyClosed() {
        Health health = lock.watchdog.health();
        if (stopping) {
            return STOPPING;
        }
        if (!health.up()) {
            return health.cause();
        }
        long quietLeft = quietLeft();
        return quietLeft > 0 ? Unavailable.quietFor(Duration.ofNanos(quietLeft)) : Unavailable.UNCONFIRMED;
    }

    boolean stopping() {
        return stopping;
    }

    void stop() {
        stopping = true;
        tickets().forEach(Ticket::turnAway);
    }

    void add(Ticket ticket) {
        tickets.add(ticket);
        lock.tally().waiting.incrementAndGet();
    }

    void remove(Ticket ticket) {
        tickets.remove(ticket);
        lock.tally().waiting.decrementAndGet();
    }

    List<Ticket> tickets() {
        return List.copyOf(tickets);
    }

    private long quietLeft() {
        return lock.watchdog.sweeper().quiet().until() - lock.loop.nanos();
    }

    /** A lease that would be lost at once is not worth granting. */
    private boolean vouchable() {
        if (lock.watchdog.deadline().remainingNanos() > lock.policy().margin().toNanos()) {
            return true;
        }
        lock.loop.execute(lock.watchdog::renewNow);
        return false;
    }
}
