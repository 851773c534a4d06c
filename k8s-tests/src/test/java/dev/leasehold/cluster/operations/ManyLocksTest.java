package dev.leasehold.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Pods;
import dev.leasehold.cluster.Sandbox;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@ClusterTest
@Isolated
@Tag("long")
class ManyLocksTest {
    private static final int LOCKS = 500;

    @Test
    void fiveHundredLocksCostNoMoreThreadsOrConnectionsThanAFew(Sandbox sandbox) {
        Pod operator = Operators.leader();
        createAndAwait(sandbox, 0, 20);
        long fewThreads = threads(operator);

        Instant began = Instant.now();
        createAndAwait(sandbox, 20, LOCKS);
        Duration took = Duration.between(began, Instant.now());

        long clients = number(
                sandbox.exec("leasehold-redis-0", "server", "redis-cli info clients")
                        .orThrow(),
                "connected_clients:");
        long peakKib = number(
                Cluster.kubectl(
                        "exec",
                        "--namespace",
                        Cluster.OPERATOR_NAMESPACE,
                        Pods.name(operator),
                        "--",
                        "cat",
                        "/proc/1/status"),
                "VmHWM:");
        System.out.printf(
                "%d locks: Ready in %d s; peak %d MiB; %d threads (%d with 20 locks); %d Redis connections%n",
                LOCKS, took.toSeconds(), peakKib / 1024, threads(operator), fewThreads, clients);
        assertThat(took).isLessThan(Duration.ofSeconds(60));
        assertThat(peakKib * 1024).isLessThan(256_000_000);
        assertThat(threads(operator)).isLessThan(fewThreads + 20);
        assertThat(clients).isLessThan(20);
        assertThat(Pods.name(Operators.leader())).isEqualTo(Pods.name(operator));
    }

    private static void createAndAwait(Sandbox sandbox, int from, int to) {
        var locks = sandbox.client().genericKubernetesResources("leasehold.dev/v1alpha1", "DistributedLock");
        for (int i = from; i < to; i++) {
            locks.resource(new GenericKubernetesResourceBuilder()
                            .withApiVersion("leasehold.dev/v1alpha1")
                            .withKind("DistributedLock")
                            .withNewMetadata()
                            .withName("lock-" + i)
                            .endMetadata()
                            .build())
                    .create();
        }
        Cluster.await(to + " Ready locks")
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> sandbox.kubectl("get", "dlock")
                                .lines()
                                .filter(line -> line.contains(" True "))
                                .count()
                        == to);
    }

    private static long threads(Pod operator) {
        return number(Operators.metrics(operator), "jvm_threads_live_threads");
    }

    private static long number(String text, String label) {
        return Pattern.compile("(?m)^" + label + "\\s*(\\d+)")
                .matcher(text)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .findFirst()
                .orElseThrow();
    }
}
