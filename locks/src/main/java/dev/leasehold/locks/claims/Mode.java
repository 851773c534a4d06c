package dev.leasehold.locks.claims;

public enum Mode {
    EXCLUSIVE,
    SHARED
}
