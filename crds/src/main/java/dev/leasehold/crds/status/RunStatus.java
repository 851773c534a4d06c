package dev.leasehold.crds.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** One attempt at a tick. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record RunStatus(
        @JsonPropertyDescription("When the run was due.") String tick,
        Integer attempt,
        @Nullable String pod,

        @JsonPropertyDescription("Running, Succeeded, Failed, Interrupted or Missed.")
        String state,

        @JsonPropertyDescription("Why the run did not succeed.") @Nullable
        String detail,

        @Nullable String started,
        @Nullable String finished) {}
