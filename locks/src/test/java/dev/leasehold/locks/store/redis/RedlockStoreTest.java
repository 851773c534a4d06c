package dev.leasehold.locks.store.redis;

import static dev.leasehold.locks.settings.BackendSettings.RedisMode.REDLOCK;
import static dev.leasehold.locks.store.StoreException.Reason.NO_MAJORITY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Ids;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.StoreSession;
import dev.leasehold.locks.store.StoredRecord;
import dev.leasehold.locks.store.Turn;
import dev.leasehold.testbed.Link;
import dev.leasehold.testbed.redis.IndependentServers;
import dev.leasehold.testbed.redis.RedisDeployments;
import dev.leasehold.testbed.redis.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three nodes, which two sessions reach through links of their own. */
@Execution(ExecutionMode.CONCURRENT)
class RedlockStoreTest extends RedisFixture {
    private IndependentServers redlock;
    private List<Link> myLinks;
    private List<Link> theirLinks;
    private StoreSession mine;
    private StoreSession theirs;

    @BeforeEach
    void join() {
        redlock = closing(RedisDeployments.redlock());
        myLinks = linksTo(redlock);
        theirLinks = linksTo(redlock);
        Store first = store(REDLOCK, ports(myLinks));
        patiently().ignoreException(StoreException.class).until(() -> {
            redlock.servers().forEach(node -> node.ask(redis -> redis.flushAll()));
            mine = new StoreSession(first);
            return IntStream.range(0, 3).allMatch(node -> votes(node, mine.epoch));
        });
        theirs = new StoreSession(store(REDLOCK, ports(theirLinks)));
        patiently().until(() -> Stream.of(mine, theirs).allMatch(this::renewsEverywhere));
    }

    @Test
    void readersShareAKeyAndKeepWritersOut() {
        List<Claim> readers = List.of(mine.add(reader(mine)), theirs.add(reader(theirs)), mine.add(reader(mine)));

        assertThat(theirs.apply(theirs.adding("key"))).isInstanceOf(Result.Refused.class);
        assertThat(readers).extracting(Claim::token).doesNotHaveDuplicates();

        mine.apply(List.of(new Operation.Remove(readers.get(0)), new Operation.Remove(readers.get(2))));
        theirs.remove(readers.get(1));
        Claim writer = win(theirs, "key");
        assertThat(readers).allMatch(reader -> reader.token() < writer.token());
        assertThat(mine.apply(new Operation.Add(reader(mine), 0, false))).isInstanceOf(Result.Refused.class);
    }

    @Test
    void tokensGrowWhenTheNodeWithTheHighestCounterIsGone() {
        String tomorrow = Long.toString((System.currentTimeMillis() + 86_400_000) * 1000);
        node(0).ask(redis -> redis.hset(key("state"), "token", tomorrow));
        myLinks.get(2).cut();
        Claim first = mine.add("key");
        mine.remove(first);

        theirLinks.get(0).cut();

        assertThat(first.token()).isGreaterThan(Long.parseLong(tomorrow));
        assertThat(theirs.add("key").token()).isGreaterThan(first.token());
    }

    @Test
    void aListingShowsTheTokenThatWonAndNotTheOfferOfANodeThatLags() {
        // A node whose replies are lost cannot ask for a script, so it must have it already.
        mine.remove(mine.add("key"));
        patiently().until(() -> renewsEverywhere(mine));
        node(2).ask(redis -> redis.hincrBy(key("state"), "token", 10_000_000));
        myLinks.get(2).swallowReplies();

        Claim held = mine.add("key");

        patiently().until(() -> claimsOn(2) == 1);
        assertThat(theirs.queue("key")).containsExactly(held);
    }

    @Test
    void aRenewalPutsTheClaimsOnTheNodesThatItCounts() {
        myLinks.get(2).cut();
        Claim held = mine.add("key");
        awaitMissed(2);
        myLinks.get(2).heal();
        myLinks.get(0).cut();

        eventually(mine::renew);

        assertThat(claimsOn(2)).isOne();
        theirLinks.get(1).cut();
        assertThat(theirs.queue("key")).containsExactly(held);
    }

    @Test
    void aRemovalThatANodeMissedIsMadeUpFor() {
        Claim held = mine.add("key");
        patiently().until(() -> claimsOn(2) == 1);
        myLinks.get(2).cut();
        mine.remove(held);
        awaitMissed(2);
        assertThat(theirs.queue("key")).isEmpty();

        myLinks.get(2).heal();

        patiently().until(() -> mine.renew() != null && claimsOn(2) == 0);
    }

    @Test
    void aWipedNodeHasNoVoteForATtlAndIsRefilledMeanwhile() {
        myLinks.get(2).cut();
        mine.add("key");
        long wiped = System.nanoTime();
        node(1).wipe();
        node(1).start();
        myLinks.get(2).heal();

        patiently().ignoreException(StoreException.class).until(() -> {
            mine.renew();
            theirs.renew();
            assertThat(theirs.apply(theirs.adding("key"))).isInstanceOf(Result.Refused.class);
            return votes(1, mine.epoch);
        });

        assertThat(System.nanoTime() - wiped).isGreaterThan(StoreSession.TTL.toNanos());
        patiently().until(() -> mine.renew() != null && claimsOn(1) == 1);
    }

