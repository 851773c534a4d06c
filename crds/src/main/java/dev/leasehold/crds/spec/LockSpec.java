package dev.leasehold.crds.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The spec of a DistributedLock. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "!(has(self.schedule) && has(self.leader))",
        message = "schedule and leader exclude each other; use two locks")
@ValidationRule(
        value = "self.lease.permits == 1 || !(has(self.schedule) || has(self.leader))",
        message = "lease.permits must be 1 with a schedule or a leader, which pick a single pod")
@ValidationRule(
        value = "self.lease.permits == 1 || !has(self.backend.redis) || self.backend.redis.mode != 'redlock'",
        message = "lease.permits must be 1 on Redlock, where different majorities could admit too many holders")
public record LockSpec(
        @JsonPropertyDescription("Where the lock's state is kept: exactly one of redis, zookeeper and sql.")
        @Default("{\"redis\": {}}")
        BackendSpec backend,

        @JsonPropertyDescription("How long leases last, and how many there may be.") @Default("{}")
        LeaseSpec lease,

        @JsonPropertyDescription("Has the sidecars call the application, in one pod, at most once a tick.") @Nullable
        ScheduleSpec schedule,

        @JsonPropertyDescription("Has the sidecars elect one pod. Write {} for an election without a probe.") @Nullable
        LeaderSpec leader) {

    public static final LockSpec EMPTY = new LockSpec(BackendSpec.DEFAULT, LeaseSpec.DEFAULT, null, null);

    public LockSpec {
        backend = requireNonNullElse(backend, BackendSpec.DEFAULT);
        lease = requireNonNullElse(lease, LeaseSpec.DEFAULT);
    }

    public LockSpec withBackend(BackendSpec other) {
        return new LockSpec(other, lease, schedule, leader);
    }
}
