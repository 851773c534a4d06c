package dev.leasehold.locks.simulation;

import dev.leasehold.locks.loop.Loop;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** One process's loop and clocks. It can be paused, suspended or killed, and its clocks drift and jump. */
final class Machine implements Loop {
    private static final Duration USUAL_LATENCY = Duration.ofMillis(2);

    long wallOffsetMillis;
    Duration longestLatency = USUAL_LATENCY;
    private final World world;
    private final double rate;
    private long suspendedNanos;
    private long pausedUntil;
    private long replyDelay;
    private boolean dead;

    Machine(World world) {
        this.world = world;
        this.rate = 1 + world.random.nextDouble(-0.01, 0.01);
    }

    void pause(long nanos) {
        pausedUntil = Math.max(pausedUntil, world.now() + nanos);
    }

    /** A pause during which the monotonic clock stands still. */
    void suspend(long nanos) {
        if (pausedUntil <= world.now()) {
            pause(nanos);
            suspendedNanos += nanos;
        }
    }

    void kill() {
        dead = true;
    }

    boolean dead() {
        return dead;
    }

    void heal() {
        longestLatency = USUAL_LATENCY;
    }

    @Override
    public void execute(Runnable task) {
        run(world.now() + replyDelay, task);
    }

    @Override
    public long nanos() {
        return 1 + (long) ((world.now() - suspendedNanos) * rate);
    }

    @Override
    public long wallMillis() {
        return World.FIRST_WALL_MILLIS + world.now() / 1_000_000 + wallOffsetMillis;
    }

    @Override
    public Timer at(long time, Runnable task) {
        if (time == NEVER) {
            return Timer.NONE;
        }
        boolean[] cancelled = {false};
        whenDue(time, cancelled, task);
        return () -> cancelled[0] = true;
    }

    /** A call reaches the store after one delay, and its outcome reaches the loop after another. */
    @Override
    public Executor thread(String name) {
        long[] freeAt = {0};
        return call -> {
            long arrives = Math.max(freeAt[0], world.now()) + world.upTo(longestLatency);
            long reply = world.upTo(longestLatency);
            freeAt[0] = arrives + reply;
            world.at(arrives, () -> {
                replyDelay = reply;
                call.run();
                replyDelay = 0;
            });
        };
    }

    @Override
    public RandomGenerator random() {
        return world.random;
    }

    private void whenDue(long time, boolean[] cancelled, Runnable task) {
        run(world.now() + 1 + (long) (Math.max(0, time - nanos()) / rate), () -> {
            if (cancelled[0]) {
                return;
            }
            if (nanos() >= time) {
                task.run();
            } else {
                whenDue(time, cancelled, task);
            }
        });
    }

    private void run(long time, Runnable task) {
        world.at(time, () -> {
            if (world.now() < pausedUntil) {
                run(pausedUntil, task);
            } else if (!dead) {
                task.run();
            }
        });
    }
}
