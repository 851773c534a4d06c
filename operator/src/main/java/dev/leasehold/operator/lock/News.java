package dev.leasehold.operator.lock;

import static java.util.Objects.requireNonNullElse;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.crds.Durations;
import dev.leasehold.crds.status.LockStatus;
import dev.leasehold.crds.status.RunStatus;
import dev.leasehold.locks.claims.Holder;
import dev.leasehold.locks.inspect.Observation;
import dev.leasehold.operator.kube.Events;
import dev.leasehold.operator.kube.Json;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Raises an Event for what a person should know about a lock. */
final class News {
    private static final int LEASES_TOLD = 5;

    private final Events events;
    private final Duration longHold;

    News(Events events, Duration longHold) {
        this.events = events;
        this.longHold = longHold;
    }

    void ofLeases(DistributedLock lock, List<Pod> pods, @Nullable Observation before, Observation seen) {
        boolean sameEpoch = before != null && before.epoch().equals(seen.epoch());
        if (!sameEpoch && seen.quietRemaining().isPositive()) {
            events.normal(
                    lock,
                    "QuietPeriod",
                    "New grants pause for one ttl: the lock is new, or its backend has restarted or failed over (epoch "
                            + Json.digest(seen.epoch()) + ").");
        }
        // Another sidecar may sweep a silent one between two looks. Then only the running pod shows that it did not
        // leave.
        Stream<Holder> swept = before == null || !sameEpoch
                ? Stream.of()
                : before.holders().stream()
                        .filter(holder -> sidecarsOf(holder, seen).findAny().isEmpty() && isRunning(holder, pods));
        Stream<Holder> silent = seen.holders().stream()
                .filter(holder -> sidecarsOf(holder, seen)
                        .map(Observation.Sidecar::live)
                        .toList()
                        .equals(List.of(false)));
        Stream.concat(swept, silent)
                .limit(LEASES_TOLD)
                .forEach(holder -> events.warning(
                        lock,
                        "LeaseLost",
                        "A sidecar fell silent for a ttl, which ended " + Events.describe(holder) + "."));

        if (lock.getSpec().leader() == null && lock.getSpec().lease().maxHold() == null) {
            Instant old = Instant.now().minus(longHold);
            seen.holders().stream()
                    .filter(holder -> holder.since().isBefore(old))
                    .limit(LEASES_TOLD)
                    .forEach(holder -> events.warning(
                            lock,
                            "LongHold",
                            "Held for over " + Durations.format(longHold) + ": " + Events.describe(holder)
                                    + ". Revoke it if it is stuck, or set lease.maxHold."));
        }
    }

    private static Stream<Observation.Sidecar> sidecarsOf(Holder holder, Observation seen) {
        return seen.sidecars().stream().filter(sidecar -> sidecar.podUid().equals(holder.podUid()));
    }

    private static boolean isRunning(Holder holder, List<Pod> pods) {
        return pods.stream()
                .anyMatch(pod -> pod.getMetadata().getUid().equals(holder.podUid())
                        && !pod.isMarkedForDeletion()
                        && pod.getStatus().getContainerStatuses().stream()
                                .anyMatch(container -> Boolean.TRUE.equals(container.getStarted())));
    }

    void ofSchedule(DistributedLock lock, @Nullable LockStatus before, LockStatus status) {
        RunStatus run = status.lastRun();
        if (run != null && !run.equals(before == null ? null : before.lastRun())) {
            String attempt = "Attempt " + run.attempt() + " at the run of " + run.tick() + " in pod "
                    + Json.text(String.valueOf(run.pod()));
            String detail = run.detail() == null ? "." : ": " + Json.text(run.detail());
            switch (run.state()) {
                case "Failed" -> events.warning(lock, "RunFailed", attempt + " failed" + detail);
                case "Interrupted" -> events.warning(lock, "RunInterrupted", attempt + " was interrupted" + detail);
                default -> {
                    if (run.attempt() > 1) {
                        events.warning(lock, "RunRetried", attempt + " follows one that did not succeed.");
                    }
                }
            }
        }
        long missed = requireNonNullElse(status.missedRuns(), 0L);
        long known = before == null ? 0 : requireNonNullElse(before.missedRuns(), 0L);
        if (missed > known) {
            events.warning(
                    lock,
                    "RunMissed",
                    missed
                            + " ticks in all have not run, because no pod could start them in time or a run was under way.");
        }
    }
}
