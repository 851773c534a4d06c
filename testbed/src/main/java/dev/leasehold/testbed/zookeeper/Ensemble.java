package dev.leasehold.testbed.zookeeper;

import dev.leasehold.testbed.Deployment;

public final class Ensemble {
    public static Deployment start(int members) {
        throw new UnsupportedOperationException();
    }
}
