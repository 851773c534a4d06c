package dev.leasehold.locks.loop;

import java.time.Duration;

/** A task with at most one time at which it is next due. */
public final class Alarm {
    private final Loop loop;
    private final Runnable task;
    private Loop.Timer timer = Loop.Timer.NONE;
    private long due = Loop.NEVER;

    public Alarm(Loop loop, Runnable task) {
        this.loop = loop;
        this.task = task;
    }

    public void setAt(long time) {
        if (time != due) {
            timer.cancel();
            due = time;
            timer = loop.at(time, () -> {
                due = Loop.NEVER;
                task.run();
            });
        }
    }

    /** Makes it due after this delay, unless it is due sooner. */
    public void within(Duration delay) {
        setAt(Math.min(due, loop.nanos() + delay.toNanos()));
    }

    public void cancel() {
        setAt(Loop.NEVER);
    }
}
