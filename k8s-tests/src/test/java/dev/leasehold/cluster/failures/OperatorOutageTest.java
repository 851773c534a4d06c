package dev.leasehold.cluster.failures;

import static dev.leasehold.cluster.Shifts.LOCK;
import static dev.leasehold.cluster.Shifts.WORK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.cluster.Workloads;
import dev.leasehold.demo.Shift;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@ClusterTest
@Isolated
class OperatorOutageTest {
    @Test
    void locksWorkOnAndOnlyNewLabelledPodsWait(Sandbox redis, Sandbox zooKeeper) {
        List<Sandbox> both = List.of(redis, zooKeeper);
        redis.applyLock(LOCK, "{lease: {ttl: 5s}}");
        zooKeeper.applyLock(LOCK, "{lease: {ttl: 5s}, backend: {zookeeper: {replicas: 1}}}");
        both.forEach(sandbox -> sandbox.create(Workloads.deployment("worker", LOCK, 2, Shifts.wrapped(WORK))));
        both.forEach(Shifts::awaitWaiter);
        both.forEach(sandbox -> Shifts.await(sandbox, 1));

        int replicas = Cluster.operatorPods().size();
        try {
            Cluster.scaleOperator(0);
            List<Shift> before =
                    both.stream().map(sandbox -> Shifts.in(sandbox).getLast()).toList();
            assertThatOnlyLabelledPodsWait(redis);
            for (int i = 0; i < both.size(); i++) {
                assertKeptThenHandedOver(both.get(i), before.get(i));
            }
        } finally {
            Cluster.scaleOperator(replicas);
        }

        redis.awaitPods("labelled", 1);
    }

    private static void assertThatOnlyLabelledPodsWait(Sandbox sandbox) {
        Deployment plain = Workloads.deployment("plain", LOCK, 1, Workloads.IDLE);
        plain.getSpec().getTemplate().getMetadata().getLabels().remove("leasehold.dev/inject");
        sandbox.create(plain);
        sandbox.create(Workloads.deployment("labelled", LOCK, 1, Workloads.IDLE));

        sandbox.awaitPods("plain", 1);
        Cluster.await("an event that names the webhook")
                .untilAsserted(() -> assertThat(sandbox.events()).anySatisfy(event -> {
                    assertThat(event.getInvolvedObject().getName()).startsWith("labelled-");
                    assertThat(event.getReason()).isEqualTo("FailedCreate");
                    assertThat(event.getMessage()).contains("failed calling webhook", "leasehold");
                }));
        assertThat(sandbox.pods("labelled")).isEmpty();
    }

    private static void assertKeptThenHandedOver(Sandbox sandbox, Shift holder) {
        Shifts.await(sandbox, 1, holder.length().plus(Duration.ofSeconds(10)));
        assertThat(Shifts.in(sandbox)).hasSize(1);

        sandbox.kubectl("delete", "pod", holder.pod(), "--wait=false");

        assertThat(Shifts.await(sandbox, 2).pod()).isNotEqualTo(holder.pod());
    }
}
