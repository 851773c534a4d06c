package dev.leasehold.locks;

import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.BackendSettings.RedisMode;
import dev.leasehold.locks.settings.BackendSettings.SqlDialect;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Deployment;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Settings for the servers that tests start. */
public final class TestBackends {
    private static final Map<BackendKind, Deployment> SHARED = new ConcurrentHashMap<>();

    private TestBackends() {}

    /** A deployment that lasts as long as the JVM, for tests that do no harm to its servers. */
    public static Deployment shared(BackendKind kind) {
        return SHARED.computeIfAbsent(kind, BackendKind::start);
    }

    public static LockName freshLock() {
        return new LockName("tests", "lock-" + UUID.randomUUID());
    }

    public static BackendSettings settings(BackendKind kind, Deployment deployment) {
        return settings(kind, deployment, deployment.ports());
    }

    /** Reaches the deployment through other ports, such as those of links. */
    public static BackendSettings settings(BackendKind kind, Deployment deployment, List<Integer> ports) {
        Supplier<Access.Credentials> credentials = deployment
                .login()
                .<Supplier<Access.Credentials>>map(
                        login -> () -> new Access.Credentials(login.username(), login.password()))
                .orElse(null);
        var addresses = ports.stream()
                .map(port -> new Access.Address("127.0.0.1", port))
                .toList();
        Access access = new Access(addresses, Access.DEFAULT_PREFIX, credentials, null);
        return switch (kind) {
            case REDIS_7, REDIS_8, VALKEY -> new BackendSettings.Redis(RedisMode.STANDALONE, access, null, null);
            case SENTINEL -> new BackendSettings.Redis(RedisMode.SENTINEL, access, BackendKind.NAME, null);
            case CLUSTER -> new BackendSettings.Redis(RedisMode.CLUSTER, access, null, null);
            case REDLOCK -> new BackendSettings.Redis(RedisMode.REDLOCK, access, null, null);
            case ZOOKEEPER -> new BackendSettings.ZooKeeper(access);
            case POSTGRESQL -> new BackendSettings.Sql(SqlDialect.POSTGRESQL, BackendKind.NAME, access);
            case MYSQL, MARIADB -> new BackendSettings.Sql(SqlDialect.MYSQL, BackendKind.NAME, access);
        };
    }
}
