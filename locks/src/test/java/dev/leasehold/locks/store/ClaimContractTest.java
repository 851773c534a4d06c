package dev.leasehold.locks.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What holds of claims on every store, with or without order. */
class ClaimContractTest extends StoreContract {
    @Test
    void theFirstClaimHasNobodyAhead() {
        var session = new StoreSession(store);
        session.add("other key");
        Claim claim = session.claim("key");

        var added = (Result.Added) session.apply(new Operation.Add(claim, 0, true));

        assertThat(added.ahead()).isEmpty();
        assertThat(session.queue("key")).containsExactly(claim.withToken(added.token()));
    }

    @Test
    void tokensGrowAlthoughTheQueueEmpties() {
        List<StoreSession> sessions = List.of(new StoreSession(store), new StoreSession(elsewhere()));
        List<Long> tokens = new ArrayList<>();

        for (int i = 0; i < 12; i++) {
            StoreSession session = sessions.get(i % 2);
            Claim claim = session.add("key");
            tokens.add(claim.token());
            assertThat(session.remove(claim)).isEqualTo(Result.Plain.DONE);
        }

        assertThat(tokens).isSorted().doesNotHaveDuplicates();
        assertThat(sessions.getFirst().allClaims(10)).isEmpty();
    }

    @Test
    void aCallerThatWillNotWaitLearnsWhoIsInTheWay() {
        Claim held = new StoreSession(elsewhere()).add("key");
        var session = new StoreSession(store);

        Result result = session.apply(new Operation.Add(session.claim("key"), 0, true));

        if (result instanceof Result.Refused refused) {
            assertThat(refused.head()).isSubsetOf(held);
            assertThat(session.queue("key")).containsExactly(held);
        } else {
            assertThat(((Result.Added) result).ahead()).containsExactly(held);
        }
    }

    @Test
    void racingSessionsAreNeverFirstTogether() throws InterruptedException, ExecutionException {
        var inside = new AtomicInteger();
        var lastToken = new AtomicLong();
        var grants = new AtomicInteger();
        List<Callable<Void>> racers = Stream.generate(() -> new StoreSession(elsewhere()))
                .limit(3)
                .<Callable<Void>>map(session -> () -> {
                    for (int i = 0; i < 40; i++) {
                        Claim claim = session.claim("key");
                        if (session.apply(new Operation.Add(claim, 0, true)) instanceof Result.Added added) {
                            if (added.ahead().isEmpty()) {
                                assertThat(inside.incrementAndGet()).isOne();
                                assertThat(lastToken.getAndSet(added.token())).isLessThan(added.token());
                                grants.incrementAndGet();
                                session.renew();
                                inside.decrementAndGet();
                            }
                            session.remove(claim.withToken(added.token()));
                        }
                    }
                    return null;
                })
                .toList();

        try (var threads = Executors.newCachedThreadPool()) {
            for (Future<Void> racer : threads.invokeAll(racers)) {
                racer.get();
            }
        }

        assertThat(grants).hasPositiveValue();
    }

    @Test
    void keysAreComparedExactly() {
        var session = new StoreSession(store);
        List<String> keys = Stream.concat(
                        ODD_TEXTS.stream(), Stream.of("", "k".repeat(512), "k".repeat(511) + "l", "🔒".repeat(128)))
                .toList();

        List<Claim> claims = keys.stream().map(session::add).toList();

        var other = new StoreSession(store);
        for (Claim claim : claims) {
            assertThat(other.queue(claim.key())).containsExactly(claim);
        }
        assertThat(other.allClaims(100)).containsExactlyInAnyOrderElementsOf(claims);
        session.apply(claims.stream().map(Operation.Remove::new).toList());
        assertThat(other.allClaims(100)).isEmpty();
    }

    @Test
    void numbersAndDetailsComeBackAsWritten() {
        var session = new StoreSession(store);

        List<Claim> claims = List.of(
                session.add(new Claim("a", session.id, LARGEST, 0, "")),
                session.add(new Claim("b", session.id, LARGEST - 1, 0, " a|b:c,\"d\" 'e' \\ / %s {f} 锁🔒 ")),
                session.add(new Claim("c", session.id, 1, 0, "é".repeat(512))));

        assertThat(new StoreSession(elsewhere()).allClaims(10)).containsExactlyInAnyOrderElementsOf(claims);
    }

    @Test
    void aClaimIsRemovedWithoutItsTokenOrItsDetails() {
        var session = new StoreSession(store);
        Claim claim = session.add("key");

        Result result = session.remove(new Claim("key", session.id, claim.number(), Claim.NO_TOKEN, "stale"));

        assertThat(result).isEqualTo(Result.Plain.DONE);
        assertThat(session.queue("key")).isEmpty();
    }

