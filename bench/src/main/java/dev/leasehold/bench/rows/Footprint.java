package dev.leasehold.bench.rows;

import dev.leasehold.bench.load.HttpLoad;
import dev.leasehold.bench.load.Threads;
import dev.leasehold.bench.load.Work;
import dev.leasehold.bench.report.Report;
import dev.leasehold.bench.report.Table;
import dev.leasehold.testbed.Deployment;
import java.time.Duration;
import java.util.Arrays;

/** What one sidecar costs, with one lock on Redis under the default ttl. */
final class Footprint implements Row {
    @Override
    public String name() {
        return "footprint";
    }

    @Override
    public void measure(Stage stage, Settings settings, Report report) {
        Deployment redis = stage.use(Servers.REDIS);
        Table costs = report.table("Costs of a sidecar", "Cost", "Figure", "Unit");

        double[] launches = new double[2 * settings.repeats() + 1];
        for (int launch = 0; launch < launches.length; launch++) {
            try (Sidecars sidecars = new Sidecars(redis, Settings.DEFAULT_TTL).start(1)) {
                launches[launch] = sidecars.firstAnswerAfter().toMillis() / 1e3;
            }
        }
        Arrays.sort(launches);
        costs.add("Launch to first answer, median of " + launches.length, launches[launches.length / 2], "s");

        try (Sidecars sidecars = new Sidecars(redis, Settings.DEFAULT_TTL).start(1)) {
            sidecars.awaitGranting();
            // Whole renewal intervals, so that each figure has the same number of renewals in it.
            Duration idle = Settings.DEFAULT_TTL.dividedBy(3).multipliedBy(settings.repeats() * 2L - 1);
            Duration before = sidecars.cpuTime();
            Threads.sleep(idle);
            Duration used = sidecars.cpuTime().minus(before);
            costs.add(
                    "Idle CPU, over " + idle.toSeconds() + " s",
                    1000.0 * used.toNanos() / idle.toNanos(),
                    "millicores");
            costs.add("Resident memory, idle", sidecars.peakMegabytes(), "MiB");

            new HttpLoad(new Work(64, 1, Work.Keys.NEW), sidecars.ports(), sidecars.lock()).run(settings.warmUp());
            costs.add("Resident memory, at its peak under full load", sidecars.peakMegabytes(), "MiB");
        }
    }
}
