package dev.leasehold.locks.session;

import dev.leasehold.locks.loop.Alarm;
import dev.leasehold.locks.loop.Loop;
import java.util.concurrent.TimeUnit;

/** Until when a sidecar may vouch for its leases. Once it has passed, the leases of that time are lost for good. */
public final class Deadline {
    private final Loop loop;
    private final Runnable passed;
    private final Alarm alarm;
    private boolean running;
    private long nanos;
    private long wallMillis;

    Deadline(Loop loop, Runnable passed) {
        this.loop = loop;
        this.passed = passed;
        this.alarm = new Alarm(loop, this::remainingNanos);
    }

    /**
     * How long leases may be vouched for from now. If the deadline has passed, this first declares them lost.
     *
     * <p>The wall clock can shorten the answer, even to zero, but loses no lease. When it runs ahead, either it was
     * stepped or the machine was suspended with its monotonic clock stopped; the next renewal tells which.
     */
    public long remainingNanos() {
        long left = nanos - loop.nanos();
        if (left <= 0) {
            pass();
        }
        long leftByWall = TimeUnit.MILLISECONDS.toNanos(wallMillis - loop.wallMillis());
        return running ? Math.max(0, Math.min(left, leftByWall)) : 0;
    }

    void moveTo(long newNanos, long newWallMillis) {
        remainingNanos();
        running = true;
        nanos = newNanos;
        wallMillis = newWallMillis;
        alarm.setAt(newNanos);
    }

    void pass() {
        if (running) {
            running = false;
            alarm.cancel();
            passed.run();
        }
    }
}
