package dev.leasehold.crds.spec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** An election among the pods. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record LeaderSpec(
        @JsonPropertyDescription("A pod stands only while a GET of this endpoint, on its loopback, succeeds.") @Nullable
        Probe probe) {

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Probe(@Nullable Integer port, @Nullable String path) implements Endpoint {}
}
