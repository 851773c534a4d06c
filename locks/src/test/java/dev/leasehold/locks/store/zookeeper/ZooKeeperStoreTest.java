package dev.leasehold.locks.store.zookeeper;

import static dev.leasehold.locks.store.StoreSession.TTL;
import static dev.leasehold.testbed.BackendKind.ZOOKEEPER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.leasehold.locks.TestBackends;
import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.SessionVoidException;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.StoreSession;
import dev.leasehold.testbed.Link;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is particular to this store, beyond the contract. */
class ZooKeeperStoreTest {
    private static final Duration PATIENT = Duration.ofSeconds(10);

    private final int port = TestBackends.shared(ZOOKEEPER).ports().getFirst();
    private final LockName lock = TestBackends.freshLock();
    private final String root = "/leasehold/" + lock;
    private final List<ZooKeeperBackend> backends = new ArrayList<>();
    private ZooKeeper admin;

    @BeforeEach
    void connect() throws IOException {
        admin = new ZooKeeper("127.0.0.1:" + port, 30_000, _ -> {});
    }

    @AfterEach
    void disconnect() throws InterruptedException {
        backends.forEach(ZooKeeperBackend::close);
        admin.close();
    }

    @Test
    void releasedKeysAndEndedSessionsLeaveOnlyTheBuckets() throws KeeperException, InterruptedException {
        var session = new StoreSession(store());

        List<Claim> claims = addAll(session, 3000, i -> "key " + i);
        claims.stream()
                .map(Operation.Remove::new)
                .gather(Gatherers.windowFixed(250))
                .forEach(session::apply);
        session.endThrough(session.store);

        assertThat(ZKUtil.listSubTreeBFS(admin, root + "/" + session.epoch))
                .allMatch(path ->
                        path.matches(".*/" + session.epoch + "(/began|/tripwire.*|/sessions|/claims(/[0-9a-f]{4})?)?"))
                .hasSizeLessThanOrEqualTo(1024 + 9);
    }

    @Test
    void anEpochEndsBeforeItsSequenceNumbersWrapAndIsClearedAway() {
        var session = new StoreSession(backend(PATIENT, port).store(lock, 100));
        long last = addAll(session, 102, _ -> "key").getLast().token();

        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(session::renew);

        var next = new StoreSession(session.store);
        assertThat(next.add("key").token()).isGreaterThan(last);
        await().untilAsserted(() ->
                assertThat(admin.getChildren(root, false)).containsExactlyInAnyOrder("current", next.epoch));
    }

    @Test
    void tenThousandWaitersOnALongKeyAreAllSeen() {
        String key = "k".repeat(200);
        List<Claim> queue = addAll(new StoreSession(store()), 10_000, _ -> key);
        var late = new StoreSession(store());

        var added = (Result.Added) late.apply(late.adding(key));

        assertThat(added.ahead()).isEqualTo(queue);
    }

    @Test
    void aSessionWithManyClaimsIsEndedInStepsThatFitTheTimeout() {
        var dead = new StoreSession(store());
        addAll(dead, 20_000, i -> "key " + i);
        Store sweeper = backend(Duration.ofMillis(200), port).store(lock);
        String pulse = dead.in(dead.renew()).pulse();

        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(1))
                .ignoreException(StoreException.class)
                .until(() -> {
                    sweeper.end(dead.epoch, dead.id, pulse);
                    return sweeper.survey(dead.epoch).sessions().isEmpty();
                });

