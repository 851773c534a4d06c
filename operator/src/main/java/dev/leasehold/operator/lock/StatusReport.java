package dev.leasehold.operator.lock;

import static java.util.Objects.requireNonNull;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.crds.spec.BackendSpec;
import dev.leasehold.crds.spec.RedisSpec;
import dev.leasehold.crds.status.Condition;
import dev.leasehold.crds.status.HolderStatus;
import dev.leasehold.crds.status.LockStatus;
import dev.leasehold.crds.status.RunStatus;
import dev.leasehold.locks.claims.Holder;
import dev.leasehold.locks.inspect.Observation;
import dev.leasehold.locks.schedule.Run;
import dev.leasehold.locks.settings.ScheduleSettings;
import dev.leasehold.operator.kube.NotReady;
import dev.leasehold.operator.provision.Provisioned;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns findings into a status. Nothing in it moves with the clock alone, so an idle lock causes no write. */
record StatusReport(DistributedLock lock, @Nullable LockStatus previous, Findings findings, Instant now) {
    /** So that a message with changing details does not cause a write each time. */
    private static final Set<String> WAVERING = Set.of("Unreachable", "NoMajority");

    LockStatus status() {
        Observation seen = findings.observation;
        Optional<LockStatus> before = Optional.ofNullable(previous);
        List<HolderStatus> holders = seen == null
                ? List.of()
                : seen.holders().stream()
                        .sorted(Comparator.comparing(Holder::since).thenComparing(Holder::token))
                        .limit(LockStatus.MAX_HOLDERS)
                        .map(StatusReport::holder)
                        .toList();
        HolderStatus first = holders.isEmpty() ? null : holders.getFirst();
        boolean scheduled = lock.getSpec().schedule() != null;
        return new LockStatus(
                lock.getMetadata().getGeneration(),
                Stream.concat(
                                Stream.of(ready()),
                                Stream.ofNullable(findings.provisioned).map(this::agreed))
                        .toList(),
                backend(lock.getSpec().backend()),
                findings.store != null
                        ? findings.store
                        : before.map(LockStatus::store).orElse(null),
                seen == null || first == null
                        ? null
                        : first.pod() + (seen.holderCount() > 1 ? " +" + (seen.holderCount() - 1) : ""),
                first == null ? null : first.since(),
                holders,
                seen == null ? null : seen.holderCount(),
                seen == null ? null : seen.waiters(),
                seen != null && seen.truncated() ? true : null,
                seen == null
                        ? null
                        : LeaderLabel.leader(lock, seen).map(Holder::pod).orElse(null),
                seen != null && seen.lastRun() != null
                        ? run(seen.lastRun())
                        : before.map(LockStatus::lastRun).orElse(null),
                nextRun(),
                scheduled && seen != null
                        ? Long.valueOf(seen.missedTicks())
                        : before.map(LockStatus::missedRuns).orElse(null));
    }

    private Condition ready() {
        if (findings.problem != null) {
            return condition(Condition.READY, false, findings.problem.reason(), findings.problem.getMessage());
        }
        if (findings.observation == null
                || findings.observation.quietRemaining().isPositive()) {
            return condition(
                    Condition.READY,
                    false,
                    "QuietPeriod",
                    "new grants pause for one ttl at first use and after the backend restarts or fails over");
        }
        NotReady trouble = findings.provisioned == null ? null : findings.provisioned.trouble();
        return trouble == null
                ? condition(Condition.READY, true, "Available", "the lock can be granted")
                : condition(Condition.READY, true, "Degraded", "the lock can be granted, but " + trouble.getMessage());
    }

    private Condition agreed(Provisioned backend) {
        return backend.disagreement() == null
                ? condition(Condition.BACKEND_AGREED, true, "Agreed", "the lock uses " + backend.name())
                : condition(Condition.BACKEND_AGREED, false, "Overruled", backend.disagreement());
    }

    private Condition condition(String type, boolean holds, String reason, String message) {
        Optional<Condition> same = Optional.ofNullable(previous)
                .flatMap(status -> status.condition(type))
                .filter(before -> before.holds() == holds);
        return new Condition(
                type,
                holds ? "True" : "False",
                reason,
                same.filter(before -> WAVERING.contains(reason) && reason.equals(before.reason()))
                        .map(Condition::message)
                        .orElse(message),
                same.map(Condition::lastTransitionTime).orElse(time(now)),
                lock.getMetadata().getGeneration());
    }

    private @Nullable String nextRun() {
        ScheduleSettings schedule = findings.settings == null ? null : findings.settings.schedule();
        if (schedule == null || schedule.suspend()) {
            return null;
        }
        Instant next = schedule.timetable().after(now);
        return next.equals(Instant.MAX) ? null : time(next);
    }

    private static String backend(BackendSpec spec) {
        RedisSpec redis = spec.redis();
        if (redis != null) {
            return redis.mode() == RedisSpec.Mode.STANDALONE ? "redis" : "redis-" + lowerCase(redis.mode());
        }
        return spec.sql() == null
                ? "zookeeper"
                : lowerCase(requireNonNull(spec.sql().dialect()));
    }

    private static HolderStatus holder(Holder holder) {
        return new HolderStatus(
                unlessEmpty(holder.key()),
                holder.pod(),
                unlessEmpty(holder.owner()),
                lowerCase(holder.mode()),
                holder.token(),
                time(holder.since()));
    }

    static RunStatus run(Run run) {
        return new RunStatus(
                time(run.tick()),
                run.attempt(),
                unlessEmpty(run.pod()),
                run.state().name().charAt(0) + lowerCase(run.state()).substring(1),
                unlessEmpty(run.detail()),
                time(run.started()),
                run.finished() == null ? null : time(run.finished()));
    }

    private static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private static @Nullable String unlessEmpty(String text) {
        return text.isEmpty() ? null : text;
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
