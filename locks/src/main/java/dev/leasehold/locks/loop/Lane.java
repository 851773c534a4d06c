package dev.leasehold.locks.loop;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Makes blocking calls on a thread of its own, and hands their outcomes back to the loop. */
public final class Lane {
    private final Loop loop;
    private final Executor thread;

    public Lane(Loop loop, String name) {
        this.loop = loop;
        this.thread = loop.thread(name);
    }

    public <T> void call(Supplier<T> call, Consumer<T> done, Consumer<RuntimeException> failed) {
        thread.execute(() -> {
            Runnable outcome;
            try {
                T result = call.get();
                outcome = () -> done.accept(result);
            } catch (RuntimeException e) {
                outcome = () -> failed.accept(e);
            }
            loop.execute(outcome);
        });
    }
}
