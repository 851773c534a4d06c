package dev.leasehold.locks.simulation;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** True time, stepped from event to event, and the seed's randomness. */
final class World {
    /** The wall clocks' reading when a simulation begins. */
    static final long FIRST_WALL_MILLIS = 1_800_000_000_000L;

    final SplittableRandom random;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private long now = 1;
    private long order;

    private record Event(long time, long order, Runnable task) {}

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return now;
    }

    void at(long time, Runnable task) {
        events.add(new Event(Math.max(time, now), order++, task));
    }

    /** Runs a task after a random delay of up to this long. */
    void within(Duration longest, Runnable task) {
        at(now + upTo(longest), task);
    }

    long upTo(Duration longest) {
        return random.nextLong(longest.toNanos());
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    void runFor(Duration time) {
        long end = now + time.toNanos();
        for (int sameInstant = 0; !events.isEmpty() && events.peek().time() <= end; ) {
            Event event = events.remove();
            sameInstant = event.time() == now ? sameInstant + 1 : 0;
            if (sameInstant > 100_000) {
                throw new AssertionError("the engine spins without time passing");
            }
            now = event.time();
            event.task().run();
        }
        now = end;
    }
}
