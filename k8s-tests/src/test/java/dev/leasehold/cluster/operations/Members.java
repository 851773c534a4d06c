package dev.leasehold.cluster.operations;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.Pods;
import dev.leasehold.cluster.Sandbox;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import java.util.List;

/** The three servers of a provisioned backend. */
record Members(Sandbox sandbox, String backend) {
    List<String> names() {
        return List.of(backend + "-0", backend + "-1", backend + "-2");
    }

    void awaitReady() {
        Cluster.await("the servers of " + backend)
                .until(() ->
                        sandbox.client().pods().withLabel("leasehold.dev/backend", backend).list().getItems().stream()
                                        .filter(Pods::ready)
                                        .count()
                                == 3);
    }

    /** Deletes these pods. A quota keeps them away until {@link #bringBack}. */
    void remove(List<String> pods) {
        sandbox.create(new ResourceQuotaBuilder()
                .withNewMetadata()
                .withName("no-pods")
                .endMetadata()
                .withNewSpec()
                .addToHard("pods", new Quantity("0"))
                .endSpec()
                .build());
        Cluster.await("the quota to apply")
                .until(() -> !sandbox.client()
                        .resourceQuotas()
                        .withName("no-pods")
                        .require()
                        .getStatus()
                        .getHard()
                        .isEmpty());
        pods.forEach(pod -> sandbox.client().pods().withName(pod).delete());
        Cluster.await(pods + " to go")
                .until(() -> pods.stream()
                        .allMatch(pod -> sandbox.client().pods().withName(pod).get() == null));
    }

    void wipe(List<String> removed) {
        removed.forEach(pod -> sandbox.kubectl("delete", "pvc", "data-" + pod));
    }

    void bringBack() {
        sandbox.kubectl("delete", "resourcequota", "no-pods");
        // Any edit ends the controller's back-off.
        sandbox.kubectl("annotate", "--overwrite", "statefulset", backend, "nudge=" + System.nanoTime());
        awaitReady();
    }

    String redis(String pod, String command) {
        return sandbox.exec(pod, "server", "redis-cli " + command).orThrow();
    }

    /** The primary according to that member's Sentinel. */
    String primary(String asked) {
        return redis(asked, "-p 26379 sentinel get-master-addr-by-name leasehold")
                .split("\\.", -1)[0];
    }

    String awaitPrimaryOtherThan(String old, String asked) {
        return Cluster.await("a failover from " + old).until(() -> primary(asked), primary -> !primary.equals(old));
    }

    void awaitOnlyPrimary(String primary) {
        Cluster.await(primary + " to be the only primary")
                .until(
                        () -> names().stream()
                                .filter(pod -> redis(pod, "role").startsWith("master"))
                                .toList(),
                        List.of(primary)::equals);
    }

    String zooKeeperLeader() {
        String ask = "bash -c 'exec 3<>/dev/tcp/127.0.0.1/2181; echo srvr >&3; cat <&3'";
        return names().stream()
                .filter(pod -> sandbox.exec(pod, "server", ask).output().contains("Mode: leader"))
                .findAny()
                .orElseThrow();
    }
}
