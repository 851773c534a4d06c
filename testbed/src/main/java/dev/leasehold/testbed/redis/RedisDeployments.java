package dev.leasehold.testbed.redis;

import dev.leasehold.testbed.Deployment;

public final class RedisDeployments {
    public static Deployment standalone(String program) {
        throw new UnsupportedOperationException();
    }

    public static Deployment sentinel() {
        throw new UnsupportedOperationException();
    }

    public static Deployment cluster() {
        throw new UnsupportedOperationException();
    }

    public static Deployment redlock() {
        throw new UnsupportedOperationException();
    }
}
