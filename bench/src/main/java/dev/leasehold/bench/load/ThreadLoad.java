package dev.leasehold.bench.load;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A thread for each caller. */
public record ThreadLoad(int callers, IntFunction<Cycle> cycleOfCaller) implements Load {
    static final Duration PATIENCE = Duration.ofMinutes(1);

    public interface Cycle extends AutoCloseable {
        void run() throws Exception;

        @Override
        default void close() {}
    }

    /** Callers of a library that acquire and release at once. */
    public static ThreadLoad locking(Work work, List<? extends Locks> pods) {
        AtomicBoolean hotKeyHeld = new AtomicBoolean();
        return new ThreadLoad(work.callers(), number -> {
            Locks.Caller caller = pods.get(number % pods.size()).caller();
            return new Cycle() {
                @Override
                public void run() throws Exception {
                    Locks.Held held = caller.acquire(work.key(number));
                    if (work.keys() == Work.Keys.ONE) {
                        Exclusion.require(!hotKeyHeld.getAndSet(true));
                        hotKeyHeld.set(false);
                    }
                    held.release();
                }

                @Override
                public void close() {
                    caller.close();
                }
            };
        });
    }

    @Override
    public Sample run(Duration length) {
        Sample.Window window = Sample.Window.after(callers, length);
        List<CompletableFuture<Sample.Recorder>> running = IntStream.range(0, callers)
                .mapToObj(caller -> Threads.start(() -> repeat(caller, window))
                        .orTimeout(length.plus(PATIENCE).toMillis(), TimeUnit.MILLISECONDS))
                .toList();
        return Sample.of(length, running.stream().map(CompletableFuture::join).toList());
    }

    private Sample.Recorder repeat(int caller, Sample.Window window) throws Exception {
        Sample.Recorder recorder = new Sample.Recorder(window);
        try (Cycle cycle = cycleOfCaller.apply(caller)) {
            while (!window.isOver()) {
                long began = System.nanoTime();
                cycle.run();
                recorder.finished(began);
            }
        }
        return recorder;
    }
}
