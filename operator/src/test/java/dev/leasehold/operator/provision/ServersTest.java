package dev.leasehold.operator.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.operator.Installation;
import dev.leasehold.operator.Samples;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServersTest {
    private static List<HasMetadata> objects(String backend, Installation installation, List<Pod> running) {
        DistributedLock lock = Samples.lock("{backend: " + backend + "}");
        Wish wish = Wish.of(lock).orElseThrow();
        Secret secret = Anchor.create(lock, wish);
        secret.getStringData()
                .forEach((key, value) ->
                        secret.getData().put(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8))));
        return new Servers(new Anchor(secret), wish, installation).objects(running);
    }

    private static StatefulSet statefulSet(String backend, Installation installation, List<Pod> running) {
        return (StatefulSet) objects(backend, installation, running).getLast();
    }

    @Test
    void aGroupGetsAServiceForEachMemberAPolicyAndABudget() {
        assertThat(objects("{redis: {mode: redlock, name: x}}", Samples.INSTALLATION, List.of()))
                .map(object -> object.getKind() + " " + object.getMetadata().getName())
                .containsExactly(
                        "Service leasehold-redlock-x-0",
                        "Service leasehold-redlock-x-1",
                        "Service leasehold-redlock-x-2",
                        "NetworkPolicy leasehold-redlock-x",
                        "PodDisruptionBudget leasehold-redlock-x",
                        "StatefulSet leasehold-redlock-x");
    }

    @Test
    void theLocksFieldsReachThePod() {
        var spec = statefulSet(
                        "{zookeeper: {replicas: 5, image: mine, resources: {limits: {cpu: 2}}, nodeSelector: {a: b},"
                                + " tolerations: [{key: k}], priorityClassName: high, storage: {size: 3Gi}}}",
                        Samples.INSTALLATION,
                        List.of())
                .getSpec();

        PodSpec pod = spec.getTemplate().getSpec();
        assertThat(spec.getReplicas()).isEqualTo(5);
        assertThat(spec.getVolumeClaimTemplates()
                        .getFirst()
                        .getSpec()
                        .getResources()
                        .getRequests())
                .containsValue(new Quantity("3Gi"));
        assertThat(pod.getContainers().getFirst().getImage()).isEqualTo("mine");
        assertThat(pod.getContainers().getFirst().getResources().getLimits())
                .isEqualTo(Map.of("cpu", new Quantity("2")));
        assertThat(pod.getNodeSelector()).isEqualTo(Map.of("a", "b"));
        assertThat(pod.getTolerations().getFirst().getKey()).isEqualTo("k");
        assertThat(pod.getPriorityClassName()).isEqualTo("high");
        assertThat(pod.getAffinity().getPodAntiAffinity()).isNotNull();
    }

    @Test
    void anEditOfTheLockRollsThePodsAndAnUpgradeDoesNot() {
        Installation old = Samples.INSTALLATION;
        var images = new Installation.Images("sidecar:2", "redis:2", "zookeeper:2", "Always", List.of());
        var upgraded = new Installation(old.name(), old.namespace(), old.namespaces(), images, old.sidecar(), "1h");
        List<Pod> running = List.of(new PodBuilder()
                .withMetadata(statefulSet("{redis: {}}", old, List.of())
                        .getSpec()
                        .getTemplate()
                        .getMetadata())
                .build());

        assertThat(statefulSet("{redis: {}}", upgraded, running)
                        .getSpec()
                        .getUpdateStrategy()
                        .getType())
                .isEqualTo("OnDelete");
        assertThat(statefulSet("{redis: {image: mine}}", old, running)
                        .getSpec()
                        .getUpdateStrategy()
                        .getType())
                .isEqualTo("RollingUpdate");
    }
}