    @Test
    void aMajorityThatNeedsAWipedNodeBeginsANewEpoch() {
        myLinks.get(2).cut();
        Claim held = mine.add("key");
        node(1).wipe();
        node(1).start();
        theirLinks.get(0).cut();

        assertFails(() -> theirs.add("key"), NO_MAJORITY, "no majority");
        assertVoid(theirs::renew);

        var next = new StoreSession(theirs.store);
        assertThat(next.epoch).isNotEqualTo(mine.epoch);
        assertThat(next.add("key").token()).isGreaterThan(held.token());
        myLinks.get(2).heal();
        patiently().untilAsserted(() -> assertVoid(mine::renew));
    }

    @Test
    void aPodThatSeesOnlyOneVoterWaitsInsteadOfReplacingTheEpoch() {
        myLinks.get(2).cut();
        node(2).wipe();
        long wiped = System.nanoTime();
        node(2).start();
        theirLinks.get(0).cut();

        String opened = eventually(() -> {
            mine.renew();
            return theirs.store.open("", 0, StoreSession.TTL);
        });

        assertThat(opened).isEqualTo(mine.epoch);
        assertThat(System.nanoTime() - wiped).isGreaterThan(StoreSession.TTL.toNanos());
    }

    @Test
    void aSessionThatHoldsClaimsIsVoidAfterATtlWithoutRenewal() {
        Claim held = mine.add("key");
        long added = System.nanoTime();
        patiently().until(() -> System.nanoTime() - added > StoreSession.TTL.toNanos());

        assertThat(mine.apply(StoreSession.write("value/key", null, "v", held))).isEqualTo(Result.Plain.GUARD_GONE);
        assertVoid(mine::renew);
        assertThat(theirs.renew().sessions()).hasSize(1);
    }

    @Test
    void aSweeperWithAStalePulseRemovesNothingFromTheNodeThatStillHasIt() {
        mine.add("key");
        patiently().until(() -> claimsOn(2) == 1);
        String stale = mine.in(mine.renew()).pulse();
        myLinks.get(2).cut();
        mine.renew();

        theirs.store.end(mine.epoch, mine.id, stale);

        assertThat(claimsOn(2)).isOne();
        myLinks.get(2).heal();
        patiently().until(() -> renewsEverywhere(mine));
    }

    @Test
    void aRestartedSidecarTakesOverItsClaimsWithANodeDown() {
        Claim held = mine.add("key");
        patiently().until(() -> claimsOn(1) + claimsOn(2) == 2);
        mine.queue("key");
        node(0).kill();
        Store restarted = store(REDLOCK, redlock.ports());

        restarted.renew(mine.epoch, mine.id, 1);

        assertThat(theirs.apply(theirs.adding("key"))).isInstanceOf(Result.Refused.class);
        restarted.apply(new Turn(mine.epoch, mine.id, 100), List.of(new Operation.Remove(held)));
        assertThat(theirs.add("key").token()).isGreaterThan(held.token());
    }

    @Test
    void aDeletionOutranksTheCopyThatItMissedAndAReadRefillsANode() {
        mine.apply(StoreSession.write("value/gone", null, "old", null));
        patiently().until(() -> node(2).ask(redis -> redis.hexists(key("records"), "value/gone")));
        myLinks.get(2).cut();
        mine.apply(StoreSession.write("value/gone", null, null, null));
        mine.apply(StoreSession.write("value/kept", null, "v", null));
        theirLinks.get(0).cut();

        assertThat(theirs.read("value/gone")).isEmpty();
        assertThat(theirs.read("value/kept")).hasSize(1);
        assertThat(node(2).<Boolean>ask(redis -> redis.hexists(key("records"), "value/kept")))
                .isTrue();
    }

    @ParameterizedTest(name = "there was a value: {0}")
    @ValueSource(booleans = {true, false})
    void aWriteThatReachedOneNodeStaysHiddenOnceTheNextHolderHasReadPastIt(boolean existed) {
        if (existed) {
            mine.apply(StoreSession.write("value/key", null, "old", null));
        }
        List<String> old = versions(mine);
        // Only the last round carries the value, and only node 2 takes one of this size.
        int limit = 1024 * 1024;
        redlock.servers()
                .subList(0, 2)
                .forEach(node -> node.ask(redis -> redis.configSet("proto-max-bulk-len", Integer.toString(limit))));
        mine.renew();
        Claim guard = mine.add("key");
        assertThatThrownBy(() -> mine.apply(StoreSession.write("value/key", null, "v".repeat(limit), guard)))
                .isInstanceOf(StoreException.class);
        patiently().until(() -> node(2).ask(redis -> redis.hstrlen(key("records"), "value/key")) > limit);
        eventually(() -> mine.remove(guard));

        theirLinks.get(2).cut();
        win(theirs, "key");
        assertThat(versions(theirs)).isEqualTo(old);

        String lastToken = node(0).ask(redis -> redis.hget(key("state"), "token"));
        assertThat(versions(theirs)).isEqualTo(old);
        assertThat(node(0).<String>ask(redis -> redis.hget(key("state"), "token")))
                .as("a further read takes no claim, although a node is down")
                .isEqualTo(lastToken);
        assertThat(versions(new StoreSession(store(REDLOCK, redlock.ports())))).isEqualTo(old);
    }

