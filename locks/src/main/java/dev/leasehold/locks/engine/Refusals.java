package dev.leasehold.locks.engine;

import dev.leasehold.locks.loop.Alarm;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;

/**
 * Waiters on a store that keeps no queue (Redlock). They line up here, and only the first for each key asks again, after
 * a random pause so that sidecars do not keep splitting the vote.
 */
final class Refusals {
    private static final int SHORTEST_PAUSE_MILLIS = 5;
    private static final int LONGEST_PAUSE_MILLIS = 400;

    private final Lock lock;
    private final Map<String, Line> lines = new HashMap<>();

    private final class Line {
        final LinkedHashSet<Ticket> tickets = new LinkedHashSet<>();
        final Alarm retry = new Alarm(lock.loop, () -> tickets.getFirst().askAgain());
        int pauseMillis = SHORTEST_PAUSE_MILLIS;
    }

    Refusals(Lock lock) {
        this.lock = lock;
    }

    /** Whether an earlier ticket is waiting for this key. */
    boolean behindAnother(String key, Ticket ticket) {
        Line line = lines.get(key);
        return line != null && !line.tickets.getFirst().equals(ticket);
    }

    void lineUp(String key, Ticket ticket) {
        Line line = lines.computeIfAbsent(key, _ -> new Line());
        line.tickets.add(ticket);
        if (!behindAnother(key, ticket)) {
            line.pauseMillis = Math.min(line.pauseMillis * 3 / 2, LONGEST_PAUSE_MILLIS);
            line.retry.within(Duration.ofMillis(lock.loop.random().nextInt(1, line.pauseMillis)));
        }
    }

    void leave(String key, Ticket ticket) {
        Line line = lines.get(key);
        if (line != null && line.tickets.remove(ticket)) {
            if (line.tickets.isEmpty()) {
                line.retry.cancel();
                lines.remove(key);
            } else {
                line.pauseMillis = SHORTEST_PAUSE_MILLIS;
                line.retry.within(Duration.ZERO);
            }
        }
    }

    void keyMayBeFree(String key) {
        Line line = lines.get(key);
        if (line != null) {
            line.retry.within(Duration.ofNanos(lock.loop.random().nextLong(SHORTEST_PAUSE_MILLIS * 1_000_000L)));
        }
    }
}
