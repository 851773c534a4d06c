package dev.leasehold.cluster.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.Line;
import dev.leasehold.cluster.Pods;
import dev.leasehold.cluster.Sandbox;
import dev.leasehold.cluster.Shifts;
import dev.leasehold.cluster.Workloads;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Two pods under load on the lock {@code job}. One holds the lock itself throughout while the other waits for it, and both
 * take turns on one of its keys.
 */
final class Contest {
    private static final String SCRIPT = """
            (/leasehold/run job --wait forever -- sh -c 'echo "holding $LEASEHOLD_TOKEN"; sleep 86400'; echo "ended $?") &
            while :; do
              /leasehold/run job/turns --wait 20s -- sh -c 'echo "turn $LEASEHOLD_TOKEN"; sleep 0.3; echo "turn $LEASEHOLD_TOKEN"'
              sleep 0.2
            done
            """;

    private final Sandbox sandbox;

    /** Returns once there is a holder. */
    Contest(Sandbox sandbox, String spec) {
        this.sandbox = sandbox;
        sandbox.applyLock(Shifts.LOCK, spec);
        sandbox.awaitReady(Shifts.LOCK);
        sandbox.create(Workloads.deployment("worker", Shifts.LOCK, 2, SCRIPT));
        sandbox.awaitPods("worker", 2);
        Cluster.await("a holder").until(() -> !lines("holding").isEmpty());
    }

    /** Waits until both pods have begun a new turn, and checks that no turn so far overlapped a later one. */
    void awaitTurns() {
        List<Line> earlier = lines("turn");
        long last = earlier.isEmpty() ? 0 : token(earlier.getLast());
        Cluster.await("both pods to be granted a turn in " + sandbox.name())
                .until(() -> lines("turn").stream()
                                .filter(line -> token(line) > last)
                                .map(Line::pod)
                                .distinct()
                                .count()
                        == 2);
        assertThat(lines("turn")).map(Contest::token).isSorted();
    }

    /** Waits for a turn that is later than the default ttl from now, by when a lease that is not renewed has ended. */
    void awaitATtlOfTurns() {
        Instant later = Instant.now().plusSeconds(16);
        Cluster.await("turns to go on for a ttl")
                .until(() -> lines("turn").stream().anyMatch(turn -> turn.at().isAfter(later)));
    }

    /** The first holder still has its lease, and neither pod has had a container restarted. */
    void assertUndisturbed() {
        awaitTurns();
        assertThat(lines("ended")).as("lost leases").isEmpty();
        assertThat(lines("holding")).as("holders").hasSize(1);
        assertThat(sandbox.pods("worker"))
                .flatMap(pod -> Stream.of(Workloads.APP, "leasehold")
                        .map(name -> Pods.container(pod, name).orElseThrow())
                        .toList())
                .allMatch(container -> container.getRestartCount() == 0);
    }

    private List<Line> lines(String word) {
        return sandbox.logs().lines(Workloads.APP, word + " ");
    }

    private static long token(Line line) {
        return Long.parseLong(line.word(1));
    }
}
