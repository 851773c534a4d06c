package dev.leasehold.crds.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** When and how the sidecars call the application. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ScheduleSpec(
        @JsonPropertyDescription("Five cron fields, six with seconds first, a nickname such as @daily, or @every 10s.")
        @Required
        @Size(max = 256)
        @ValidationRule(
                value = "self.trim().matches(r'^(@[A-Za-z]+|@every\\s+\\S+|[^@\\s]+(\\s+\\S+){4,5})$')",
                message = "cron must be five fields, six with seconds first, a nickname such as @daily, or @every 10s")
        @Nullable
        String cron,

        @JsonPropertyDescription("The IANA time zone in which cron is read.")
        @Default(ScheduleSpec.DEFAULT_ZONE)
        @Size(max = 64)
        String timeZone,

        @JsonPropertyDescription("Where the sidecar sends its POST, on the pod's loopback. Only 2xx is success.")
        @Required
        @Nullable
        Http http,

        @JsonPropertyDescription("A tick that found no pod is run late, up to this long after it was due.")
        @Default(ScheduleSpec.DEFAULT_DEADLINE)
        @Size(max = 32)
        @ValidationRule(
                value = Syntax.IS_DURATION
                        + " && duration(self) >= duration('1s') && duration(self) <= duration('8760h')",
                message = "startingDeadline must be a duration from 1s to 8760h, such as 1h")
        String startingDeadline,

        @JsonPropertyDescription("Further attempts after a failure or a crash, on another pod if there is one.")
        @Default("0")
        @Min(0)
        @Max(ScheduleSpec.MAX_RETRIES)
        Integer retries,

        @JsonPropertyDescription("While true, no tick is run.") @Default("false")
        Boolean suspend) {

    public static final int MAX_RETRIES = 100;

    static final String DEFAULT_ZONE = "Etc/UTC";
    static final String DEFAULT_DEADLINE = "1h";

    public ScheduleSpec {
        timeZone = requireNonNullElse(timeZone, DEFAULT_ZONE);
        startingDeadline = requireNonNullElse(startingDeadline, DEFAULT_DEADLINE);
        retries = requireNonNullElse(retries, 0);
        suspend = requireNonNullElse(suspend, false);
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Http(
            @Nullable Integer port,
            @Nullable String path,

            @JsonPropertyDescription("A Secret in the lock's namespace, each of whose entries is sent as a header.")
            @Pattern(Syntax.OBJECT_NAME)
            @Size(max = 253)
            @Nullable
            String headersSecretName)
            implements Endpoint {}
}
