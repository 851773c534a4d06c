package dev.leasehold.locks.store.zookeeper;

import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.store.Backend;
import dev.leasehold.locks.store.Store;
import java.time.Duration;

/** Two connections to an ensemble, whatever the number of locks: one for batches, and one for everything else. */
public final class ZooKeeperBackend implements Backend {
    /** ZooKeeper's sequence numbers and versions are signed 32-bit integers. An epoch ends before one wraps. */
    private static final int COUNTER_LIMIT = 2_000_000_000;

    private final String prefix;
    private final Connector control;
    private final Connector traffic;

    private ZooKeeperBackend(Access access, Duration timeout) {
        prefix = access.prefix();
        control = new Connector(access, timeout);
        traffic = new Connector(access, BATCH_TIMEOUT);
    }

    public static ZooKeeperBackend create(BackendSettings.ZooKeeper settings, Duration timeout) {
        return new ZooKeeperBackend(settings.access(), timeout);
    }

    @Override
    public Store store(LockName lock) {
        return store(lock, COUNTER_LIMIT);
    }

    Store store(LockName lock, int counterLimit) {
        return new ZooKeeperStore(new Layout(prefix, lock), control, traffic, counterLimit);
    }

    @Override
    public void close() {
        control.close();
        traffic.close();
    }
}
