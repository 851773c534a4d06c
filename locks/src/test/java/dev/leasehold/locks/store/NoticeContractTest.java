package dev.leasehold.locks.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.leasehold.locks.TestBackends;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Notices may be lost, but on a healthy backend a store that asks for no fast polling must deliver them. */
class NoticeContractTest extends StoreContract implements Store.Listener {
    private record Departure(String key, long token) {
        static Departure of(Claim claim) {
            return new Departure(claim.key(), claim.token());
        }
    }

    private static final String MARKER = "marker";

    private final Queue<Departure> departures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger changes = new AtomicInteger();
    private StoreSession waiter;
    private StoreSession holder;

    @Override
    public void left(String key, long token) {
        departures.add(new Departure(key, token));
    }

    @Override
    public void changed() {
        changes.incrementAndGet();
    }

    @BeforeEach
    void listen() {
        assumeQueues();
        waiter = new StoreSession(store);
        holder = new StoreSession(elsewhere());
        store.listen(this);
        assumeTrue(store.pollInterval().compareTo(Duration.ofMillis(500)) >= 0, "this store is polled");
        awaitEarlierNotices();
    }

    @Test
    void aWaiterHearsWhichClaimLeft() {
        for (String key : List.of("key", "", "a b\0:/|\n锁🔒", "k".repeat(512))) {
            Claim held = holder.add(key);
            waiter.add(key);

            holder.remove(held);

            awaitDeparture(held);
        }
    }

    @Test
    void aRemovalWithoutATokenIsReportedWithTheRealOne() {
        Claim held = holder.add("key");
        waiter.add("key");

        holder.remove(held.withToken(Claim.NO_TOKEN));

        awaitDeparture(held);
    }

    @Test
    void aWaiterHearsOfAnEndedSession() {
        Claim held = holder.add("key");
        waiter.add("key");
        int before = changes.get();

        holder.endThrough(holder.store);

        await().until(() -> changes.get() > before || departures.contains(Departure.of(held)));
    }

    @Test
    void aClaimThatStaysIsNeverReported() {
        Claim held = holder.add("key");
        waiter.add("key");
        String stalePulse = holder.in(holder.renew()).pulse();
        holder.renew();

        holder.apply(new Operation.Put(new Claim("key", holder.id, held.number(), held.token(), "changed")));
        holder.remove(holder.claim("key"));
        store.end(holder.epoch, holder.id, stalePulse);

        awaitEarlierNotices();
        assertThat(departures).extracting(Departure::key).containsOnly(MARKER);
    }

    @Test
    void departuresOfAnotherLockAreNotReported() {
        Store other = backend.store(TestBackends.freshLock());
        var leaving = new StoreSession(other);
        Claim held = leaving.add("key");
        new StoreSession(other).add("key");

        leaving.remove(held);

        awaitEarlierNotices();
        assertThat(departures).extracting(Departure::key).containsOnly(MARKER);
    }

    @Test
    void aNewEpochIsNoDepartureSinceHoldersRestoreTheirClaims() {
        holder.add("key");
        waiter.add("key");

        waiter = new StoreSession(store, replaceEpoch());
        holder = new StoreSession(holder.store);

        awaitEarlierNotices();
        assertThat(departures).extracting(Departure::key).containsOnly(MARKER);
    }

    private void awaitDeparture(Claim claim) {
        await().pollInterval(Duration.ofMillis(10)).until(() -> departures.contains(Departure.of(claim)));
    }

    /** Causes departures until one is heard, so the listener is connected and has caught up. */
    private void awaitEarlierNotices() {
        long[] first = {Long.MAX_VALUE};
        await().pollInterval(Duration.ofMillis(20)).until(() -> {
            Claim held = holder.add(MARKER);
            first[0] = Math.min(first[0], held.token());
            waiter.add(MARKER);
            holder.remove(held);
            return departures.stream().anyMatch(left -> left.key().equals(MARKER) && left.token() >= first[0]);
        });
    }
}
