package dev.leasehold.locks.store.redis;

import static dev.leasehold.locks.settings.BackendSettings.RedisMode.CLUSTER;
import static dev.leasehold.locks.settings.BackendSettings.RedisMode.SENTINEL;
import static dev.leasehold.locks.settings.BackendSettings.RedisMode.STANDALONE;
import static dev.leasehold.locks.store.StoreException.Reason.NO_MAJORITY;
import static dev.leasehold.locks.store.StoreException.Reason.UNREACHABLE;
import static dev.leasehold.testbed.redis.RedisDeployments.DEFAULT_PROGRAM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreSession;
import dev.leasehold.testbed.redis.ManagedPrimary;
import dev.leasehold.testbed.redis.RedisCluster;
import dev.leasehold.testbed.redis.RedisDeployments;
import dev.leasehold.testbed.redis.RedisServer;
import dev.leasehold.testbed.redis.SentinelGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** What a lock on one primary stores, and when it may answer. */
@Execution(ExecutionMode.CONCURRENT)
class RedisStoreTest extends RedisFixture {
    @Test
    void claimsAndRenewalsNeverTouchTheDiskAndLeaveNothing() {
        RedisServer server = standalone();
        var session = new StoreSession(storeOn(server));
        session.remove(session.add("the first reserves tokens"));
        String size = appendOnlySize(server);

        IntStream.range(0, 50).forEach(i -> session.remove(session.add("key " + i)));
        session.renew();

        assertThat(appendOnlySize(server)).isEqualTo(size);
        assertThat(server.<Iterable<String>>ask(redis -> redis.keys("*"))).containsExactly(key("state"));
        session.apply(StoreSession.write("value/key", null, "v", null));
        assertThat(appendOnlySize(server)).isNotEqualTo(size);
    }

    @Test
    void aRestartEndsTheEpochButKeepsRecordsAndTokensThatAreAheadOfTheClock() {
        RedisServer server = standalone();
        Store store = storeOn(server);
        long tomorrow = (System.currentTimeMillis() + Duration.ofDays(1).toMillis()) * 1000;
        var before = new StoreSession(store, store.open("", tomorrow, StoreSession.TTL));
        before.add("key");
        Claim last = before.add("key");
        before.apply(StoreSession.write("value/key", null, "v", null));

        server.kill();
        server.start();

        assertVoid(before::renew);
        var after = new StoreSession(storeOn(server));
        assertThat(after.allClaims(10)).isEmpty();
        assertThat(after.read("value/key")).hasSize(1);
        assertThat(after.add("key").token()).isGreaterThan(last.token());
    }

    @Test
    void aRestartEndsTheEpochEvenIfTheDiskHasTheSession() {
        RedisServer server = standalone();
        var session = new StoreSession(storeOn(server));
        server.ask(Jedis::bgrewriteaof);
        patiently().until(() -> server.ask(redis -> redis.info("persistence")).contains("aof_rewrite_in_progress:0"));
        session.add("lost in the restart");

        server.kill();
        server.start();

        assertThat(server.<Boolean>ask(redis -> redis.hexists(key("state"), "session:" + session.id)))
                .isTrue();
        assertVoid(session::renew);
    }

    @Test
    void flushedScriptsAreSentAgain() {
        RedisServer server = standalone();
        var session = new StoreSession(storeOn(server));
        Claim claim = session.add("key");

        server.ask(Jedis::scriptFlush);

        assertThat(session.queue("key")).containsExactly(claim);
    }

    @Test
    @Timeout(30)
    void aBatchTooLargeForTheSocketFailsOnAHungServer() {
        RedisServer server = standalone();
        var session = new StoreSession(storeOn(server));
        // Far more than a batch may be, because a loopback socket takes megabytes.
        var writes = Stream.generate(() -> StoreSession.write("value/key", null, "v".repeat(64 * 1024), null))
                .limit(200)
                .toList();

        server.pause();

        assertFails(() -> session.apply(writes), UNREACHABLE, "cannot reach");
    }

