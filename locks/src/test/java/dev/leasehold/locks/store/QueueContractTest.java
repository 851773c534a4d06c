package dev.leasehold.locks.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What holds on the stores that keep waiters in order. */
class QueueContractTest extends StoreContract {
    private StoreSession mine;
    private StoreSession theirs;

    @BeforeEach
    void join() {
        assumeQueues();
        mine = new StoreSession(store);
        theirs = new StoreSession(elsewhere());
    }

    @Test
    void aNewClaimIsToldOfThoseAheadInOrder() {
        List<Claim> ahead = Stream.generate(() -> theirs.add("key")).limit(12).toList();

        var added = (Result.Added) mine.apply(mine.adding("key"));

        assertThat(added.ahead()).isEqualTo(ahead);
        assertThat(added.token()).isGreaterThan(ahead.getLast().token());
    }

    @Test
    void onlyWhatTheCallerKnowsMayBeLeftOut() {
        Claim known = theirs.add("key");
        Claim own = mine.add("key");
        Claim unknown = theirs.add("key");

        var added = (Result.Added) mine.apply(new Operation.Add(mine.claim("key"), known.token(), false));

        assertThat(added.ahead()).contains(unknown).isSubsetOf(known, own, unknown);
    }

    @Test
    void claimsOfOneBatchQueueInItsOrder() {
        Claim ahead = theirs.add("key");
        List<Operation.Add> adds = Stream.generate(() -> mine.adding("key"))
                .limit(Turn.MAX_OPERATIONS)
                .toList();

        List<Result.Added> results =
                mine.apply(adds).stream().map(Result.Added.class::cast).toList();

        assertThat(results.getFirst().ahead()).containsExactly(ahead);
        assertThat(results).extracting(Result.Added::token).isSorted().doesNotHaveDuplicates();
        assertThat(results)
                .allSatisfy(added -> assertThat(added.ahead()).allMatch(claim -> claim.token() < added.token()));
        assertThat(theirs.queue("key").subList(1, adds.size() + 1))
                .isEqualTo(IntStream.range(0, adds.size())
                        .mapToObj(i ->
                                adds.get(i).claim().withToken(results.get(i).token()))
                        .toList());
    }

    @Test
    void aClaimLeavesTheMiddleOfItsQueue() {
        Claim first = theirs.add("key");
        Claim middle = mine.add("key");
        Claim last = mine.add("key");

        mine.remove(middle);

        assertThat(theirs.queue("key")).containsExactly(first, last);
    }

    @Test
    void aPeekGivesTheHeadOfTheQueue() {
        List<Claim> queue = List.of(theirs.add("key"), mine.add("key"), theirs.add("key"));

        assertThat(mine.apply(new Operation.Peek("key", 2))).isEqualTo(new Result.Claims(queue.subList(0, 2)));
    }

    @Test
    void aListingKeepsEachQueueTogetherFromItsHead() {
        for (int i = 0; i < 9; i++) {
            (i % 2 == 0 ? mine : theirs).add("key " + i % 3);
        }

        for (int limit : List.of(4, 9, 100)) {
            List<Claim> listed = mine.allClaims(limit);
            List<Claim> whole = new ArrayList<>();
            listed.stream().map(Claim::key).distinct().forEach(key -> whole.addAll(mine.queue(key)));
            assertThat(listed).isEqualTo(whole.subList(0, Math.min(limit, 9)));
        }
    }

    @Test
    void restoredClaimsQueueByTokenAheadOfNewOnes() {
        long firstToken = mine.add("key").token();
        long secondToken = theirs.add("key").token();
        var session = new StoreSession(store, replaceEpoch());
        Claim fresh = session.add("key");
        Claim second = session.claim("key").withToken(secondToken);
        Claim first = session.claim("key").withToken(firstToken);

        session.apply(List.of(new Operation.Put(second), new Operation.Put(first)));

        var other = new StoreSession(theirs.store);
        assertThat(((Result.Added) other.apply(other.adding("key"))).ahead()).containsExactly(first, second, fresh);
    }

    @Test
    void changingItsDetailsKeepsAClaimsPlace() {
        Claim first = mine.add("key");
        Claim second = theirs.add("key");
        Claim changed = new Claim("key", mine.id, first.number(), first.token(), "changed");

        mine.apply(new Operation.Put(changed));

        assertThat(theirs.queue("key")).containsExactly(changed, second);
    }

    @Test
    void endingASessionKeepsTheOrderOfTheRest() {
        theirs.add("key");
        Claim second = mine.add("key");
        theirs.add("key");
        Claim fourth = mine.add("key");

        theirs.endThrough(store);

        assertThat(mine.queue("key")).containsExactly(second, fourth);
    }
}
