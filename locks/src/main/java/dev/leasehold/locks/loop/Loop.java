package dev.leasehold.locks.loop;

import dev.leasehold.locks.store.Ids;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** Runs tasks one at a time, so the engine needs no locks. Other threads may only execute and read the clocks. */
public interface Loop extends Executor {
    long NEVER = Long.MAX_VALUE;

    /** Monotonic time. It is positive and far from overflow, so times compare as plain numbers. */
    long nanos();

    long wallMillis();

    /** Runs a task once {@link #nanos} has reached {@code time}. */
    Timer at(long time, Runnable task);

    default Timer after(Duration delay, Runnable task) {
        return at(nanos() + delay.toNanos(), task);
    }

    /** A new thread, for calls that block. */
    Executor thread(String name);

    RandomGenerator random();

    default String randomId() {
        return Ids.from(random());
    }

    interface Timer {
        Timer NONE = () -> {};

        void cancel();
    }
}