    @Test
    void batchesActLikeTheirOperationsOneByOne() {
        var session = new StoreSession(storeOn(standalone()));
        var random = new Random(7);
        List<Claim> queued = new ArrayList<>();
        for (int round = 0; round < 200; round++) {
            List<Operation> batch = new ArrayList<>();
            List<Claim> removable = new ArrayList<>(queued);
            for (int i = random.nextInt(12); i >= 0; i--) {
                if (!removable.isEmpty() && random.nextInt(5) < 3) {
                    Claim claim = removable.remove(random.nextInt(removable.size()));
                    batch.add(new Operation.Remove(random.nextBoolean() ? claim : claim.withToken(Claim.NO_TOKEN)));
                } else {
                    Claim claim = session.claim("key " + random.nextInt(3));
                    batch.add(new Operation.Add(claim, 0, random.nextBoolean()));
                    removable.add(claim);
                }
            }

            List<Result> results = session.apply(batch);

            for (int i = 0; i < batch.size(); i++) {
                replay(batch.get(i), results.get(i), queued);
            }
            assertThat(session.allClaims(1000))
                    .isEqualTo(queued.stream()
                            .sorted(Comparator.comparing(Claim::key))
                            .toList());
        }
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("dev.leasehold.locks.store.redis.RedisAccessTest#programs")
    void aPrimaryWithoutItsReplicasConfirmsNothingEvenToANewPod(String program) {
        ManagedPrimary managed = closing(new ManagedPrimary(program));
        var session = new StoreSession(store(STANDALONE, managed.ports()));
        Claim claim = session.add("key");

        managed.primary().cutReplication();

        timeout = Duration.ofSeconds(3);
        Store fresh = store(STANDALONE, managed.ports());
        for (ThrowingCallable call : List.<ThrowingCallable>of(
                () -> fresh.open("", 0, StoreSession.TTL),
                () -> fresh.survey(session.epoch),
                () -> fresh.survey("a void epoch"),
                session::renew,
                () -> session.queue("key"))) {
            assertFails(call, NO_MAJORITY, "only 1 of the 3 members");
        }
        assertThat(fresh.look(session.epoch, List.of(new Operation.Peek("key", 1))))
                .containsExactly(new Result.Claims(List.of(claim)));
        managed.primary().healReplication();
        assertThat(eventually(() -> session.queue("key"))).containsExactly(claim);
    }

    @Test
    void theConfiguredNumberOfMembersIsTheOneThatCounts() {
        ManagedPrimary managed = closing(RedisDeployments.managed());
        managed.primary().cutReplication();

        Store three = store(settings(STANDALONE, access(managed.ports()), 3));
        assertFails(() -> new StoreSession(three), NO_MAJORITY, "of the 3 members");

        Store one = store(settings(STANDALONE, access(managed.ports()), 1));
        assertThat(new StoreSession(one).renew().sessions()).hasSize(1);
    }

    @Test
    void aConnectionThatOutlivesTwoFailoversFindsItsEpochVoid() {
        ManagedPrimary managed = closing(RedisDeployments.managed());
        RedisServer first = managed.primary();
        var session = new StoreSession(storeOn(first));

        managed.failOver();
        managed.follow(first);
        managed.failOver();
        managed.follow(managed.servers().get(1));
        managed.awaitReady();

        assertThat(managed.primary()).isSameAs(first);
        assertVoid(session::renew);
    }

    @Test
    void aPrimaryThatSentinelPromotesWithoutHavingDemotedItEndsItsEpoch() {
        SentinelGroup group = closing(RedisDeployments.sentinel());
        group.sentinels().subList(1, 3).forEach(RedisServer::kill);
        List<Integer> sentinel = group.ports().subList(0, 1);
        RedisServer first = group.primary();
        // It makes no call during the failovers, so it never asks Sentinel again.
        Store unaware = store(SENTINEL, sentinel);
        var before = eventually(() -> new StoreSession(unaware));
        String history = info(first, "master_replid:");

        first.cutReplication();
        first.ask(redis -> redis.aclSetUser("default", "-slaveof", "-replicaof", "+slaveof|no", "+replicaof|no"));
        group.failOver();
        RedisServer second = group.primary();
        Store informed = store(SENTINEL, sentinel);
        var between = eventually(() -> new StoreSession(informed));
        group.servers().stream()
                .filter(server -> server.port() != first.port() && server.port() != second.port())
                .forEach(RedisServer::kill);
        group.failOver();
        first.healReplication();
        // Sentinel would take ten seconds to do this.
        second.ask(redis -> redis.replicaof(first.host(), first.port()));

        assertThat(info(first, "master_replid:")).isEqualTo(history);
        String after = eventually(() -> unaware.open(before.epoch, 0, StoreSession.TTL));
        assertThat(after).isNotIn(before.epoch, between.epoch);
        assertThat(eventually(() -> informed.open(between.epoch, 0, StoreSession.TTL)))
                .isEqualTo(after);
        assertVoid(before::renew);
    }

    @Test
    void thePromotedReplicaOfAPairGoesOnAloneAndTheOldPrimaryCannot() {
        RedisCluster cluster = closing(new RedisCluster(2, DEFAULT_PROGRAM, null));
        int slot = RedisCluster.slotOf(lock.toString());
        timeout = Duration.ofSeconds(4);
        Store store = store(CLUSTER, cluster.ports());
        var before = eventually(() -> new StoreSession(store));
        RedisServer old = cluster.primaryOf(slot);
        old.cutReplication();
        assertFails(before::renew, NO_MAJORITY, "of the 2 members");

        old.kill();

        var after = eventually(() -> new StoreSession(store));
        assertThat(after.epoch).isNotEqualTo(before.epoch);
    }

    private static void replay(Operation operation, Result result, List<Claim> queued) {
        if (operation instanceof Operation.Remove(Claim gone)) {
            queued.removeIf(claim -> claim.number() == gone.number());
        } else if (operation instanceof Operation.Add add) {
            List<Claim> ahead = queued.stream()
                    .filter(claim -> claim.key().equals(add.claim().key()))
                    .toList();
            if (add.onlyIfEmpty() && !ahead.isEmpty()) {
                assertThat(result).isEqualTo(new Result.Refused(ahead.subList(0, 1)));
            } else {
                assertThat(((Result.Added) result).ahead()).isSubsetOf(ahead);
                queued.add(add.claim().withToken(((Result.Added) result).token()));
            }
        }
    }

    private RedisServer standalone() {
        return closing(RedisDeployments.standalone(DEFAULT_PROGRAM)).servers().getFirst();
    }

    private Store storeOn(RedisServer server) {
        return store(STANDALONE, List.of(server.port()));
    }

    private static String appendOnlySize(RedisServer server) {
        return info(server, "aof_current_size:");
    }

    private static String info(RedisServer server, String field) {
        return server.<String>ask(Jedis::info)
                .lines()
                .filter(line -> line.startsWith(field))
                .findFirst()
                .orElseThrow();
    }
}
