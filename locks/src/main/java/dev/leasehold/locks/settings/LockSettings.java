package dev.leasehold.locks.settings;

import org.jspecify.annotations.Nullable;

/** One DistributedLock. It has a schedule, an election or neither. */
public record LockSettings(
        LockName name,
        BackendSettings backend,
        LeasePolicy lease,
        @Nullable ScheduleSettings schedule,
        @Nullable LeaderSettings leader) {}
