package dev.leasehold.demo;

import dev.leasehold.cluster.Line;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.Folders;
import dev.leasehold.testbed.Programs;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import dev.leasehold.testbed.zookeeper.Ensemble;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Three workers on this machine, each with a sidecar of its own, over one ZooKeeper. */
final class ProcessWorkers implements Workers {
    static final String COMMAND = "run job --wait forever -- sh -c"
            + " 'while true; do echo \"$NAME working with token $LEASEHOLD_TOKEN\"; sleep 0.5; done'";

    private final Deployment zooKeeper = Ensemble.start(1);
    private final Map<String, SidecarProcess> sidecars = new LinkedHashMap<>();
    private final Map<String, Process> workers = new LinkedHashMap<>();
    private final List<Line> lines = new ArrayList<>();

    /** All workers append to it, so its order is the order in which they worked. */
    private final Path output = Folders.write(Folders.temporary().resolve("output"), "");

    ProcessWorkers() {
        String manifest = SidecarProcess.manifest("job", zooKeeper.backendYaml(), "lease: {ttl: 5s}");
        for (String name : List.of("worker-1", "worker-2", "worker-3")) {
            sidecars.put(name, new SidecarProcess(name, manifest, zooKeeper));
        }
        sidecars.values().forEach(SidecarProcess::launch);
        sidecars.values().forEach(SidecarProcess::awaitListening);
        sidecars.forEach((name, sidecar) -> workers.put(name, start(name, sidecar)));
    }

    private Process start(String name, SidecarProcess sidecar) {
        ProcessBuilder worker = new ProcessBuilder("sh", "-c", "exec ./" + COMMAND)
                .directory(Programs.projectRoot().resolve("sidecar/target").toFile())
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        worker.environment().putAll(Map.of("NAME", name, "LEASEHOLD_URL", sidecar.url()));
        try {
            return worker.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public List<Line> output() {
        Folders.read(output)
                .lines()
                .skip(lines.size())
                .map(line -> line.split(" ", 2))
                .forEachOrdered(words -> lines.add(new Line(Instant.now(), words[0], words[1])));
        return List.copyOf(lines);
    }

    @Override
    public void kill(String worker) {
        Objects.requireNonNull(workers.get(worker)).destroyForcibly();
    }

    @Override
    public void close() {
        workers.values().forEach(Process::destroy);
        workers.values().forEach(worker -> worker.onExit().join());
        sidecars.values().forEach(SidecarProcess::close);
        zooKeeper.close();
        Folders.delete(Objects.requireNonNull(output.getParent()));
    }
}
