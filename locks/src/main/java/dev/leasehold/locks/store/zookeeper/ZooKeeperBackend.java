package dev.leasehold.locks.store.zookeeper;

import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.store.Backend;
import java.time.Duration;

public final class ZooKeeperBackend {
    public static Backend create(BackendSettings.ZooKeeper settings, Duration timeout) {
        throw new UnsupportedOperationException();
    }
}
