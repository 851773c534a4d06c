package dev.leasehold.crds.spec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Which store holds the lock. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "[has(self.redis), has(self.zookeeper), has(self.sql)].exists_one(given, given)",
        message = "give exactly one of redis, zookeeper and sql; write {} for one with its defaults")
@ValidationRule(
        value = "has(self.redis) == has(oldSelf.redis) && has(self.sql) == has(oldSelf.sql)",
        message = "the kind of backend" + Syntax.FIXED)
public record BackendSpec(
        @JsonPropertyDescription("Redis or Valkey. The operator runs it, unless it is external.") @Nullable
        RedisSpec redis,

        @JsonPropertyDescription("ZooKeeper. The operator runs it, unless it is external.") @Nullable
        ZooKeeperSpec zookeeper,

        @JsonPropertyDescription("An external PostgreSQL, MySQL or MariaDB.") @Nullable
        SqlSpec sql) {

    static final BackendSpec DEFAULT = new BackendSpec(RedisSpec.of(RedisSpec.Mode.STANDALONE, null), null, null);

    /** How to reach the backend, or null if the operator is to run it. */
    public @Nullable External external() {
        if (sql != null) {
            return sql.external();
        }
        return redis != null ? redis.external() : zookeeper != null ? zookeeper.external() : null;
    }
}
