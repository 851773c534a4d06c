package dev.leasehold.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.Pods;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.cluster.Workloads;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The operator's replicas. */
final class Operators {
    private Operators() {}

    static Pod leader() {
        return Cluster.await("an operator to lead")
                .until(
                        () -> {
                            String holder = Cluster.client()
                                    .leases()
                                    .inNamespace(Cluster.OPERATOR_NAMESPACE)
                                    .withName(Cluster.RELEASE)
                                    .require()
                                    .getSpec()
                                    .getHolderIdentity();
                            return Cluster.operatorPods().stream()
                                    .filter(pod ->
                                            Pods.ready(pod) && Pods.name(pod).equals(holder))
                                    .findAny();
                        },
                        Optional::isPresent)
                .orElseThrow();
    }

    static String metrics(Pod operator) {
        return Cluster.kubectl(
                "get",
                "--raw",
                "/api/v1/namespaces/%s/pods/%s:8080/proxy/metrics"
                        .formatted(Cluster.OPERATOR_NAMESPACE, Pods.name(operator)));
    }

    /** Has the API server admit a labelled pod without creating it, and throws unless it got its sidecar. */
    static void admitPod(Sandbox sandbox) {
        Pod admitted = sandbox.client()
                .resource(Workloads.pod("probe", Shifts.LOCK, Workloads.IDLE))
                .dryRun()
                .create();
        assertThat(admitted.getSpec().getInitContainers())
                .map(Container::getName)
                .containsExactly("leasehold");
    }

    /** Admits pods without pause while the work runs, and gives the failures. */
    static List<String> failedAdmissionsDuring(Sandbox sandbox, Runnable work) {
        List<String> failures = new ArrayList<>();
        CompletableFuture<Void> working = CompletableFuture.runAsync(work, Thread::startVirtualThread);
        Cluster.await("the work to end")
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(100))
                .until(() -> {
                    try {
                        admitPod(sandbox);
                    } catch (KubernetesClientException e) {
                        failures.add(e.getMessage());
                    }
                    return working.isDone();
                });
        working.join();
        return failures;
    }
}
