package dev.leasehold.locks;

import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.store.Backend;
import dev.leasehold.locks.store.redis.RedisBackends;
import dev.leasehold.locks.store.sql.SqlBackend;
import dev.leasehold.locks.store.zookeeper.ZooKeeperBackend;
import java.time.Duration;

/** Picks the store for a backend. Only that store's driver is loaded. */
public final class Backends {
    private Backends() {}

    /** Creates a backend, whose calls other than batches wait at most {@code timeout} for a server. */
    public static Backend create(BackendSettings settings, Duration timeout) {
        return switch (settings) {
            case BackendSettings.Redis redis -> RedisBackends.create(redis, timeout);
            case BackendSettings.ZooKeeper zooKeeper -> ZooKeeperBackend.create(zooKeeper, timeout);
            case BackendSettings.Sql sql -> SqlBackend.create(sql, timeout);
        };
    }
}
