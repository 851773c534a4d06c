package dev.leasehold.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Pods;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.cluster.Workloads;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import org.junit.jupiter.api.Test;

@ClusterTest
class ProvisioningTest {
    private static final String SERVER = "leasehold-redis-0";

    @Test
    void driftIsRepairedAndTheDataStays(Sandbox sandbox) {
        sandbox.applyLock("job", "{lease: {ttl: 3s}}");
        sandbox.awaitReady("job");
        sandbox.exec(SERVER, "server", "redis-cli set marker kept").orThrow();

        sandbox.kubectl("scale", "statefulset", "leasehold-redis", "--replicas=0");
        sandbox.kubectl("patch", "secret", "leasehold-lock-job", "--patch", "stringData: {lock.yaml: spoilt}");
        Cluster.await("the edits to be undone").untilAsserted(() -> {
            assertThat(sandbox.kubectl("get", "statefulset", "-o", "jsonpath={.items[0].spec.replicas}"))
                    .isEqualTo("1");
            assertThat(Locks.settings(sandbox, "job")).contains("DistributedLock");
        });

        List<String> parts = List.of(
                "statefulset/leasehold-redis",
                "service/" + SERVER,
                "networkpolicy/leasehold-redis",
                "secret/leasehold-lock-job");
        String server = sandbox.pod(SERVER).getMetadata().getUid();
        parts.forEach(part -> sandbox.kubectl("delete", part));
        parts.forEach(part -> sandbox.kubectl("wait", "--for=create", part, "--timeout=2m"));
        awaitNewServer(sandbox, server);
        Locks.awaitReason(sandbox, "job", "Available");
        assertThat(sandbox.exec(SERVER, "server", "redis-cli get marker").output())
                .isEqualTo("kept");
    }

    @Test
    void locksShareABackendWhichTheOldestShapesAndTheLastTakesAway(Sandbox sandbox) {
        sandbox.applyLock("a", "{lease: {ttl: 3s}}");
        sandbox.applyLock("b", "{lease: {ttl: 3s}, backend: {redis: {resources: {limits: {memory: 99Mi}}}}}");
        sandbox.awaitReady("b");
        assertThat(Locks.awaitReason(sandbox, "b", "BackendAgreed", "Overruled"))
                .contains("lock a decides resources");
        assertThat(sandbox.kubectl("get", "pods", "-o", "name")).isEqualTo("pod/" + SERVER);
        String server = sandbox.pod(SERVER).getMetadata().getUid();
        sandbox.exec(SERVER, "server", "redis-cli set marker kept").orThrow();

        sandbox.kubectl("delete", "dlock", "a");
        Locks.awaitReason(sandbox, "b", "BackendAgreed", "Agreed");
        awaitNewServer(sandbox, server);
        assertThat(sandbox.pod(SERVER)
                        .getSpec()
                        .getContainers()
                        .getFirst()
                        .getResources()
                        .getLimits())
                .containsValue(new Quantity("99Mi"));
        assertThat(sandbox.exec(SERVER, "server", "redis-cli get marker").output())
                .isEqualTo("kept");

        sandbox.kubectl("delete", "dlock", "b");
        Cluster.await("everything to be cleaned up")
                .until(() -> sandbox.kubectl("get", "all,secrets,pvc,networkpolicies", "-o", "name"), String::isEmpty);
    }

    private static void awaitNewServer(Sandbox sandbox, String oldUid) {
        Cluster.await("a new server").until(() -> {
            Pod pod = sandbox.client().pods().withName(SERVER).get();
            return pod != null && !pod.getMetadata().getUid().equals(oldUid) && Pods.ready(pod);
        });
    }

    @Test
    void aLockCreatedAgainOnAnotherStoreWaitsForTheOldPods(Sandbox sandbox) {
        String spec = "{lease: {ttl: 5s}}";
        sandbox.applyLock("keeps-the-backend", spec);
        sandbox.applyLock("job", spec);
        sandbox.awaitReady("job");
        sandbox.create(Workloads.pod("old", "job", Shifts.wrapped(Shifts.WORK)));
        Shifts.await(sandbox, 1);

        sandbox.kubectl("delete", "dlock", "job");
        sandbox.applyLock("job", spec);
        sandbox.awaitReady("job");

        sandbox.kubectl("delete", "dlock", "job");
        sandbox.applyLock("job", "{lease: {ttl: 5s}, backend: {redis: {name: other}}}");
        assertThat(Locks.awaitReason(sandbox, "job", "OldPodsRemain")).endsWith("delete them: old");
        sandbox.create(Workloads.pod("new", "job", Shifts.wrapped(Shifts.WORK)));
        Locks.awaitEvent(sandbox, "FailedMount");
        assertThat(sandbox.client().secrets().withName("leasehold-lock-job").get())
                .isNull();
        assertThat(Shifts.in(sandbox)).hasSize(1);

        sandbox.kubectl("delete", "pod", "old");
        assertThat(Shifts.await(sandbox, 2).pod()).isEqualTo("new");
    }
}
