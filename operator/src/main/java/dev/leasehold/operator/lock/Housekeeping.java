package dev.leasehold.operator.lock;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.operator.inject.InjectedPod;
import dev.leasehold.operator.kube.Caches;
import dev.leasehold.operator.kube.Events;
import dev.leasehold.operator.kube.Patches;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The leader's work that belongs to no one lock. */
final class Housekeeping {
    /** A lock that is applied along with its pods has this long to arrive. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Caches caches;
    private final Tending tending;
    private final Events events;
    private final Patches patches;
    private final LockGauges gauges;

    Housekeeping(Caches caches, Tending tending, Events events, Patches patches, LockGauges gauges) {
        this.caches = caches;
        this.tending = tending;
        this.events = events;
        this.patches = patches;
        this.gauges = gauges;
    }

    void run() {
        List<DistributedLock> locks = caches.locks().toList();
        tending.forgetAllBut(locks);
        gauges.show(locks);
        Instant settled = Instant.now().minus(PATIENCE);
        caches.injectedPods()
                .filter(pod -> !InjectedPod.isFinished(pod) && !pod.isMarkedForDeletion())
                .filter(pod ->
                        Instant.parse(pod.getMetadata().getCreationTimestamp()).isBefore(settled))
                .forEach(this::checkLocksExist);
    }

    private void checkLocksExist(Pod pod) {
        for (String lock : InjectedPod.locks(pod)) {
            if (caches.lock(pod.getMetadata().getNamespace(), lock).isEmpty()) {
                LeaderLabel.move(patches, lock, List.of(pod), Optional.empty());
                events.warning(
                        pod,
                        "UnknownLock",
                        "There is no DistributedLock '" + lock + "' in this namespace. Create it, or correct the"
                                + " annotation leasehold.dev/locks.");
            }
        }
    }
}
