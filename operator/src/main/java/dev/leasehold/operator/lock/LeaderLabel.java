package dev.leasehold.operator.lock;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.locks.claims.Holder;
import dev.leasehold.locks.inspect.Observation;
import dev.leasehold.operator.kube.Patches;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Labels the leading pod, so that a Service can select it. The label trails the election: it is a hint for routing. */
final class LeaderLabel {
    private static final String PREFIX = "leader.leasehold.dev/";

    private LeaderLabel() {}

    static Optional<Holder> leader(DistributedLock lock, Observation seen) {
        return seen.holders().stream()
                .filter(holder ->
                        lock.getSpec().leader() != null && holder.key().isEmpty())
                .findFirst();
    }

    /** Takes the label off the others before it puts it on the leader. */
    static void move(Patches patches, String lock, List<Pod> pods, Optional<Holder> leader) {
        Predicate<Pod> leads = pod -> leader.filter(
                        holder -> holder.podUid().equals(pod.getMetadata().getUid()))
                .isPresent();
        pods.stream().filter(leads.negate()).forEach(pod -> patches.label(pod, PREFIX + lock, null));
        pods.stream().filter(leads).forEach(pod -> patches.label(pod, PREFIX + lock, "true"));
    }
}
