package dev.leasehold.faults.nemesis;

import static dev.leasehold.faults.nemesis.Fault.Kind.CUT_REPLICATION;
import static dev.leasehold.faults.nemesis.Fault.Kind.FAIL_OVER;
import static dev.leasehold.faults.nemesis.Fault.Kind.FAIL_OVER_TO_STALE_REPLICA;
import static dev.leasehold.faults.nemesis.Fault.Kind.KILL_SERVER;
import static dev.leasehold.faults.nemesis.Fault.Kind.MIGRATE_SLOT;
import static dev.leasehold.faults.nemesis.Fault.Kind.PAUSE_SERVER;
import static dev.leasehold.faults.nemesis.Fault.Kind.STEP_SERVER_CLOCK;
import static dev.leasehold.faults.nemesis.Fault.Kind.TRUNCATE_LOGS;
import static dev.leasehold.faults.nemesis.Fault.Kind.WIPE_ALL_SERVERS;
import static dev.leasehold.faults.nemesis.Fault.Kind.WIPE_SERVER;

import dev.leasehold.faults.history.Event;
import dev.leasehold.faults.work.Workload;
import dev.leasehold.testbed.FakeClock;
import dev.leasehold.testbed.Link;
import dev.leasehold.testbed.Server;
import dev.leasehold.testbed.redis.IndependentServers;
import dev.leasehold.testbed.redis.ManagedPrimary;
import dev.leasehold.testbed.redis.RedisCluster;
import dev.leasehold.testbed.redis.RedisServer;
import dev.leasehold.testbed.redis.SentinelGroup;
import dev.leasehold.testbed.sql.PostgresServer;
import dev.leasehold.testbed.zookeeper.Ensemble;
import dev.leasehold.testbed.zookeeper.Member;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What can happen to a backend. Each fault ends once the backend takes writes again. */
public final class BackendFaults {
    private static final int SLOT = RedisCluster.slotOf("default/" + Workload.MUTEX);

    private final Stage stage;
    private final List<Fault> faults = new ArrayList<>();

    private BackendFaults(Stage stage) {
        this.stage = stage;
    }

    public static List<Fault> of(Stage stage) {
        BackendFaults made = new BackendFaults(stage);
        made.addCommon();
        made.addParticular();
        return made.faults;
    }

    /**
     * Restarts a server under a fake clock. The clock goes back an hour and then forward again, and is never ahead:
     * tokens outlast a wipe only if the clocks before and after it differ by less than a ttl.
     */
    public static Fault clockFault(Stage stage) {
        BackendFaults made = new BackendFaults(stage);
        made.add(STEP_SERVER_CLOCK, made.underFakeClock());
        return made.faults.getFirst();
    }

    private Consumer<Fault.Chance> underFakeClock() {
        Server server = primary();
        server.kill();
        FakeClock clock = FakeClock.of(server);
        startAgain(List.of(server));
        return chance -> stage.withClockOff(clock, Duration.ofHours(-1), chance::last);
    }

    private void addCommon() {
        add(KILL_SERVER, chance -> restart(List.of(victim(chance)), Server::kill, chance));
        add(WIPE_SERVER, chance -> restart(List.of(victim(chance)), Server::wipe, chance));
        add(PAUSE_SERVER, chance -> {
            Server server = victim(chance);
            chance.between(server::pause, server::resume);
        });
        if (stage.deployment().servers().size() > 1) {
            add(WIPE_ALL_SERVERS, chance -> restart(stage.deployment().servers(), Server::wipe, chance));
        }
    }

