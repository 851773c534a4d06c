package dev.leasehold.bench.peers;

import dev.leasehold.bench.load.Locks;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's mutex. */
public final class CuratorLocks implements Locks {
    private final CuratorFramework client;

    public CuratorLocks(int port) {
        client = CuratorFrameworkFactory.newClient("127.0.0.1:" + port, new ExponentialBackoffRetry(1000, 3));
        client.start();
    }

    @Override
    public Caller caller() {
        return key -> {
            InterProcessMutex mutex = new InterProcessMutex(client, "/curator/" + key);
            mutex.acquire();
            return mutex::release;
        };
    }

    @Override
    public void close() {
        client.close();
    }
}
