package dev.leasehold.crds.status;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The status of a DistributedLock. It is a report, a few seconds old; no grant depends on it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record LockStatus(
        @JsonPropertyDescription("The generation of the spec that this status describes.") @Nullable
        Long observedGeneration,

        @JsonPropertyDescription("Ready, and BackendAgreed where the operator runs the backend.")
        List<Condition> conditions,

        @JsonPropertyDescription("The kind and mode of the backend.") @Nullable
        String backend,

        @JsonPropertyDescription("A fingerprint of the store and ttl, set once pods have been given settings.")
        @Nullable
        String store,

        @JsonPropertyDescription("The pod of the first of holders, and how many other leases there are.") @Nullable
        String holder,

        @JsonPropertyDescription("When the first of holders was granted.") @Nullable
        String heldSince,

        @JsonPropertyDescription("At most " + LockStatus.MAX_HOLDERS + " of the leases, oldest first.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<HolderStatus> holders,

        @JsonPropertyDescription("How many leases are held.") @Nullable
        Integer holderCount,

        @JsonPropertyDescription("How many callers wait.") @Nullable
        Integer waiters,

        @JsonPropertyDescription("True if there were too many claims to read, so that the counts are too low.")
        @Nullable
        Boolean truncated,

        @JsonPropertyDescription("The leading pod.") @Nullable
        String leader,

        @JsonPropertyDescription("The latest run of the schedule.") @Nullable
        RunStatus lastRun,

        @JsonPropertyDescription("When the next tick is due.") @Nullable
        String nextRun,

        @JsonPropertyDescription("How many ticks were not run.") @Nullable
        Long missedRuns) {

    public static final int MAX_HOLDERS = 20;

    public LockStatus {
        conditions = requireNonNullElse(conditions, List.of());
        holders = requireNonNullElse(holders, List.of());
    }

    public Optional<Condition> condition(String type) {
        return conditions.stream()
                .filter(condition -> condition.type().equals(type))
                .findFirst();
    }
}
