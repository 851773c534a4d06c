package dev.leasehold.bench.report;

import dev.leasehold.bench.load.Load;
import dev.leasehold.bench.load.Sample;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The repeats of one measurement. Each figure is the median over them. */
public record Runs(List<Sample> samples) {
    public Runs {
        if (samples.stream().anyMatch(sample -> sample.perSecond() == 0)) {
            throw new IllegalStateException("a run was too short for any cycle to finish; raise --length");
        }
    }

    public static Runs of(Load load, Duration warmUp, Duration length, int repeats) {
        load.run(warmUp);
        return new Runs(Stream.generate(() -> load.run(length)).limit(repeats).toList());
    }

    public double perSecond() {
        return median(Sample::perSecond);
    }

    public double p50Millis() {
        return median(Sample::p50Millis);
    }

    public double p99Millis() {
        return median(Sample::p99Millis);
    }

    public long allCycles() {
        return samples.stream().mapToLong(Sample::allCycles).sum();
    }

    String spread() {
        DoubleSummaryStatistics rates =
                samples.stream().mapToDouble(Sample::perSecond).summaryStatistics();
        return samples.size() == 1 ? "" : Report.format("%,.0f to %,.0f", rates.getMin(), rates.getMax());
    }

    /** The least and the greatest ratio of a run to the other's run of the same turn. */
    String ratiosTo(Runs other) {
        DoubleSummaryStatistics ratios = IntStream.range(0, samples.size())
                .mapToDouble(turn ->
                        samples.get(turn).perSecond() / other.samples.get(turn).perSecond())
                .summaryStatistics();
        return samples.size() == 1 ? "" : Report.format(" (%.2f to %.2f)", ratios.getMin(), ratios.getMax());
    }

    private double median(ToDoubleFunction<Sample> figure) {
        double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
