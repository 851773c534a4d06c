package dev.leasehold.crds.status;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;

/** A condition as {@code kubectl wait} reads it. */
public record Condition(
        @Required String type,
        @JsonPropertyDescription("True or False.") @Required String status,

        @JsonPropertyDescription("The cause, as one word for programs.")
        String reason,

        @JsonPropertyDescription("The cause and the remedy, for people.")
        String message,

        String lastTransitionTime,
        Long observedGeneration) {
    public static final String READY = "Ready";
    public static final String BACKEND_AGREED = "BackendAgreed";

    public boolean holds() {
        return status.equals("True");
    }
}
