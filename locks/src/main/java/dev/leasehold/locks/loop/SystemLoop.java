package dev.leasehold.locks.loop;

import java.security.SecureRandom;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.slf4j.LoggerFactory;

/** The machine's clocks, on a single-threaded executor such as a server's event loop. */
public final class SystemLoop implements Loop {
    private final ScheduledExecutorService executor;
    private final long origin = System.nanoTime() - 1;
    private final RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());

    public SystemLoop(ScheduledExecutorService executor) {
        this.executor = executor;
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(logged(task));
    }

    @Override
    public long nanos() {
        return System.nanoTime() - origin;
    }

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public Timer at(long time, Runnable task) {
        if (time == NEVER) {
            return Timer.NONE;
        }
        Future<?> scheduled = executor.schedule(logged(task), time - nanos(), TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    /** The thread ends when it has long been idle, so nothing needs to close it. */
    @Override
    public Executor thread(String name) {
        var threads = Thread.ofPlatform().name(name).daemon().factory();
        return new ThreadPoolExecutor(0, 1, 10, TimeUnit.MINUTES, new EagerQueue(), threads);
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    /** An executor would keep the failure in a future that nobody reads. */
    private static Runnable logged(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException e) {
                LoggerFactory.getLogger(SystemLoop.class).error("a task of the lock engine failed", e);
            }
        };
    }
}
