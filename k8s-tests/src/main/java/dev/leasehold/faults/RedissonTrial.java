package dev.leasehold.faults;

import dev.leasehold.faults.history.Crew;
import dev.leasehold.faults.history.Event;
import dev.leasehold.faults.history.History;
import dev.leasehold.faults.nemesis.BackendFaults;
import dev.leasehold.faults.nemesis.Fault;
import dev.leasehold.faults.nemesis.Nemesis;
import dev.leasehold.faults.nemesis.Stage;
import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.redis.SentinelGroup;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisException;
import org.redisson.config.Config;

/**
 * Redisson's default lock, with default settings, under one of the backend's faults and before the same checker. A
 * holder counts as vouched for until it unlocks, which is always well within the 30 s that the lock is taken for.
 */
record RedissonTrial(String backend, Fault.Kind kind) {
    static final List<RedissonTrial> ALL = List.of(
            new RedissonTrial("sentinel", Fault.Kind.FAIL_OVER_TO_STALE_REPLICA),
            new RedissonTrial("sentinel", Fault.Kind.FAIL_OVER),
            new RedissonTrial("redis-7", Fault.Kind.KILL_SERVER),
            new RedissonTrial("redis-7", Fault.Kind.TRUNCATE_LOGS),
            new RedissonTrial("redis-7", Fault.Kind.WIPE_SERVER));

    private static final int FAULTS = 3;

    /** For each key, as in the sidecars' work, the longest that it is held. */
    private static final Map<String, Duration> KEYS = Map.of(
            "long-0", Trial.TTL.multipliedBy(4),
            "long-1", Trial.TTL.multipliedBy(4),
            "long-2", Trial.TTL.multipliedBy(4),
            "hot-0", Duration.ofMillis(30));

    Report run(long seed) {
        History history = new History();
        try (Stage stage = new Stage(backend)) {
            List<RedissonClient> clients = Stream.generate(() -> Redisson.create(config(stage.deployment())))
                    .limit(3)
                    .toList();
            try (Crew callers = new Crew(seed);
                    Crew saboteurs = new Crew(seed + 1)) {
                for (RedissonClient client : clients) {
                    String pod = Character.toString('a' + clients.indexOf(client));
                    KEYS.forEach((key, longest) ->
                            callers.repeat(random -> hold(client, pod, key, longest, history, random)));
                }
                List<Fault> faults = BackendFaults.of(stage).stream()
                        .filter(fault -> fault.kind() == kind)
                        .toList();
                new Nemesis(saboteurs, history, Trial.TTL, 0).track(faults, 2, 5);
                // The next fault is under way when the crew is told to stop.
                while (history.faults() < FAULTS - 1 && !callers.failed() && !saboteurs.failed()) {
                    Crew.sleep(Duration.ofMillis(500));
                }
            } finally {
                clients.forEach(client -> client.shutdown(0, 1, TimeUnit.SECONDS));
            }
        }
        return Report.of("Redisson on " + backend + ", " + kind, seed, history, null, Map.of());
    }

    private static Config config(Deployment deployment) {
        Config config = new Config();
        List<String> addresses = deployment.ports().stream()
                .map(port -> "redis://127.0.0.1:" + port)
                .toList();
        if (deployment instanceof SentinelGroup) {
            config.useSentinelServers().setMasterName(BackendKind.NAME).setSentinelAddresses(addresses);
        } else {
            config.useSingleServer().setAddress(addresses.getFirst());
        }
        return config;
    }

    private static void hold(
            RedissonClient client, String pod, String key, Duration longest, History history, RandomGenerator random) {
        RLock lock = client.getLock(key);
        String id = UUID.randomUUID().toString();
        long sent = history.now();
        Event.Answer answer = tryLock(lock);
        history.add(new Event.Acquire(
                new Event.Ask(pod, id, key, Event.Mode.EXCLUSIVE),
                history.since(sent),
                answer,
                id,
                0,
                client.getConfig().getLockWatchdogTimeout()));
        if (answer == Event.Answer.OK) {
            Crew.sleepUpTo(longest.toMillis(), random);
            long letGo = history.add(new Event.LetGo(id, history.now())).at();
            Event.Answer unlocked = unlock(lock);
            history.add(new Event.Release(id, history.since(letGo), unlocked));
        }
        Crew.sleepUpTo(100, random);
    }

    private static Event.Answer tryLock(RLock lock) {
        try {
            return lock.tryLock(1, TimeUnit.SECONDS) ? Event.Answer.OK : Event.Answer.BUSY;
        } catch (RedisException | IllegalStateException e) {
            return Event.Answer.UNKNOWN;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static Event.Answer unlock(RLock lock) {
        try {
            lock.unlock();
            return Event.Answer.OK;
        } catch (IllegalMonitorStateException notHeld) {
            return Event.Answer.GONE;
        } catch (RedisException | IllegalStateException e) {
            return Event.Answer.UNKNOWN;
        }
    }
}
