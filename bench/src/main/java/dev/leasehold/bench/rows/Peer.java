package dev.leasehold.bench.rows;

import dev.leasehold.bench.load.Locks;
import dev.leasehold.bench.peers.CuratorLocks;
import dev.leasehold.bench.peers.EtcdLocks;
import dev.leasehold.bench.peers.RedissonLocks;
import dev.leasehold.bench.peers.ShedLocks;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.sql.SqlServer;

/** Who Leasehold is compared with. */
enum Peer {
    REDISSON("Redisson"),
    REDISSON_FAIR("Redisson's fair lock"),
    CURATOR("Curator"),
    SHEDLOCK("ShedLock"),
    ETCD("etcd, on its own server");

    final String title;

    Peer(String title) {
        this.title = title;
    }

    Locks connect(Servers servers, Deployment deployment) {
        return switch (this) {
            case REDISSON -> RedissonLocks.unfair(servers.kind, deployment.ports());
            case REDISSON_FAIR -> RedissonLocks.fair(servers.kind, deployment.ports());
            case CURATOR -> new CuratorLocks(deployment.ports().getFirst());
            case SHEDLOCK -> new ShedLocks((SqlServer) deployment);
            case ETCD -> new EtcdLocks();
        };
    }
}
