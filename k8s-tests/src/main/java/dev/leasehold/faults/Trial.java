package dev.leasehold.faults;

import dev.leasehold.faults.history.Crew;
import dev.leasehold.faults.history.Event;
import dev.leasehold.faults.history.History;
import dev.leasehold.faults.nemesis.BackendFaults;
import dev.leasehold.faults.nemesis.Fault;
import dev.leasehold.faults.nemesis.Nemesis;
import dev.leasehold.faults.nemesis.Pod;
import dev.leasehold.faults.nemesis.Stage;
import dev.leasehold.faults.work.Client;
import dev.leasehold.faults.work.ScheduledJob;
import dev.leasehold.faults.work.Workload;
import dev.leasehold.testbed.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Three sidecars on one backend, under work and faults until there has been enough of both. Then everything is healed,
 * every key is asked for once more, and the history is judged.
 *
 * @param launcher that of a broken sidecar, which need not recover; null for the sidecar as it was built
 */
record Trial(
        String name,
        String backend,
        long seed,
        Set<Fault.Kind> kinds,
        @Nullable Path launcher,
        long operationsPerFault,
        Predicate<History> enough) {
    /** Short, so that faults can come quickly. */
    static final Duration TTL = Duration.ofSeconds(2);

    static Trial of(String backend, long seed, long faults, long operations) {
        return new Trial(
                backend,
                backend,
                seed,
                EnumSet.allOf(Fault.Kind.class),
                null,
                Math.ceilDiv(operations, faults),
                history -> history.faults() >= faults && history.operations() >= operations);
    }

    Report run() {
        History history = new History();
        boolean ordered = !backend.equals("redlock");
        try (Stage stage = new Stage(backend);
                ScheduledJob job = new ScheduledJob(history)) {
            List<Pod> pods = Stream.of("a", "b", "c")
                    .map(pod -> new Pod(pod, stage, yaml -> Workload.manifests(pod, yaml, TTL, ordered, job.port())))
                    .toList();
            List<Client> clients = pods.stream()
                    .map(pod -> new Client(pod.name(), pod.sidecar().port(), history))
                    .toList();
            try {
                RuntimeException failure = null;
                try {
                    perform(stage, pods, new Workload(clients, history, TTL, ordered), history);
                } catch (RuntimeException e) {
                    failure = e;
                }
                Map<String, Server> logs = new LinkedHashMap<>();
                pods.forEach(pod -> logs.put("pod-" + pod.name(), pod.sidecar()));
                stage.deployment().servers().forEach(server -> logs.put("server-" + server.port(), server));
                return Report.of(name, seed, history, failure, logs);
            } finally {
                clients.forEach(Client::close);
                pods.forEach(Pod::close);
            }
        }
    }

    private void perform(Stage stage, List<Pod> pods, Workload workload, History history) {
        List<List<Fault>> podFaults = pods.stream().map(Pod::faults).toList();
        List<Fault> backendFaults = new ArrayList<>(BackendFaults.of(stage));
        if (kinds.contains(Fault.Kind.STEP_SERVER_CLOCK)) {
            podFaults.getLast().addAll(pods.getLast().clockFaults());
            backendFaults.add(BackendFaults.clockFault(stage));
        }
        for (Pod pod : pods) {
            if (launcher != null) {
                pod.sidecar().useLauncher(launcher);
            }
            // Sidecars live for seconds here, so optimising their code would only take time from the work.
            pod.sidecar().environment().put("LEASEHOLD_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
            pod.sidecar().launch();
        }
        pods.forEach(pod -> pod.sidecar().awaitStarted());

        long ownSeed = seed * 31 + name.hashCode();
        try (Crew callers = new Crew(ownSeed);
                Crew saboteurs = new Crew(ownSeed + 1)) {
            workload.startOn(callers, operationsPerFault);
            Nemesis nemesis = new Nemesis(saboteurs, history, TTL, operationsPerFault);
            podFaults.forEach(faults -> nemesis.track(chosen(faults), 0.5, 3.5));
            nemesis.track(chosen(backendFaults), 2, 5);
            saboteurs.repeat(random -> {
                Crew.sleepUpTo(TTL.multipliedBy(6).toMillis(), random);
                if (random.nextBoolean()) {
                    workload.killCaller(random);
                } else {
                    workload.pauseCaller(random);
                }
            });
            for (int second = 1; !enough.test(history) && !callers.failed() && !saboteurs.failed(); second++) {
                Crew.sleep(Duration.ofSeconds(1));
                if (second % 60 == 0) {
                    System.err.printf(
                            "(%s so far: %d faults, %d operations)%n", name, history.faults(), history.operations());
                }
            }
        }
        if (launcher == null) {
            workload.recover();
        }
        for (Pod pod : pods) {
            pod.sidecar()
                    .log()
                    .lines()
                    .filter(line -> line.contains(" ERROR "))
                    .forEach(line -> history.add(new Event.LoggedError(pod.name(), line, history.now())));
        }
    }

    private List<Fault> chosen(List<Fault> faults) {
        return faults.stream().filter(fault -> kinds.contains(fault.kind())).toList();
    }
}
