package dev.leasehold.testbed.sql;

import dev.leasehold.testbed.Deployment;

public final class SqlDeployments {
    public static Deployment postgresql() {
        throw new UnsupportedOperationException();
    }

    public static Deployment mysql() {
        throw new UnsupportedOperationException();
    }

    public static Deployment mariadb() {
        throw new UnsupportedOperationException();
    }
}
