package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.store.Backend;
import java.time.Duration;

public final class RedisBackends {
public static Backend create(BackendSettings.Redis settings, Duration timeout) { throw new UnsupportedOperationException(); }
}
