package dev.leasehold.crds.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** One lease. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record HolderStatus(
        @JsonPropertyDescription("Absent for the lock itself.") @Nullable
        String key,

        String pod,

        @JsonPropertyDescription("The label that the caller gave.") @Nullable
        String owner,

        @JsonPropertyDescription("exclusive or shared.") String mode,

        @JsonPropertyDescription("The fencing token, which the revoke annotation takes.")
        Long token,

        String since) {}
