package dev.leasehold.operator.lock;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.crds.status.Condition;
import dev.leasehold.crds.status.LockStatus;
import dev.leasehold.locks.settings.LockName;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Offers the locks' statuses as metrics, with no label for a key. Only the leading replica has them. */
final class LockGauges {
    private final Map<MultiGauge, Function<LockStatus, @Nullable Number>> gauges = new HashMap<>();
    private final MeterRegistry meters;

    LockGauges(MeterRegistry meters) {
        this.meters = meters;
        add(
                "ready",
                "1 if the lock can be granted",
                status -> status.condition(Condition.READY)
                                .filter(Condition::holds)
                                .isPresent()
                        ? 1
                        : 0);
        add("holders", "Leases that are held", LockStatus::holderCount);
        add("waiters", "Callers that wait", LockStatus::waiters);
        add("missed.runs", "Ticks that were not run", LockStatus::missedRuns);
        add(
                "last.run.failed",
                "1 if the latest run failed, was interrupted or was missed",
                status -> status.lastRun() == null
                        ? null
                        : Set.of("Running", "Succeeded")
                                        .contains(status.lastRun().state())
                                ? 0
                                : 1);
        add(
                "oldest.hold.seconds",
                "The age of the oldest lease, unless it is a leader's",
                status -> status.heldSince() == null || status.leader() != null
                        ? 0
                        : Duration.between(Instant.parse(status.heldSince()), Instant.now())
                                .toSeconds());
    }

    private void add(String name, String description, Function<LockStatus, @Nullable Number> value) {
        gauges.put(
                MultiGauge.builder("leasehold.lock." + name)
                        .description(description)
                        .register(meters),
                value);
    }

    void show(List<DistributedLock> locks) {
        gauges.forEach((gauge, value) -> {
            List<MultiGauge.Row<?>> rows = new ArrayList<>();
            for (DistributedLock lock : locks) {
                Number number = lock.getStatus() == null ? null : value.apply(lock.getStatus());
                if (number != null) {
                    LockName name = lock.lockName();
                    rows.add(MultiGauge.Row.of(Tags.of("namespace", name.namespace(), "lock", name.name()), number));
                }
            }
            gauge.register(rows, true);
        });
    }
}
