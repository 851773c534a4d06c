package dev.leasehold.locks.settings;

import org.jspecify.annotations.Nullable;

/** A pod stands for election only while its {@code probe} passes, or always if there is none. */
public record LeaderSettings(@Nullable LocalEndpoint probe) {}
