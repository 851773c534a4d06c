package dev.leasehold.crds.spec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** An SQL backend. It takes no JDBC URL, because driver properties can read files and load classes. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = "has(self.external)", message = "sql needs external: the operator does not run databases")
@ValidationRule(value = External.NOT_REDIS, message = External.NOT_REDIS_MESSAGE)
@ValidationRule(
        value = "self.dialect == oldSelf.dialect && self.database == oldSelf.database",
        message = "dialect and database" + Syntax.FIXED)
public record SqlSpec(
        @JsonPropertyDescription("postgresql, or mysql for MySQL and MariaDB.") @Required @Nullable
        Dialect dialect,

        @JsonPropertyDescription("The database that holds the lock tables.")
        @Required
        @Pattern(Syntax.DATABASE)
        @Size(max = 64)
        @Nullable
        String database,

        @JsonPropertyDescription("How to reach the database.") @Nullable
        External external) {

    public enum Dialect {
        @JsonProperty("postgresql")
        POSTGRESQL,
        @JsonProperty("mysql")
        MYSQL
    }
}
