package dev.leasehold.testbed.redis;

/** Starts the usual deployments, in plain text and without passwords. */
public final class RedisDeployments {
    /** The oldest release that locks support. */
    public static final String DEFAULT_PROGRAM = "redis-7";

    private RedisDeployments() {}

    /** Starts one server of "redis-7", "redis-8" or "valkey". */
    public static IndependentServers standalone(String program) {
        return new IndependentServers(1, program, null);
    }

    public static SentinelGroup sentinel() {
        return new SentinelGroup(DEFAULT_PROGRAM, null);
    }

    public static RedisCluster cluster() {
        return new RedisCluster(3, DEFAULT_PROGRAM, null);
    }

    public static IndependentServers redlock() {
        return new IndependentServers(3, DEFAULT_PROGRAM, null);
    }

    public static ManagedPrimary managed() {
        return new ManagedPrimary(DEFAULT_PROGRAM);
    }
}
