package dev.leasehold.bench.rows;

import dev.leasehold.bench.load.Exclusion;
import dev.leasehold.bench.load.HttpLoad;
import dev.leasehold.bench.load.Load;
import dev.leasehold.bench.load.Locks;
import dev.leasehold.bench.load.Sample;
import dev.leasehold.bench.load.ThreadLoad;
import dev.leasehold.bench.load.Work;
import dev.leasehold.bench.report.Report;
import dev.leasehold.bench.report.Runs;
import dev.leasehold.testbed.Deployment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Leasehold and its peers on the same work and the same servers. They take turns, so that noise falls on all alike. */
record Comparison(String name, Servers servers, Work work, List<Peer> peers) implements Row {
    private static final class Contender {
        final String title;
        final List<? extends Locks> pods;
        final Load load;
        final List<Sample> samples = new ArrayList<>();
        long serverWork;

        Contender(String title, List<? extends Locks> pods, Load load) {
            this.title = title;
            this.pods = pods;
            this.load = load;
        }

        Sample run(Duration length) {
            return Exclusion.during(pods, () -> load.run(length));
        }
    }

    @Override
    public void measure(Stage stage, Settings settings, Report report) throws Exception {
        Deployment deployment = stage.use(servers);
        List<Contender> contenders = new ArrayList<>();
        try (Sidecars sidecars = new Sidecars(deployment, settings.ttl()).start(work.pods())) {
            // The peers warm up first, during the new lock's quiet period.
            for (Peer peer : peers) {
                List<Locks> pods = Stream.generate(() -> peer.connect(servers, deployment))
                        .limit(work.pods())
                        .toList();
                contenders.add(new Contender(peer.title, pods, ThreadLoad.locking(work, pods)));
                contenders.getLast().run(settings.warmUp());
            }
            sidecars.awaitGranting();
            Load ours = new HttpLoad(work, sidecars.ports(), sidecars.lock());
            contenders.addFirst(new Contender("Leasehold", sidecars.pods(), ours));
            contenders.getFirst().run(settings.warmUp());

            for (int repeat = 0; repeat < settings.repeats(); repeat++) {
                for (Contender contender : contenders) {
                    long before = servers.work(deployment);
                    contender.samples.add(contender.run(settings.length()));
                    contender.serverWork += servers.work(deployment) - before;
                }
            }
            report.compare(
                    servers.title + ", " + work,
                    contenders.stream().map(this::entry).toList(),
                    sidecars.peakMegabytes());
        } finally {
            contenders.forEach(contender -> contender.pods.forEach(Locks::close));
        }
    }

    private Report.Entry entry(Contender contender) {
        Runs runs = new Runs(contender.samples);
        String perCycle = contender.title.equals(Peer.ETCD.title)
                ? ""
                : Report.format("%.2f %s", (double) contender.serverWork / runs.allCycles(), servers.unit);
        return new Report.Entry(contender.title, runs, perCycle);
    }
}
