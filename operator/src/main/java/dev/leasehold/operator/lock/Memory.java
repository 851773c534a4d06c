package dev.leasehold.operator.lock;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.crds.status.LockStatus;
import dev.leasehold.locks.inspect.Inspector;
import dev.leasehold.locks.inspect.Observation;
import dev.leasehold.locks.settings.LockSettings;
import dev.leasehold.locks.store.Backend;
import dev.leasehold.operator.publish.Resolved;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the operator keeps of one lock between reconciliations. One thread uses it at a time. */
final class Memory {
    private static final Duration WRITE_INTERVAL = Duration.ofSeconds(3);

    /** The last settings that could be used. They are still the sidecars' while an edit is invalid. */
    @Nullable
    Resolved resolved;

    @Nullable
    Observation observation;

    private @Nullable Backend backend;
    private @Nullable Inspector inspector;
    private @Nullable LockStatus written;
    private long writtenAt;

    Inspector inspector(Backend current, LockSettings settings) {
        if (inspector == null || !current.equals(backend)) {
            backend = current;
            inspector = new Inspector(current.store(settings.name()), settings.lease());
        }
        return inspector;
    }

    boolean hasJustWritten() {
        return written != null && System.nanoTime() - writtenAt < WRITE_INTERVAL.toNanos();
    }

    /** The lock's status, allowing for a cache that has not yet seen our last write. */
    @Nullable
    LockStatus status(DistributedLock lock) {
        return hasJustWritten() ? written : lock.getStatus();
    }

    void wrote(LockStatus status) {
        written = status;
        writtenAt = System.nanoTime();
    }
}
