package dev.leasehold.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Pods;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Workloads;
import dev.leasehold.testbed.Programs;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@ClusterTest
@Isolated
class OperatorLifecycleTest {
    private static final String CRD = "distributedlocks.leasehold.dev";

    @AfterEach
    void restoreTheChart() {
        Cluster.installChart();
    }

    @Test
    void anUpgradeARenewalAndALostReplicaDisturbNothing(Sandbox sandbox, @TempDir Path folder) throws IOException {
        Contest contest = new Contest(sandbox, "{lease: {ttl: 8s}}");
        String pods = sandbox.kubectl("get", "pods", "-o", "jsonpath={.items[*].metadata.uid}");
        String chart = chartWithAFurtherField(folder).toString();
        String certificate = certificate();

        List<String> failures = Operators.failedAdmissionsDuring(sandbox, () -> {
            Cluster.kubectl("delete", "secret", "leasehold-webhook", "--namespace", Cluster.OPERATOR_NAMESPACE);
            Cluster.await("a new certificate")
                    .ignoreExceptions()
                    .until(() -> !certificate().equals(certificate));
            Cluster.helm(
                    "upgrade",
                    Cluster.RELEASE,
                    chart,
                    "--namespace",
                    Cluster.OPERATOR_NAMESPACE,
                    "--reuse-values",
                    "--set",
                    "backends.redis.tag=next",
                    "--wait");
            String leader = Pods.name(Operators.leader());
            Cluster.kubectl("delete", "pod", leader, "--namespace", Cluster.OPERATOR_NAMESPACE);
            assertThat(Pods.name(Operators.leader())).isNotEqualTo(leader);
        });

        // A connection may be cut as a replica exits, which a controller retries. Trust must never lapse.
        assertThat(failures).hasSizeLessThan(4).noneMatch(failure -> failure.contains("x509"));
        Locks.edit(sandbox, "job", "{further: field}").orThrow();
        assertThat(awaitObserved(sandbox).at("/spec/further").asText()).isEqualTo("field");
        assertThat(sandbox.kubectl("get", "statefulset", "-o", "jsonpath={..image}"))
                .endsWith("redis:next");
        contest.assertUndisturbed();
        assertThat(sandbox.kubectl("get", "pods", "-o", "jsonpath={.items[*].metadata.uid}"))
                .isEqualTo(pods);
    }

    private static String certificate() {
        return Cluster.client()
                .secrets()
                .inNamespace(Cluster.OPERATOR_NAMESPACE)
                .withName("leasehold-webhook")
                .require()
                .getData()
                .get("tls.crt");
    }

    private static Path chartWithAFurtherField(Path folder) throws IOException {
        Path chart = folder.resolve("chart");
        Programs.run(List.of(
                "cp", "-r", Programs.projectRoot().resolve("helm/leasehold").toString(), chart.toString()));
        Path file = chart.resolve("files/crd.yaml");
        JsonNode crd = Serialization.unmarshal(Files.readString(file), JsonNode.class);
        crd.withObject("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/further")
                .put("type", "string");
        Files.writeString(file, crd.toString());
        return chart;
    }

    private static JsonNode awaitObserved(Sandbox sandbox) {
        return Cluster.await("observedGeneration to catch up")
                .until(
                        () -> sandbox.lock("job"),
                        lock -> lock.at("/status/observedGeneration").equals(lock.at("/metadata/generation")));
    }

    @Test
    void anEditIsSeenAfterTheApiServerRestarts(Sandbox sandbox) {
        sandbox.applyLock("job", "{backend: {redis: {storage: {storageClassName: none}}}}");
        awaitObserved(sandbox);

        Cluster.restartApiServer();
        Locks.edit(sandbox, "job", "{lease: {maxHold: 1h}}").orThrow();

        assertThat(awaitObserved(sandbox).at("/status/observedGeneration").asInt())
                .isEqualTo(2);
    }

    @Test
    void withTheChartUninstalledSentinelFailsOverAndNamespacesAreDeleted(Sandbox group, Sandbox early, Sandbox late) {
        group.applyLock("job", "{lease: {ttl: 3s}, backend: {redis: {mode: sentinel}}}");
        for (Sandbox doomed : List.of(early, late)) {
            doomed.applyLock("job", "{backend: {redis: {nodeSelector: {no-such: node}}}}");
            Locks.awaitReason(doomed, "job", "Unschedulable");
        }
        Cluster.client().namespaces().withName(early.name()).delete();
        Members members = new Members(group, "leasehold-sentinel");
        members.awaitReady();
        awaitGone(early);

        Cluster.helm("uninstall", Cluster.RELEASE, "--namespace", Cluster.OPERATOR_NAMESPACE, "--wait");
        Cluster.await("the operator to go").until(() -> Cluster.operatorPods().isEmpty());
        assertThat(Cluster.kubectl("get", "crd", CRD, "-o", "name")).endsWith(CRD);
        Cluster.client().namespaces().withName(late.name()).delete();
        String first = members.primary(members.names().getFirst());
        String witness = members.names().stream()
                .filter(name -> !name.equals(first))
                .findFirst()
                .orElseThrow();
        members.remove(List.of(first));
        String chosen = members.awaitPrimaryOtherThan(first, witness);
        members.bringBack();
        awaitGone(late);

        Cluster.installChart();
        Locks.edit(group, "job", "{lease: {maxHold: 1h}}").orThrow();
        awaitObserved(group);
        group.awaitReady("job");
        members.awaitOnlyPrimary(chosen);
    }

    private static void awaitGone(Sandbox sandbox) {
        Cluster.await(sandbox.name() + " to go")
                .until(() ->
                        Cluster.client().namespaces().withName(sandbox.name()).get() == null);
    }

    @Test
    @Tag("long")
    void anInstallationLimitedToANamespaceLeavesTheOthersAlone(Sandbox served, Sandbox other) {
        Cluster.installChart("--set", "namespaces={" + served.name() + "}");
        Cluster.await("the old replicas to go")
                .until(() -> Cluster.operatorPods().size() == 2);
        other.applyLock("job", "{}");

        new Contest(served, "{lease: {ttl: 8s}}").assertUndisturbed();

        assertThat(other.lock("job").has("status")).isFalse();
        assertThat(other.create(Workloads.pod("plain", "job", Workloads.IDLE))
                        .getSpec()
                        .getInitContainers())
                .isEmpty();
        assertThat(other.tryKubectl(
                                "auth",
                                "can-i",
                                "get",
                                "secrets",
                                "--as=system:serviceaccount:leasehold-system:leasehold-operator")
                        .output())
                .isEqualTo("no");
    }
}
