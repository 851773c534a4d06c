package dev.leasehold.crds.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** The policy of a lock's leases. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record LeaseSpec(
        @JsonPropertyDescription("How long a silent sidecar keeps its locks: 1s to 10m. It cannot be edited.")
        @Default(LeaseSpec.DEFAULT_TTL)
        @Size(max = 32)
        @ValidationRule(
                value = Syntax.IS_DURATION
                        + " && duration(self) >= duration('1s') && duration(self) <= duration('10m')",
                message = "ttl must be a duration from 1s to 10m, such as 15s or 1m30s")
        @ValidationRule(value = "duration(self) == duration(oldSelf)", message = "ttl" + Syntax.FIXED)
        String ttl,

        @JsonPropertyDescription("A lease ends after this long, whatever its holder does.")
        @Size(max = 32)
        @ValidationRule(value = Syntax.IS_HOLD, message = "maxHold must be a duration from 1ms to 8760h, such as 2h")
        @Nullable
        String maxHold,

        @JsonPropertyDescription("Nobody gets a key sooner than this after its last grant, even if the holder died.")
        @Size(max = 32)
        @ValidationRule(value = Syntax.IS_HOLD, message = "minHold must be a duration from 1ms to 8760h, such as 30s")
        @Nullable
        String minHold,

        @JsonPropertyDescription("How many may hold a key at once. Above 1, the lock is a semaphore.")
        @Default("1")
        @Min(1)
        @Max(LeaseSpec.MAX_PERMITS)
        Integer permits) {

    public static final int MAX_PERMITS = 1000;

    static final String DEFAULT_TTL = "15s";
    static final LeaseSpec DEFAULT = new LeaseSpec(DEFAULT_TTL, null, null, 1);

    public LeaseSpec {
        ttl = requireNonNullElse(ttl, DEFAULT_TTL);
        permits = requireNonNullElse(permits, 1);
    }
}
