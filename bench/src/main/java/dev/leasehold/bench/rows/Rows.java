package dev.leasehold.bench.rows;

import static dev.leasehold.bench.rows.Peer.CURATOR;
import static dev.leasehold.bench.rows.Peer.ETCD;
import static dev.leasehold.bench.rows.Peer.REDISSON;
import static dev.leasehold.bench.rows.Peer.REDISSON_FAIR;
import static dev.leasehold.bench.rows.Peer.SHEDLOCK;

import dev.leasehold.bench.load.Work;
import java.util.List;

/** Every row, with those on the same servers together. */
public final class Rows {
    private static final Work OWN_KEYS = new Work(64, 1, Work.Keys.OWN);
    private static final Work NEW_KEYS = new Work(64, 1, Work.Keys.NEW);
    private static final Work HOT_KEY = new Work(32, 4, Work.Keys.ONE);
    private static final Work ONE_CALLER = new Work(1, 1, Work.Keys.OWN);

    public static final List<Row> ALL = List.of(
            new Comparison("redis-own-keys", Servers.REDIS, OWN_KEYS, List.of(REDISSON, ETCD)),
            new Comparison("redis-new-keys", Servers.REDIS, NEW_KEYS, List.of(REDISSON)),
            new Comparison("redis-hot-key", Servers.REDIS, HOT_KEY, List.of(REDISSON_FAIR, REDISSON)),
            new Comparison("redis-one-caller", Servers.REDIS, ONE_CALLER, List.of(REDISSON, ETCD)),
            new HandOver("redis-hand-over", Servers.REDIS),
            new Calls(),
            new Footprint(),
            new HeldLeases(),
            new Waiters(),
            new Comparison("redis-fsync", Servers.REDIS_FSYNC, OWN_KEYS, List.of(REDISSON)),
            new Comparison("redis-8", Servers.REDIS_8, OWN_KEYS, List.of(REDISSON)),
            new Comparison("valkey", Servers.VALKEY, OWN_KEYS, List.of(REDISSON)),
            new Comparison("sentinel", Servers.SENTINEL, OWN_KEYS, List.of(REDISSON)),
            new Comparison("cluster", Servers.CLUSTER, OWN_KEYS, List.of(REDISSON)),
            new Comparison("redlock", Servers.REDLOCK, OWN_KEYS, List.of(REDISSON)),
            new Comparison("zookeeper-own-keys", Servers.ZOOKEEPER, OWN_KEYS, List.of(CURATOR)),
            new Comparison("zookeeper-hot-key", Servers.ZOOKEEPER, HOT_KEY, List.of(CURATOR)),
            new HandOver("zookeeper-hand-over", Servers.ZOOKEEPER),
            new Comparison("postgresql-own-keys", Servers.POSTGRESQL, OWN_KEYS, List.of(SHEDLOCK)),
            new HandOver("postgresql-hand-over", Servers.POSTGRESQL),
            new Comparison("mysql-own-keys", Servers.MYSQL, OWN_KEYS, List.of(SHEDLOCK)),
            new HandOver("mysql-hand-over", Servers.MYSQL),
            new Comparison("mariadb", Servers.MARIADB, OWN_KEYS, List.of(SHEDLOCK)));

    private Rows() {}
}
