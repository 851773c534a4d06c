package dev.leasehold.cluster.failures;

import static dev.leasehold.cluster.Shifts.LOCK;
import static dev.leasehold.cluster.Shifts.WORK;
import static dev.leasehold.cluster.Workloads.APP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Line;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.cluster.Workloads;
import dev.leasehold.demo.Shift;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a holder's pod ends, its successor starts soon after its last work, and never before. */
@ClusterTest
class TerminationTest {
    /** A session last renewed a third of the default ttl before its end expires later than this. */
    private static final Duration SOONER_THAN_EXPIRY = Duration.ofSeconds(9);

    private static final String WORK_ON_FOR_20_SECONDS =
            "trap \"echo terminating; sleep 20; exit\" TERM; " + WORK + " & wait";

    @ParameterizedTest
    @ValueSource(strings = {"{redis: {}}", "{zookeeper: {replicas: 1}}"})
    void aJobAcquiresWithItsFirstCommandAndCompletesWithoutReleasing(String backend, Sandbox sandbox) {
        sandbox.applyLock(LOCK, "{backend: " + backend + "}");
        sandbox.awaitReady(LOCK);

        sandbox.create(Workloads.job("once", LOCK, Shifts.plain("0s", "echo working with token $LEASEHOLD_TOKEN")));

        Shifts.await(sandbox, 1, Duration.ZERO);
        sandbox.create(Workloads.pod("next", LOCK, Shifts.wrapped(WORK)));
        sandbox.kubectl("wait", "--for=condition=Complete", "--timeout=2m", "job/once");
        assertThat(Shifts.await(sandbox, 2).pod()).isEqualTo("next");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHolderThatWorksOnAfterSigtermKeepsTheLockUntilItExits(boolean heldOpen, Sandbox sandbox) {
        String script = heldOpen ? Shifts.wrapped(WORK_ON_FOR_20_SECONDS) : Shifts.plain("5m", WORK_ON_FOR_20_SECONDS);
        String holder = deployHolder(sandbox, script, 60);

        sandbox.kubectl("rollout", "restart", "deployment/worker");

        Line sigterm = sandbox.logs().await(holder, APP, "terminating");
        assertThat(awaitHandOver(sandbox).ended()).isAfter(sigterm.at().plusSeconds(19));
    }

    @Test
    void aHolderWhoseGracePeriodRunsOutIsFollowedOnlyOnceItIsDead(Sandbox sandbox) {
        String holder = deployHolder(sandbox, Shifts.plain("5m", WORK_ON_FOR_20_SECONDS), 6);

        sandbox.kubectl("rollout", "restart", "deployment/worker");

        Line sigterm = sandbox.logs().await(holder, APP, "terminating");
        assertThat(awaitHandOver(sandbox).ended())
                .isBetween(sigterm.at().plusSeconds(4), sigterm.at().plusSeconds(15));
    }

    private static String deployHolder(Sandbox sandbox, String script, long graceSeconds) {
        sandbox.applyLock(LOCK, "{}");
        Deployment deployment = Workloads.deployment("worker", LOCK, 1, script);
        deployment.getSpec().getTemplate().getSpec().setTerminationGracePeriodSeconds(graceSeconds);
        sandbox.create(deployment);
        return Shifts.await(sandbox, 1).pod();
    }

    /** Gives the first holder's whole shift. */
    private static Shift awaitHandOver(Sandbox sandbox) {
        Shift second = Shifts.await(sandbox, 2);
        Shift first = Shifts.in(sandbox).getFirst();
        assertThat(second.pod()).isNotEqualTo(first.pod());
        assertThat(second.gapAfter(first)).isLessThan(SOONER_THAN_EXPIRY);
        return first;
    }
}