    private void addParticular() {
        switch (stage.deployment()) {
            case IndependentServers redis ->
                add(TRUNCATE_LOGS, chance -> restart(redis.servers(), RedisServer::truncateAppendOnlyFile, chance));
            case SentinelGroup group -> addFailovers(group::primary, (_, _) -> group.failOver());
            case RedisCluster cluster -> {
                addFailovers(() -> cluster.primaryOf(SLOT), (_, _) -> cluster.failOver(SLOT));
                add(MIGRATE_SLOT, _ -> cluster.migrate(SLOT));
            }
            case ManagedPrimary managed ->
                addFailovers(managed::primary, (old, chance) -> {
                    managed.failOver();
                    // One pod reconnects and finds the new primary, while the others still talk to the old one.
                    chance.pick(stage.links()).disconnect();
                    chance.lastFor(1, 2.5);
                    managed.follow(old);
                });
            case Ensemble ensemble -> {
                add(TRUNCATE_LOGS, chance -> restart(ensemble.servers(), Member::truncateLog, chance));
                add(CUT_REPLICATION, chance -> isolate(ensemble, chance.pick(ensemble.servers()), chance));
                add(FAIL_OVER, chance -> isolate(ensemble, ensemble.leader(), chance));
            }
            case PostgresServer _ -> add(FAIL_OVER_TO_STALE_REPLICA, this::promoteLaggingStandby);
            default -> {}
        }
    }

    private void addFailovers(Supplier<RedisServer> primary, BiConsumer<RedisServer, Fault.Chance> failOver) {
        add(FAIL_OVER, chance -> failOver.accept(primary.get(), chance));
        add(CUT_REPLICATION, chance -> {
            RedisServer server = primary.get();
            chance.between(server::cutReplication, server::healReplication);
        });
        add(FAIL_OVER_TO_STALE_REPLICA, chance -> {
            RedisServer old = primary.get();
            old.cutReplication();
            chance.lastFor(0.1, 0.5);
            failOver.accept(old, chance);
            old.healReplication();
        });
    }

    private static void isolate(Ensemble ensemble, Member member, Fault.Chance chance) {
        chance.between(() -> ensemble.isolate(member), ensemble::heal);
        ensemble.startAll();
    }

    /** The old primary is killed first: the promises need a deposed SQL primary to stop taking writes. */
    private void promoteLaggingStandby(Fault.Chance chance) {
        PostgresServer old = (PostgresServer) stage.deployment();
        try (Link replication = new Link(old.port())) {
            PostgresServer standby = PostgresServer.standbyOf(replication.port());
            replication.cut();
            chance.lastFor(0.1, 0.5);
            old.wipe();
            // The standby restarts, to come under the old primary's fake clock.
            standby.environment().putAll(old.environment());
            standby.kill();
            standby.start();
            standby.promote();
            stage.moveTo(standby);
        }
    }

    /** Two times in three, the server that matters most. */
    private Server victim(Fault.Chance chance) {
        Server any = chance.pick(stage.deployment().servers());
        return chance.random().nextInt(3) == 0 || stage.deployment() instanceof IndependentServers ? any : primary();
    }

    private Server primary() {
        return switch (stage.deployment()) {
            case SentinelGroup group -> group.primary();
            case RedisCluster cluster -> cluster.primaryOf(SLOT);
            case ManagedPrimary managed -> managed.primary();
            case Ensemble ensemble -> ensemble.leader();
            default -> stage.deployment().servers().getFirst();
        };
    }

    private <S extends Server> void restart(List<S> servers, Consumer<S> stop, Fault.Chance chance) {
        chance.between(() -> servers.forEach(stop), () -> startAgain(servers));
    }

    private void startAgain(List<? extends Server> servers) {
        servers.forEach(Server::launch);
        servers.forEach(Server::awaitListening);
        if (stage.deployment() instanceof ManagedPrimary managed) {
            managed.servers().stream()
                    .filter(server -> !server.equals(managed.primary()))
                    .forEach(managed::follow);
        }
        stage.deployment().awaitReady();
    }

    private void add(Fault.Kind kind, Consumer<Fault.Chance> action) {
        faults.add(new Fault(
                kind,
                Event.Fault.BACKEND,
                action.andThen(_ -> stage.deployment().awaitReady())));
    }
}
