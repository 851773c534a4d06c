package dev.leasehold.bench.rows;

import dev.leasehold.bench.load.HttpLoad;
import dev.leasehold.bench.load.Work;
import dev.leasehold.bench.report.Report;
import dev.leasehold.bench.report.Runs;
import java.time.Duration;
import java.util.List;

/** The cost of a hand-over as one key's queue grows, and as it spreads over more sidecars. */
final class Waiters implements Row {
    private static final List<Work> SIZES = List.of(
            new Work(10, 2, Work.Keys.ONE),
            new Work(100, 2, Work.Keys.ONE),
            new Work(1_000, 2, Work.Keys.ONE),
            new Work(10_000, 2, Work.Keys.ONE),
            new Work(100, 6, Work.Keys.ONE),
            new Work(100, 20, Work.Keys.ONE));

    @Override
    public String name() {
        return "waiters";
    }

    @Override
    public void measure(Stage stage, Settings settings, Report report) {
        try (Sidecars sidecars = new Sidecars(stage.use(Servers.REDIS), settings.ttl()).roomy()) {
            for (Work work : SIZES) {
                int missing = work.pods() - sidecars.ports().size();
                sidecars.start(missing).awaitGranting();
                Duration warmUp = missing > 0 ? settings.warmUp() : settings.shortWarmUp();
                Runs runs = Runs.of(
                        new HttpLoad(work, sidecars.ports(), sidecars.lock()),
                        warmUp,
                        settings.length(),
                        settings.repeats());
                report.table("Waiters on one key, on Redis", "Waiters", "Sidecars", "Hand-overs a second", "ms each")
                        .add(work.callers(), work.pods(), Math.round(runs.perSecond()), 1000 / runs.perSecond());
            }
        }
    }
}
