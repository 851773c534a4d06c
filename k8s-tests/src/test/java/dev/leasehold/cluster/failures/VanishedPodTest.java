package dev.leasehold.cluster.failures;

import static dev.leasehold.cluster.Shifts.LOCK;
import static dev.leasehold.cluster.Shifts.WORK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.cluster.Workloads;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@ClusterTest
@Isolated
class VanishedPodTest {
    @Test
    void aForcedDeletionFreesNothingWhileTheContainerWorksOn(Sandbox sandbox) {
        sandbox.applyLock(LOCK, "{lease: {ttl: 5s}}");
        sandbox.create(Workloads.pod("holder", LOCK, Shifts.plain("5m", WORK)));
        Shifts.await(sandbox, 1);
        sandbox.create(Workloads.pod("waiter", LOCK, Shifts.wrapped(WORK)));
        Shifts.awaitWaiter(sandbox);

        Cluster.withKubeletPaused(() -> {
            sandbox.kubectl("delete", "pod", "holder", "--force");

            Shifts.await(sandbox, 1, Shifts.in(sandbox).getFirst().length().plusSeconds(10));
            assertThat(Shifts.in(sandbox)).hasSize(1);
        });

        assertThat(Shifts.await(sandbox, 2).pod()).isEqualTo("waiter");
    }
}
