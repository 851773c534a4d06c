package dev.leasehold.bench.load;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/**
 * One run of a load.
 *
 * @param allCycles those before and after the timed stretch too, to divide a server's counters by
 */
public record Sample(double perSecond, double p50Millis, double p99Millis, long allCycles) {
    /** The stretch of a run that counts. */
    record Window(long start, long end) {
        static Window after(int callers, Duration length) {
            long start = System.nanoTime() + Duration.ofMillis(200).toNanos() + callers * 200_000L;
            return new Window(start, start + length.toNanos());
        }

        boolean isOver() {
            return System.nanoTime() - end >= 0;
        }
    }

    /** The cycles of one thread. */
    static final class Recorder {
        private final Window window;
        private final LongStream.Builder latencies = LongStream.builder();
        private long allCycles;

        Recorder(Window window) {
            this.window = window;
        }

        void finished(long began) {
            long now = System.nanoTime();
            allCycles++;
            if (now - window.start() >= 0 && now - window.end() < 0) {
                latencies.add(now - began);
            }
        }
    }

    static Sample of(Duration length, List<Recorder> recorders) {
        long[] sorted = recorders.stream()
                .flatMapToLong(recorder -> recorder.latencies.build())
                .sorted()
                .toArray();
        if (sorted.length == 0) {
            return new Sample(0, Double.NaN, Double.NaN, 0);
        }
        return new Sample(
                sorted.length * 1e9 / length.toNanos(),
                sorted[sorted.length / 2] / 1e6,
                sorted[(int) (sorted.length * 0.99)] / 1e6,
                recorders.stream().mapToLong(recorder -> recorder.allCycles).sum());
    }
}