    @Test
    void aScanForgetsOldDeletions() {
        String old = Ids.random() + Digits.of(1) + Digits.of(1) + "-";
        redlock.servers().forEach(node -> node.ask(redis -> redis.hset(key("records"), "hold/old", old)));
        mine.apply(StoreSession.write("hold/recent", null, null, null));

        patiently().untilAsserted(() -> {
            assertThat(((Result.Records) mine.apply(new Operation.ScanRecords("hold/", ""))).records())
                    .isEmpty();
            assertThat(node(0).<Iterable<String>>ask(redis -> redis.hkeys(key("records"))))
                    .containsExactly("hold/recent");
        });
    }

    @Test
    void optimisticWritersOnDifferentMajoritiesLoseNoUpdate() throws InterruptedException, ExecutionException {
        mine.apply(StoreSession.write("value/count", null, "0", null));
        var third = new StoreSession(store(REDLOCK, redlock.ports()));
        patiently().until(() -> claimsOn(0) + claimsOn(1) + claimsOn(2) == 0);
        myLinks.get(2).cut();
        theirLinks.get(0).cut();
        List<Callable<List<Integer>>> writers = Stream.of(mine, theirs, third)
                .<Callable<List<Integer>>>map(session -> () -> increment(session, 10))
                .toList();

        List<Integer> written = new ArrayList<>();
        try (var threads = Executors.newCachedThreadPool()) {
            for (Future<List<Integer>> writer : threads.invokeAll(writers)) {
                written.addAll(writer.get());
            }
        }

        assertThat(written)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 30).boxed().toList());
    }

    @Test
    void aWriterThatDiedKeepsItsRecordOnlyUntilItIsSwept() {
        byte[] claim =
                ClaimFormat.whole(RedlockKeys.forRecord("value/key", theirs.id).withToken(1));
        redlock.servers()
                .forEach(node -> node.ask(redis -> redis.zadd(key("claims").getBytes(UTF_8), 0, claim)));
        var write = StoreSession.write("value/key", null, "v", null);

        assertFails(() -> mine.apply(write), NO_MAJORITY, "writing the same record");
        assertThat(mine.allClaims(10)).isEmpty();

        theirs.endThrough(mine.store);
        assertThat(mine.apply(write)).isEqualTo(Result.Plain.DONE);
    }

    private static List<Integer> increment(StoreSession session, int times) {
        List<Integer> written = new ArrayList<>();
        while (written.size() < times) {
            StoredRecord record = session.read("value/count").getFirst();
            int next = Integer.parseInt(new String(record.value(), UTF_8)) + 1;
            var write = StoreSession.write(record.name(), record.version(), Integer.toString(next), null);
            if (session.apply(write) == Result.Plain.DONE) {
                written.add(next);
            }
        }
        return written;
    }

    private static List<String> versions(StoreSession session) {
        return session.read("value/key").stream().map(StoredRecord::version).toList();
    }

    private static Claim reader(StoreSession session) {
        return new Claim("key", session.id, session.claim("key").number(), Claim.NO_TOKEN, "shared");
    }

    /** A release may still be on its way to one node. */
    private static Claim win(StoreSession session, String key) {
        Claim claim = session.claim(key);
        Result added = patiently()
                .until(() -> session.apply(new Operation.Add(claim, 0, false)), Result.Added.class::isInstance);
        return claim.withToken(((Result.Added) added).token());
    }

    /** A read waits for every node that is well, so the rounds before it have reached this one or failed. */
    private void awaitMissed(int node) {
        mine.queue("key");
        assertThat(node(node).<String>ask(redis -> redis.hget(key("state"), "turn:" + mine.id)))
                .isNotEqualTo(node(1).ask(redis -> redis.hget(key("state"), "turn:" + mine.id)));
    }

    private boolean renewsEverywhere(StoreSession session) {
        session.renew();
        session.queue("key");
        List<String> turns = redlock.servers().stream()
                .map(node -> node.ask(redis -> redis.hget(key("state"), "turn:" + session.id)))
                .toList();
        return turns.stream().distinct().count() == 1;
    }

    private boolean votes(int node, String epoch) {
        var state = node(node).ask(redis -> redis.hgetAll(key("state")));
        return epoch.equals(state.get("epoch")) && !state.containsKey("late");
    }

    private long claimsOn(int node) {
        return node(node).ask(redis -> redis.zcard(key("claims")));
    }

    private RedisServer node(int index) {
        return redlock.servers().get(index);
    }
}
