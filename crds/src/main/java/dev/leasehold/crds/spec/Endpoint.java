package dev.leasehold.crds.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

/** An HTTP endpoint of the application. */
public interface Endpoint {
    @JsonPropertyDescription("The application's port.")
    @Required
    @Min(1)
    @Max(65_535)
    @Nullable
    Integer port();

    @JsonPropertyDescription("The path, with a query if needed, percent-encoded; / by default.")
    @Pattern(Syntax.PATH)
    @Size(max = 1024)
    @Nullable
    String path();
}