    @Test
    void aRemovalTouchesNoOtherClaim() {
        var session = new StoreSession(store);
        var other = new StoreSession(store);
        Claim gone = session.add("key");
        session.remove(gone);
        Claim sameNumber = other.add("key");

        List<Result> results = session.apply(Stream.of(gone, gone.withToken(Claim.NO_TOKEN), session.claim("key"))
                .map(Operation.Remove::new)
                .toList());

        assertThat(results).hasSize(3).containsOnly(Result.Plain.DONE);
        assertThat(session.queue("key")).containsExactly(sameNumber);
    }

    @Test
    void puttingAClaimChangesItsDetails() {
        var session = new StoreSession(store);
        Claim claim = session.add("key");
        var other = new StoreSession(elsewhere());
        other.queue("key");
        Claim changed = new Claim("key", session.id, claim.number(), claim.token(), "changed");

        assertThat(session.apply(new Operation.Put(changed))).isEqualTo(Result.Plain.DONE);

        assertThat(other.queue("key")).containsExactly(changed);
        session.remove(claim);
        assertThat(other.queue("key")).isEmpty();
    }

    @Test
    void aClaimIsRestoredIntoANewEpochWithItsToken() {
        Claim old = new StoreSession(store).add("key");
        var session = new StoreSession(store, replaceEpoch());
        Claim restored = session.claim("key").withToken(old.token());

        session.apply(new Operation.Put(restored));
        session.apply(new Operation.Put(restored));

        var other = new StoreSession(elsewhere());
        assertThat(other.queue("key")).containsExactly(restored);
        assertThat(session.apply(StoreSession.write("value/key", null, "v", restored)))
                .isEqualTo(Result.Plain.DONE);
        session.remove(restored);
        assertThat(other.add("key").token()).isGreaterThan(restored.token());
    }

    @Test
    void operationsOnOneKeyTakeEffectInOrder() {
        var session = new StoreSession(store);
        Claim first = session.add("key");
        Operation.Add second = session.adding("key");

        List<Result> results =
                session.apply(List.of(new Operation.Remove(first), second, new Operation.Peek("key", 10)));

        var added = (Result.Added) results.get(1);
        assertThat(added.ahead()).isEmpty();
        assertThat(results.get(2))
                .isEqualTo(new Result.Claims(List.of(second.claim().withToken(added.token()))));
    }

    @Test
    void aClaimCanComeAndGoInOneBatch() {
        var session = new StoreSession(store);
        Operation.Add add = session.adding("key");

        session.apply(List.of(add, new Operation.Remove(add.claim())));

        assertThat(session.queue("key")).isEmpty();
    }

    @Test
    void theLargestBatchOfTheLargestClaimsIsApplied() {
        var session = new StoreSession(store);
        List<Operation.Add> adds = IntStream.range(0, Turn.MAX_OPERATIONS)
                .mapToObj(i -> new Claim("%03d".formatted(i) + "\0".repeat(509), session.id, i + 1, 0, "é".repeat(512)))
                .map(claim -> new Operation.Add(claim, 0, false))
                .toList();

        List<Result> results = session.apply(adds);

        List<Claim> claims = IntStream.range(0, adds.size())
                .mapToObj(i -> adds.get(i).claim().withToken(((Result.Added) results.get(i)).token()))
                .toList();
        assertThat(session.allClaims(1000)).containsExactlyInAnyOrderElementsOf(claims);
        assertThat(session.allClaims(10)).hasSize(10);
        assertThat(session.apply(claims.stream().map(Operation.Remove::new).toList()))
                .hasSize(adds.size())
                .containsOnly(Result.Plain.DONE);
        assertThat(session.allClaims(1000)).isEmpty();
    }

    @Test
    void anOnlookerNeedsNoSession() {
        var session = new StoreSession(store);
        var claims = new Result.Claims(List.of(session.add("key")));
        session.apply(StoreSession.write("value/key", null, "v", null));
        Store onlooker = elsewhere();

        await().untilAsserted(() -> {
            List<Result> results = onlooker.look(
                    session.epoch,
                    List.of(
                            new Operation.Peek("key", 5),
                            new Operation.ListClaims(5),
                            new Operation.ReadRecord("value/key"),
                            new Operation.ScanRecords("value/", "")));
            assertThat(results).hasSize(4).startsWith(claims, claims);
            assertThat(((Result.Records) results.get(2)).records()).hasSize(1);
        });
        assertThat(session.renew().sessions()).hasSize(1);
    }
}
