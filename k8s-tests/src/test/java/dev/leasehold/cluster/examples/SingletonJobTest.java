package dev.leasehold.cluster.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.demo.Shift;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ClusterTest
class SingletonJobTest {
    private static final String EXAMPLE = "examples/singleton-job/";
    private static final Duration DEFAULT_TTL = Duration.ofSeconds(15);

    @ParameterizedTest
    @ValueSource(strings = {"lock.yaml", "zookeeper/lock.yaml"})
    void onePodWorksForSeveralTtlsAndAnotherTakesOverWhenItIsDeleted(String lock, Sandbox sandbox) {
        sandbox.kubectl("apply", "-f", EXAMPLE + "deployment.yaml", "-f", EXAMPLE + lock);
        sandbox.awaitPods("singleton-job", 3);
        Shifts.await(sandbox, 1);

        Shift first = Shifts.await(sandbox, 1, DEFAULT_TTL.multipliedBy(3));
        assertThat(Shifts.in(sandbox)).hasSize(1);
        assertThat(sandbox.lock("singleton-job").at("/status/holder").asText()).isEqualTo(first.pod());

        sandbox.kubectl("delete", "pod", first.pod(), "--wait=false");

        Shift second = Shifts.await(sandbox, 2, Duration.ofSeconds(3));
        assertThat(second.pod()).isNotEqualTo(first.pod());
        assertThat(Shifts.in(sandbox)).hasSize(2);
        assertThat(second.gapAfter(Shifts.in(sandbox).getFirst())).isLessThan(DEFAULT_TTL.dividedBy(2));
    }
}
