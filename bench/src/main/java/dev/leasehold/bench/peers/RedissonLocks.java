package dev.leasehold.bench.peers;

import dev.leasehold.bench.load.Locks;
import dev.leasehold.testbed.BackendKind;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.redisson.Redisson;
import org.redisson.RedissonRedLock;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson with its default settings, so with its watchdog, as Leasehold has. */
public final class RedissonLocks implements Locks {
    private final List<RedissonClient> clients;
    private final BiFunction<RedissonClient, String, RLock> lockOf;

    private RedissonLocks(BackendKind kind, List<Integer> ports, BiFunction<RedissonClient, String, RLock> lockOf) {
        String[] addresses =
                ports.stream().map(port -> "redis://127.0.0.1:" + port).toArray(String[]::new);
        this.lockOf = lockOf;
        this.clients = switch (kind) {
            case SENTINEL ->
                List.of(client(config -> config.useSentinelServers()
                        .setMasterName(BackendKind.NAME)
                        .addSentinelAddress(addresses)));
            case CLUSTER -> List.of(client(config -> config.useClusterServers().addNodeAddress(addresses)));
            default ->
                List.of(addresses).stream()
                        .map(address ->
                                client(config -> config.useSingleServer().setAddress(address)))
                        .toList();
        };
    }

    public static Locks unfair(BackendKind kind, List<Integer> ports) {
        return new RedissonLocks(kind, ports, (client, key) -> client.getLock("unfair-" + key));
    }

    public static Locks fair(BackendKind kind, List<Integer> ports) {
        return new RedissonLocks(kind, ports, (client, key) -> client.getFairLock("fair-" + key));
    }

    private static RedissonClient client(Consumer<Config> servers) {
        Config config = new Config();
        servers.accept(config);
        return Redisson.create(config);
    }

    @Override
    @SuppressWarnings({"deprecation", "LockNotBeforeTry"}) // Redisson has no other Redlock, and the caller releases.
    public Caller caller() {
        return key -> {
            RLock lock = clients.size() == 1
                    ? lockOf.apply(clients.getFirst(), key)
                    : new RedissonRedLock(clients.stream()
                            .map(client -> lockOf.apply(client, key))
                            .toArray(RLock[]::new));
            lock.lock();
            return lock::unlock;
        };
    }

    @Override
    public void close() {
        clients.forEach(RedissonClient::shutdown);
    }
}
