package dev.leasehold.cluster.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.ClusterTest;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.cluster.Workloads;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

@ClusterTest
class SeeAndActTest {
    private static final Duration WATCHED = Duration.ofSeconds(12);

    @Test
    void theHolderIsShownAndCanBeRevoked(Sandbox sandbox) {
        sandbox.applyLock("job", "{lease: {ttl: 8s}}");
        String script =
                "/leasehold/run job --wait forever -- sh -c '" + Shifts.WORK + "'; echo exit $?; " + Workloads.IDLE;
        sandbox.create(Workloads.deployment("worker", "job", 2, script));
        String holder = Shifts.await(sandbox, 1).pod();
        Shifts.awaitWaiter(sandbox);
        Cluster.await("kubectl get to show the holder")
                .untilAsserted(() -> assertThat(sandbox.kubectl("get", "dlock"))
                        .containsPattern("NAME +BACKEND +READY +HOLDER +HELD FOR +WAITERS +AGE")
                        .containsPattern("job +redis +True +" + holder + " +\\w+s +1 "));
        Cluster.await("the metrics to show the waiter")
                .untilAsserted(() -> assertThat(Operators.metrics(Operators.leader()))
                        .contains("leasehold_lock_waiters{lock=\"job\",namespace=\"" + sandbox.name() + "\"} 1"));

        sandbox.kubectl("annotate", "dlock", "job", "leasehold.dev/revoke=7");
        assertThat(Locks.awaitEvent(sandbox, "RevokeIgnored")).startsWith("Nobody holds");
        assertThat(Shifts.in(sandbox)).hasSize(1);

        String token = sandbox.kubectl("get", "dlock", "job", "-o", "jsonpath={.status.holders[0].token}");
        sandbox.kubectl("annotate", "dlock", "job", "leasehold.dev/revoke=" + token);

        sandbox.logs().await(holder, Workloads.APP, "exit 70");
        assertThat(Shifts.await(sandbox, 2).pod()).isNotEqualTo(holder);
        assertThat(Locks.awaitEvent(sandbox, "LeaseRevoked")).contains(token);
    }

    @Test
    void aBusyLocksStatusIsWrittenEveryFewSecondsAndAnIdleOnesNever(Sandbox sandbox) {
        sandbox.applyLock("idle", "{}");
        Contest contest = new Contest(sandbox, "{}");
        Locks.awaitReason(sandbox, "idle", "Available");
        contest.awaitTurns();
        String idle = version(sandbox, "idle");

        Set<String> versions = new HashSet<>();
        Cluster.await("the idle lock to stay as it is").during(WATCHED).until(() -> {
            versions.add(version(sandbox, "job"));
            return version(sandbox, "idle").equals(idle);
        });

        assertThat(versions).hasSizeBetween(2, (int) WATCHED.toSeconds() / 3 + 2);
    }

    private static String version(Sandbox sandbox, String lock) {
        return sandbox.lock(lock).at("/metadata/resourceVersion").asText();
    }

    @Test
    void aRotatedPasswordAndAnEditedPolicyReachRunningSidecars(Sandbox sandbox) {
        OwnRedis redis = OwnRedis.start(sandbox);
        redis.storePassword("first");
        Contest contest = new Contest(sandbox, "{backend: " + redis.backend() + "}");

        redis.run("acl setuser default '>second'");
        redis.storePassword("second");
        // Once the operator has published the password, a sidecar that shows the later edit has both.
        String second = Base64.getEncoder().encodeToString("second".getBytes(UTF_8));
        Cluster.await("the new password to be published")
                .until(() -> Locks.settings(sandbox, "job").contains(second));
        Locks.edit(sandbox, "job", "{lease: {maxHold: 77h}}").orThrow();
        for (String pod : sandbox.awaitPods("worker", 2)) {
            Cluster.await(pod + " to have the new policy")
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> sandbox.exec(pod, Workloads.APP, "wget -qO- $LEASEHOLD_URL/v1/locks/job")
                            .orThrow()
                            .contains("77h"));
        }
        redis.run("acl setuser default '<first'");
        assertThat(Integer.parseInt(redis.run("client kill user default"))).isPositive();

        contest.awaitATtlOfTurns();
        contest.assertUndisturbed();
        Locks.awaitReason(sandbox, "job", "Available");
    }
}
