package dev.leasehold.testbed;

import dev.leasehold.testbed.redis.RedisDeployments;
import dev.leasehold.testbed.sql.SqlDeployments;
import dev.leasehold.testbed.zookeeper.Ensemble;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Every backend that the product is tested on. */
public enum BackendKind {
    REDIS_7,
    REDIS_8,
    VALKEY,
    SENTINEL,
    CLUSTER,
    REDLOCK,
    ZOOKEEPER,
    POSTGRESQL,
    MYSQL,
    MARIADB;

    /** The name that a test's Sentinels watch, and the name of its SQL database. */
    public static final String NAME = "leasehold";

    /** Those that the property {@code backends} names: "all", a list such as "redis-7,mysql", or one of each kind. */
    public static List<BackendKind> selected() {
        return switch (System.getProperty("backends", "")) {
            case "" -> List.of(REDIS_7, SENTINEL, CLUSTER, REDLOCK, ZOOKEEPER, POSTGRESQL, MARIADB);
            case "all" -> List.of(values());
            case String names ->
                Arrays.stream(names.split(",", -1)).map(BackendKind::named).toList();
        };
    }

    public static BackendKind named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** Starts the servers, and returns once they take writes. */
    public Deployment start() {
        return switch (this) {
            case REDIS_7, REDIS_8, VALKEY -> RedisDeployments.standalone(toString());
            case SENTINEL -> RedisDeployments.sentinel();
            case CLUSTER -> RedisDeployments.cluster();
            case REDLOCK -> RedisDeployments.redlock();
            case ZOOKEEPER -> Ensemble.start(1);
            case POSTGRESQL -> SqlDeployments.postgresql();
            case MYSQL -> SqlDeployments.mysql();
            case MARIADB -> SqlDeployments.mariadb();
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
