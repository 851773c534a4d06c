package dev.leasehold.locks.store;

import static dev.leasehold.locks.store.StoreSession.TTL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SessionContractTest extends StoreContract {
    @Test
    void theFirstToJoinSetsWhenTheEpochBegan() {
        String epoch = store.open("", 0, TTL);
        assertThat(store.survey(epoch).began()).isNull();
        long before = System.currentTimeMillis();

        Survey first = store.join(epoch, Ids.random(), "", 1_000);
        long after = System.currentTimeMillis();
        Survey second = elsewhere().join(epoch, Ids.random(), "", 2_000);

        assertThat(first.began().wallMillis()).isEqualTo(1_000);
        assertThat(first.began().storeMillis()).isBetween(before, after + 1);
        assertThat(second.began()).isEqualTo(first.began());
    }

    @Test
    void theBeginningOutlivesTheFirstSession() {
        var first = new StoreSession(store);
        Stamp began = first.renew().began();

        first.endThrough(store);

        assertThat(new StoreSession(store).renew().began()).isEqualTo(began);
    }

    @Test
    void surveysGiveEverySessionWithItsDetails() {
        var first = new StoreSession(elsewhere());
        String details = "pod-1 | \"a\":{b}, 'c' \\ %s 锁🔒 ";

        Survey joined = store.join(first.epoch, Ids.random(), details, 1);

        for (Survey survey : List.of(joined, first.renew(), store.survey(first.epoch))) {
            assertThat(survey.sessions())
                    .extracting(Survey.Session::details)
                    .containsExactlyInAnyOrder("details of " + first.id, details);
        }
    }

    @Test
    void aRenewalIsStampedByBothClocks() {
        var session = new StoreSession(store);
        long before = System.currentTimeMillis();

        Survey renewed = store.renew(session.epoch, session.id, 1_234_567_890_123L);
        Survey seen = store.survey(session.epoch);

        long after = System.currentTimeMillis() + 1;
        assertThat(renewed.storeMillis()).isBetween(before, after);
        assertThat(seen.storeMillis()).isBetween(before, after);
        assertThat(session.in(seen).renewed().storeMillis()).isBetween(before, after);
        assertThat(session.in(seen).renewed().wallMillis()).isEqualTo(1_234_567_890_123L);
        assertThat(session.in(seen).details()).isEqualTo("details of " + session.id);
    }

    @Test
    void everyRenewalChangesThePulseEvenIfTheClockStandsStill() {
        var session = new StoreSession(store);
        Set<String> pulses = new HashSet<>();
        pulses.add(session.in(store.survey(session.epoch)).pulse());

        for (int i = 0; i < 5; i++) {
            pulses.add(session.in(store.renew(session.epoch, session.id, 1)).pulse());
        }

        assertThat(pulses).hasSize(6);
    }

    @Test
    void nothingElseChangesThePulse() {
        var session = new StoreSession(store);
        Survey.Session before = session.in(store.survey(session.epoch));

        session.remove(session.add("key"));
        session.apply(StoreSession.write("value/key", null, "v", null));
        new StoreSession(store).renew();

        assertThat(session.in(store.survey(session.epoch))).isEqualTo(before);
    }

    @Test
    void anEndedSessionLosesItsClaimsAndNeverComesBack() {
        var ended = new StoreSession(elsewhere());
        var other = new StoreSession(store);
        Claim lost = ended.add("a");
        ended.add("");
        Claim kept = other.add("b");

        ended.endThrough(store);

        assertThat(other.allClaims(10)).containsExactly(kept);
        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(ended::renew);
        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(() -> ended.add("c"));
        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(() -> ended.apply(new Operation.Put(lost)));
        assertThatExceptionOfType(SessionVoidException.class).isThrownBy(() -> ended.queue("a"));
        assertThat(other.renew().sessions()).extracting(Survey.Session::id).containsExactly(other.id);
        assertThat(other.add("a").token()).isGreaterThan(lost.token());
    }

    @Test
    void aSessionThatRenewedSinceItWasSeenIsNotEnded() {
        var session = new StoreSession(store);
        Claim claim = session.add("key");
        String stale = session.in(store.survey(session.epoch)).pulse();
        session.renew();

        elsewhere().end(session.epoch, session.id, stale);

        assertThat(session.queue("key")).containsExactly(claim);
        assertThat(session.renew().sessions()).hasSize(1);
    }

    @Test
    void endingIsSafeToRepeat() {
        var session = new StoreSession(store);
        String pulse = session.in(store.survey(session.epoch)).pulse();

        store.end(session.epoch, session.id, pulse);
        store.end(session.epoch, session.id, pulse);

        assertThat(store.survey(session.epoch).sessions()).isEmpty();
    }

    @Test
    void aSessionStaysInSurveysUntilTheLastOfManyClaimsHasGone() {
        var ended = new StoreSession(store);
        var sweeper = new StoreSession(store);
        for (int batch = 0; batch < 6; batch++) {
            String prefix = batch + "-";
            ended.apply(IntStream.range(0, Turn.MAX_OPERATIONS)
                    .mapToObj(i -> ended.adding(prefix + i))
                    .toList());
        }

        for (int sweeps = 0; sweeps < 20 && sweeper.renew().sessions().size() > 1; sweeps++) {
            ended.endThrough(store);
        }

        assertThat(sweeper.renew().sessions()).hasSize(1);
        assertThat(sweeper.allClaims(10)).isEmpty();
    }

    @Test
    void aBatchTakesEffectOnlyAfterAllEarlierTurns() {
        var session = new StoreSession(store);
        List<Operation> late = List.of(session.adding("late"), StoreSession.write("value/late", null, "v", null));
        store.apply(new Turn(session.epoch, session.id, 1), List.of(session.adding("a")));
        store.apply(new Turn(session.epoch, session.id, LARGEST - 2), List.of(session.adding("b")));

        for (long number : List.of(1L, 2L, LARGEST - 2)) {
            assertThatExceptionOfType(StoreException.class)
                    .isThrownBy(() -> store.apply(new Turn(session.epoch, session.id, number), late));
        }
        store.apply(new Turn(session.epoch, session.id, LARGEST - 1), List.of(session.adding("c")));

        var onlooker = new StoreSession(store);
        assertThat(onlooker.allClaims(10)).extracting(Claim::key).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(onlooker.read("value/late")).isEmpty();
    }

    @Test
    void aDelayedAddCannotFollowTheRemovalThatUndoesIt() {
        var session = new StoreSession(store);
        Operation.Add add = session.adding("key");

        store.apply(new Turn(session.epoch, session.id, 2), List.of(new Operation.Remove(add.claim())));

        Store otherConnection = elsewhere();
        assertThatExceptionOfType(StoreException.class)
                .isThrownBy(() -> otherConnection.apply(new Turn(session.epoch, session.id, 1), List.of(add)));
        assertThat(new StoreSession(store).queue("key")).isEmpty();
    }

    @Test
    void aSessionGoesOnThroughNewConnections() {
        var session = new StoreSession(store);
        Claim claim = session.add("key");
        Store restarted = elsewhere();

        restarted.renew(session.epoch, session.id, 1);
        restarted.apply(new Turn(session.epoch, session.id, 100), List.of(new Operation.Remove(claim)));

        assertThat(new StoreSession(store).queue("key")).isEmpty();
    }
}
