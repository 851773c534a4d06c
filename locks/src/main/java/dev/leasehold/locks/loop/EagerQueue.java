package dev.leasehold.locks.loop;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of one thread, which stays awake for the next while they come in quick succession. Being woken takes about
 * as long as a call to a nearby server. It yields meanwhile, so it uses only a core that nothing else wants.
 */
@SuppressWarnings("serial") // Never serialised.
final class EagerQueue extends LinkedBlockingQueue<Runnable> {
    private static final long AWAKE_NANOS = 200_000;

    private boolean lastCameSoon;

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Only speed rests on the yield.
    public @Nullable Runnable poll(long timeout, TimeUnit unit) throws InterruptedException {
        long began = System.nanoTime();
        while (lastCameSoon && isEmpty() && System.nanoTime() - began < AWAKE_NANOS) {
            Thread.yield();
        }
        Runnable task = super.poll(timeout, unit);
        lastCameSoon = System.nanoTime() - began < AWAKE_NANOS;
        return task;
    }
}