        assertThat(new StoreSession(dead.store).allClaims(1)).isEmpty();
    }

    @Test
    void newcomersAreFoundWhetherOrNotTheirArrivalWasHeard() {
        try (Link link = new Link(port)) {
            Heard heard = new Heard();
            var mine = new StoreSession(backend(PATIENT, link.port()).store(lock));
            mine.store.listen(heard);
            var theirs = new StoreSession(store());
            Claim head = theirs.add("key");
            Claim known = mine.add("key");

            Claim whileWatching = theirs.add("key");
            var second = (Result.Added) mine.apply(new Operation.Add(mine.claim("key"), known.token(), false));
            assertThat(second.ahead()).containsExactly(whileWatching);

            link.disconnect();
            await().until(() -> heard.changes.get() > 0);
            Claim whileDeaf = theirs.add("key");
            var third = (Result.Added) mine.apply(new Operation.Add(mine.claim("key"), second.token(), false));
            assertThat(third.ahead()).containsExactly(whileDeaf);

            theirs.remove(head);
            await().until(() -> heard.tokens.contains(head.token()));
        }
    }

    @Test
    void aPeekSetsTheWatchAgainAfterTheConnectionWasLost() {
        try (Link link = new Link(port)) {
            Heard heard = new Heard();
            var waiter = new StoreSession(backend(PATIENT, link.port()).store(lock));
            waiter.store.listen(heard);
            var holder = new StoreSession(store());
            Claim held = holder.add("key");
            waiter.add("key");

            link.disconnect();
            await().until(() -> heard.changes.get() > 0);
            waiter.queue("key");
            holder.remove(held);

            await().until(() -> heard.tokens.contains(held.token()));
        }
    }

    @Test
    void clearingAnOldEpochAwayReportsNoDeparture() {
        Heard heard = new Heard();
        var waiter = new StoreSession(store());
        waiter.store.listen(heard);
        new StoreSession(store()).add("key");
        long token = waiter.add("key").token();

        store().open("", token, TTL);
        await().until(() -> admin.exists(root + "/" + waiter.epoch, false) == null);

        // Its answer comes after any event about the deletions.
        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(() -> waiter.queue("key"));
        assertThat(heard.tokens).isEmpty();
        assertThat(heard.changes).hasValue(1);
    }

    @Test
    void aRecursiveDeletionFreesNoWaiterAndIsRecoveredFromWhereverItBreaksOff()
            throws KeeperException, InterruptedException {
        ZooKeeperBackend waiters = backend(PATIENT, port);
        ZooKeeperBackend holders = backend(PATIENT, port);
        for (int deletions = 1, nodes = 1; deletions <= nodes; deletions++) {
            LockName name = TestBackends.freshLock();
            Heard heard = new Heard();
            var holder = new StoreSession(holders.store(name));
            Claim held = holder.add("key");
            holder.apply(StoreSession.write("value/key", null, "old", held));
            var waiter = new StoreSession(waiters.store(name));
            waiter.store.listen(heard);
            waiter.add("key");

            // In the order of the command deleteall.
            List<String> tree =
                    ZKUtil.listSubTreeBFS(admin, "/leasehold/" + name).reversed();
            nodes = tree.size();
            for (String path : tree.subList(0, deletions)) {
                admin.delete(path, -1);
            }

            assertThatExceptionOfType(SessionVoidException.class).isThrownBy(() -> waiter.queue("key"));
            assertThatExceptionOfType(SessionVoidException.class).isThrownBy(holder::renew);
            assertThat(heard.tokens).isEmpty();
            var next = new StoreSession(holder.store, holder.store.open(holder.epoch, held.token(), TTL));
            assertThat(next.epoch).isNotEqualTo(holder.epoch);
            assertThat(next.apply(StoreSession.write("value/key", null, "new", next.add("key"))))
                    .isEqualTo(Result.Plain.DONE);
        }
    }

    @Test
    void aMemberThatHangsIsPassedOverWithinOneCall() {
        try (Link hung = new Link(port)) {
            hung.swallow();
            for (int attempt = 0; attempt < 4; attempt++) {
                Store store = backend(Duration.ofSeconds(3), hung.port(), port).store(lock);

                assertThat(store.open("", 0, TTL)).isNotEmpty();
            }
        }
    }

    @Test
    void aConnectionThatFallsSilentIsReplaced() {
        try (Link link = new Link(port)) {
            Store store = backend(Duration.ofMillis(500), link.port()).store(lock);
            var session = await().ignoreException(StoreException.class).until(() -> new StoreSession(store), _ -> true);
            link.swallow();

            assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(session::renew)
                    .withMessageContaining("did not answer within 500 ms");

            link.heal();
            await().atMost(Duration.ofSeconds(4))
                    .ignoreException(StoreException.class)
                    .untilAsserted(session::renew);
        }
    }

    @Test
    void manyLocksShareTwoConnections() {
        try (Link link = new Link(port)) {
            ZooKeeperBackend backend = backend(PATIENT, link.port());

            for (int i = 0; i < 30; i++) {
                new StoreSession(backend.store(TestBackends.freshLock())).add("key");
            }

            await().until(() -> clientThreads(link) == 2);
            backend.close();
            await().until(() -> clientThreads(link) == 0);
        }
    }

    @Test
    void aNewerFormatAndForeignDataAreRefused() throws KeeperException, InterruptedException {
        Store store = store();
        store.open("", 0, TTL);

        admin.setData(root, "2".getBytes(UTF_8), -1);
        assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> store.open("", 0, TTL))
                .extracting(StoreException::reason)
                .isEqualTo(StoreException.Reason.NEWER_FORMAT);

        admin.setData(root, null, -1);
        assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> store.open("", 0, TTL))
                .withMessageContaining(root + " is not as Leasehold wrote it");
    }

    @Test
    void aPrefixThatIsNoZnodeNameIsRefused() {
        var access = new Access(List.of(new Access.Address("127.0.0.1", port)), "..", null, null);
        try (var backend = ZooKeeperBackend.create(new BackendSettings.ZooKeeper(access), PATIENT)) {
            assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(() -> backend.store(lock).open("", 0, TTL))
                    .withMessageContaining("choose another prefix");
        }
    }

    private static long clientThreads(Link link) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().endsWith("SendThread(127.0.0.1:" + link.port() + ")"))
                .count();
    }

    private static List<Claim> addAll(StoreSession session, int count, IntFunction<String> key) {
        List<Claim> claims = new ArrayList<>();
        IntStream.range(0, count).boxed().gather(Gatherers.windowFixed(250)).forEach(batch -> {
            long known = claims.isEmpty() || !claims.getLast().key().equals(key.apply(batch.getFirst()))
                    ? 0
                    : claims.getLast().token();
            List<Operation.Add> adds = batch.stream()
                    .map(i -> new Operation.Add(session.claim(key.apply(i)), known, false))
                    .toList();
            List<Result> results = session.apply(adds);
            for (int i = 0; i < adds.size(); i++) {
                claims.add(adds.get(i).claim().withToken(((Result.Added) results.get(i)).token()));
            }
        });
        return claims;
    }

    private Store store() {
        return backend(PATIENT, port).store(lock);
    }

    private ZooKeeperBackend backend(Duration timeout, Integer... ports) {
        var settings = TestBackends.settings(ZOOKEEPER, TestBackends.shared(ZOOKEEPER), Arrays.asList(ports));
        backends.add(ZooKeeperBackend.create((BackendSettings.ZooKeeper) settings, timeout));
        return backends.getLast();
    }

    private static final class Heard implements Store.Listener {
        final Queue<Long> tokens = new ConcurrentLinkedQueue<>();
        final AtomicInteger changes = new AtomicInteger();

        @Override
        public void left(String key, long token) {
            tokens.add(token);
        }

        @Override
        public void changed() {
            changes.incrementAndGet();
        }
    }
}
