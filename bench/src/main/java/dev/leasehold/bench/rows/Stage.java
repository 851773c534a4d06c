package dev.leasehold.bench.rows;

import dev.leasehold.testbed.Deployment;
import org.jspecify.annotations.Nullable;

/** The backend in use. Only one runs at a time, and neighbouring rows share it. */
public final class Stage implements AutoCloseable {
    private @Nullable Servers servers;
    private @Nullable Deployment deployment;

    Deployment use(Servers wanted) {
        if (deployment == null || servers != wanted) {
            close();
            deployment = wanted.start();
            servers = wanted;
        }
        return deployment;
    }

    @Override
    public void close() {
        if (deployment != null) {
            deployment.close();
            deployment = null;
        }
    }
}
