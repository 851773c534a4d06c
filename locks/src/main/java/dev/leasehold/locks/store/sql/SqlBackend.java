package dev.leasehold.locks.store.sql;

import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.store.Backend;
import java.time.Duration;

public final class SqlBackend {
public static Backend create(BackendSettings.Sql settings, Duration timeout) { throw new UnsupportedOperationException(); }
}
