package dev.leasehold.bench.rows;

import dev.leasehold.bench.load.HttpConnection;
import dev.leasehold.bench.load.SidecarLocks;
import dev.leasehold.bench.load.Threads;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.Folders;
import dev.leasehold.testbed.Programs;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Sidecars that share some locks, started by the shipped launcher. The locks are new, so no row inherits anything. */
final class Sidecars implements AutoCloseable {
    private static final AtomicInteger GROUPS = new AtomicInteger();
    private static final String MUTEX = "mutex";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final int group = GROUPS.incrementAndGet();
    private final Deployment deployment;
    private final Duration ttl;
    private final StringBuilder manifests = new StringBuilder();
    private final List<SidecarProcess> processes = new ArrayList<>();
    private boolean roomy;
    private Duration firstAnswerAfter = Duration.ZERO;

    Sidecars(Deployment deployment, Duration ttl) {
        this.deployment = deployment;
        this.ttl = ttl;
        withLock(MUTEX, "", "");
    }

    /** Adds a lock, with a further line under {@code spec.lease} and one under {@code spec}. */
    Sidecars withLock(String role, String leaseLine, String specLine) {
        manifests.append(SidecarProcess.manifest(
                lock(role),
                deployment.backendYaml(),
                "lease:",
                "  ttl: " + ttl.toMillis() + "ms",
                "  " + leaseLine,
                specLine));
        return this;
    }

    /** Raises the limit on leases and waiters, and the heap to fit. */
    Sidecars roomy() {
        roomy = true;
        return this;
    }

    /** Starts this many more, one after another. */
    Sidecars start(int count) {
        for (int started = 0; started < count; started++) {
            var sidecar = new SidecarProcess("pod-" + processes.size(), manifests.toString(), deployment);
            sidecar.environment().put("LEASEHOLD_LOG_LEVEL", "warn");
            if (roomy) {
                sidecar.environment().put("LEASEHOLD_LIMIT", "200000");
                sidecar.environment().put("LEASEHOLD_JAVA_OPTIONS", "-Xmx512m");
            }
            processes.add(sidecar);
            long launched = System.nanoTime();
            sidecar.launch();
            while (!answers(sidecar)) {
                if (!sidecar.running() || System.nanoTime() - launched > PATIENCE.toNanos()) {
                    throw new IllegalStateException("the sidecar did not start:\n" + sidecar.log());
                }
                Threads.sleep(Duration.ofMillis(5));
            }
            firstAnswerAfter = Duration.ofNanos(System.nanoTime() - launched);
        }
        return this;
    }

    private static boolean answers(SidecarProcess sidecar) {
        try (HttpConnection http = new HttpConnection(sidecar.port())) {
            return http.call("GET", "/v1/locks").status() == 200;
        } catch (UncheckedIOException notYet) {
            return false;
        }
    }

    /** Waits out the quiet period. */
    void awaitGranting() {
        for (SidecarProcess sidecar : processes) {
            sidecar.awaitStarted();
            try (HttpConnection http = new HttpConnection(sidecar.port())) {
                String acquire = "/v1/locks/" + lock() + "/first?wait="
                        + ttl.plus(PATIENCE).toSeconds() + "s";
                http.call("DELETE", http.call("POST", acquire).expect(201).header("location"))
                        .expect(204);
            }
        }
    }

    /** The lock with default settings. */
    String lock() {
        return lock(MUTEX);
    }

    String lock(String role) {
        return role + "-" + group;
    }

    List<Integer> ports() {
        return processes.stream().map(SidecarProcess::port).toList();
    }

    List<SidecarLocks> pods() {
        return ports().stream().map(port -> new SidecarLocks(port, lock())).toList();
    }

    /** Of the one that was started last. */
    Duration firstAnswerAfter() {
        return firstAnswerAfter;
    }

    /** The most that any of them has had resident. */
    long peakMegabytes() {
        return processes.stream()
                .mapToLong(sidecar -> Servers.number(Folders.read(proc(sidecar).resolve("status")), "VmHWM") / 1024)
                .max()
                .orElseThrow();
    }

    /** Of the first one. */
    Duration cpuTime() {
        return processes.getFirst().process().info().totalCpuDuration().orElseThrow();
    }

    /** Of the first one, after a full collection. */
    long liveHeapBytes() {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        String pid = Long.toString(processes.getFirst().process().pid());
        String histogram =
                Programs.run(List.of(jcmd, pid, "GC.class_histogram")).strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    private static Path proc(SidecarProcess sidecar) {
        return Path.of("/proc", Long.toString(sidecar.process().pid()));
    }

    @Override
    public void close() {
        for (SidecarProcess sidecar : processes) {
            System.err.print(sidecar.log());
            sidecar.close();
        }
    }
}
