package dev.leasehold.locks.store.zookeeper;

import static dev.leasehold.testbed.BackendKind.ZOOKEEPER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import dev.leasehold.locks.Backends;
import dev.leasehold.locks.TestBackends;
import dev.leasehold.locks.engine.Ending;
import dev.leasehold.locks.engine.Lease;
import dev.leasehold.locks.engine.Outcome;
import dev.leasehold.locks.engine.Pod;
import dev.leasehold.locks.settings.Access;
import dev.leasehold.locks.settings.BackendSettings;
import dev.leasehold.locks.settings.LeasePolicy;
import dev.leasehold.locks.settings.LockName;
import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.SessionVoidException;
import dev.leasehold.locks.store.Store;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.StoreSession;
import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.zookeeper.Ensemble;
import dev.leasehold.testbed.zookeeper.Member;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each test breaks servers of its own. */
@Execution(ExecutionMode.CONCURRENT)
class ZooKeeperFailureTest {
    private static final Duration SHORT_TTL = Duration.ofSeconds(4);
    private static final Duration DEFAULT_TTL = Duration.ofSeconds(15);

    private final LockName lock = TestBackends.freshLock();
    private final List<AutoCloseable> opened = new ArrayList<>();
    private Ensemble ensemble;

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened.reversed()) {
            each.close();
        }
    }

    @Test
    void aSplitEnsemblesMinorityGrantsNothingAndItsLeaseStaysLost() {
        start(3, Ensemble.Feature.SPLITTABLE);
        Member leader = ensemble.leader();
        Pod minority = pod("minority", SHORT_TTL, List.of(leader));
        Pod majority = pod("majority", SHORT_TTL, othersThan(leader));
        Lease old = minority.acquire("key");
        CompletableFuture<Outcome> waiting = majority.queueFor("key");
        CompletableFuture<Long> vouchedAtGrant = waiting.thenApply(_ -> minority.vouch(old));

        ensemble.isolate(leader);

        assertThat(minority.tryFor("free")).isInstanceOf(Outcome.NotNow.class);
        Lease next = Pod.granted(waiting.join());
        assertThat(vouchedAtGrant.join()).isZero();
        assertThat(next.token()).isGreaterThan(old.token());
        assertThat(minority.tryFor("free")).isInstanceOf(Outcome.NotNow.class);

        ensemble.heal();
        minority.awaitOpen();
        assertThat(minority.ending(old)).isEqualTo(Ending.NOT_RENEWED);
        assertThat(minority.tryFor("key")).isInstanceOf(Outcome.Busy.class);
    }

    @Test
    void aLeaseThatRanOutWhileTheServerWasStoppedStaysLost() {
        Member server = start(1).leader();
        Pod first = pod("first", SHORT_TTL, ensemble.servers());
        Pod second = pod("second", SHORT_TTL, ensemble.servers());
        Lease old = first.acquire("key");

        server.kill();
        Conditions.await("the lease to be lost", () -> first.ending(old) != null);
        server.start();

        assertThat(second.acquire("key").token()).isGreaterThan(old.token());
        assertThat(first.awaitOpen().vouch(old)).isZero();
    }

    @Test
    void anElectionUnderLoadCostsNoLeaseAndGrantsResume() {
        start(3, Ensemble.Feature.LOGIN);
        List<Pod> pods = Stream.of("a", "b", "c")
                .map(name -> pod(name, DEFAULT_TTL, ensemble.servers()))
                .toList();
        Lease kept = pods.getFirst().acquire("kept");
        var inside = new AtomicInteger();
        var lastToken = new AtomicLong();
        var grants = new AtomicInteger();
        var done = new AtomicBoolean();
        List<CompletableFuture<Void>> callers = IntStream.range(0, 9)
                .mapToObj(number -> CompletableFuture.runAsync(
                        () -> {
                            Pod pod = pods.get(number % 3);
                            while (!done.get()) {
                                Lease lease = pod.acquire("hot");
                                assertThat(inside.incrementAndGet()).isOne();
                                assertThat(lastToken.getAndSet(lease.token())).isLessThan(lease.token());
                                LockSupport.parkNanos(1_000_000);
                                grants.incrementAndGet();
                                inside.decrementAndGet();
                                assertThat(pod.release(lease)).isEqualTo(Ending.RELEASED);
                            }
                        },
                        Thread::startVirtualThread))
                .toList();
        Conditions.await("load", () -> grants.get() > 100);

        ensemble.leader().kill();

        int before = grants.get();
        Conditions.await("grants to resume", () -> grants.get() > before + 100);
        done.set(true);
        callers.forEach(CompletableFuture::join);
        assertThat(pods.getFirst().vouch(kept)).isPositive();
        assertThat(pods.getLast().awaitOpen().tryFor("kept")).isInstanceOf(Outcome.Busy.class);
    }

    @Test
    void anEpochDoesNotOutlastALeaderWhoseSuccessorForgotAClaim() {
        List<Member> members = start(3).servers();
        var session = patiently(() -> new StoreSession(store()));
        Member stale = othersThan(ensemble.leader()).getFirst();
        stale.kill();
        Claim forgotten = patiently(() -> session.add("key"));

        members.forEach(Member::kill);
        Member emptied = othersThan(stale).getFirst();
        emptied.wipe();
        List.of(stale, emptied).forEach(Member::launch);
        ensemble.awaitReady();

        assertForgottenSafely(session, forgotten);
    }

    @Test
    void anEpochDoesNotOutlastAStandaloneServerThatLostTheEndOfItsLog() {
        Member server = start(1).leader();
        var session = patiently(() -> new StoreSession(store()));
        IntStream.range(0, 50).forEach(_ -> session.renew());
        Claim forgotten = session.add("key");

        server.truncateLog();
        ensemble.startAll();

        assertForgottenSafely(session, forgotten);
    }

    @Test
    void aWrongPasswordIsNamedToCallersUntilTheSecretIsCorrected() {
        start(1, Ensemble.Feature.LOGIN);
        String right = ensemble.login().orElseThrow().password();
        var password = new AtomicReference<>("wrong");
        Access usual = settings(ensemble.servers()).access();
        var access = new Access(
                usual.addresses(), usual.prefix(), () -> new Access.Credentials("leasehold", password.get()), null);
        Pod pod = closing(new Pod("pod", lock, new BackendSettings.ZooKeeper(access), LeasePolicy.mutex(SHORT_TTL)));

        Conditions.await(
                "the cause",
                () -> pod.tryFor("key") instanceof Outcome.NotNow refusal
                        && refusal.why().detail().contains("refused the username or password"));

        password.set(right);
        assertThat(pod.vouch(pod.acquire("key"))).isPositive();
    }

    /** The servers still have the epoch and its session, but not the claim. */
    private void assertForgottenSafely(StoreSession session, Claim forgotten) {
        List<Result> left = patiently(() -> session.store.look(session.epoch, List.of(new Operation.Peek("key", 1))));
        assertThat(left).containsExactly(new Result.Claims(List.of()));

        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(() -> patiently(session::renew));
        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(() -> patiently(() -> session.add("key")));
        var next = patiently(() -> new StoreSession(store()));
        assertThat(next.epoch).isNotEqualTo(session.epoch);
        assertThat(next.add("key").token()).isGreaterThan(forgotten.token());
    }

    private static <T> T patiently(Callable<T> call) {
        return await().atMost(Pod.LONG_WAIT)
                .dontCatchUncaughtExceptions()
                .ignoreException(StoreException.class)
                .until(call, _ -> true);
    }

    private Ensemble start(int members, Ensemble.Feature... features) {
        ensemble = closing(Ensemble.start(members, features));
        return ensemble;
    }

    private List<Member> othersThan(Member one) {
        return ensemble.servers().stream().filter(member -> !member.equals(one)).toList();
    }

    private Pod pod(String name, Duration ttl, List<Member> reaching) {
        return closing(new Pod(name, lock, settings(reaching), LeasePolicy.mutex(ttl)));
    }

    private Store store() {
        return closing(Backends.create(settings(ensemble.servers()), Duration.ofSeconds(10)))
                .store(lock);
    }

    private BackendSettings settings(List<Member> reaching) {
        return TestBackends.settings(
                ZOOKEEPER, ensemble, reaching.stream().map(Member::port).toList());
    }

    private <T extends AutoCloseable> T closing(T resource) {
        opened.add(resource);
        return resource;
    }
}
