package dev.leasehold.bench.load;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Checks a lock while it is under load. Callers that release at once, or have a key each, would never notice a broken
 * one. So two more callers compete for one more key, and hold it long enough to be caught together.
 */
public final class Exclusion {
    private static final Duration HOLD = Duration.ofMillis(100);

    private final AtomicBoolean held = new AtomicBoolean();
    private volatile boolean over;

    private Exclusion() {}

    public static <T> T during(List<? extends Locks> pods, Supplier<T> load) {
        Exclusion check = new Exclusion();
        var rivals = List.of(
                Threads.start(() -> check.compete(pods.getFirst())),
                Threads.start(() -> check.compete(pods.getLast())));
        T result;
        try {
            result = load.get();
        } finally {
            check.over = true;
        }
        for (CompletableFuture<Boolean> rival : rivals) {
            rival.orTimeout(ThreadLoad.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        }
        return result;
    }

    private boolean compete(Locks pod) throws Exception {
        try (Locks.Caller caller = pod.caller()) {
            do {
                Locks.Held lock = caller.acquire("checked");
                require(!held.getAndSet(true));
                Threads.sleep(HOLD);
                held.set(false);
                lock.release();
            } while (!over);
        }
        return true;
    }

    static void require(boolean alone) {
        if (!alone) {
            throw new IllegalStateException("two callers held one key at once");
        }
    }
}
