package dev.leasehold.locks.store.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.locks.engine.Ending;
import dev.leasehold.locks.engine.Lease;
import dev.leasehold.locks.engine.Outcome;
import dev.leasehold.locks.engine.Pod;
import dev.leasehold.locks.engine.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One pod holds a key and asks for all the time that it can get, while another waits for it. */
final class Rivalry implements Lease.Watcher {
    static final String KEY = "key";

    private record Grant(Outcome outcome, long nanos) {}

    private final Pod holder;
    private final Pod rival;
    private final Lease lease;
    private final CompletableFuture<Grant> rivalsGrant;
    private volatile long promisedUntil = System.nanoTime();

    Rivalry(Pod holder, Pod rival) {
        this.holder = holder;
        this.rival = rival;
        lease = holder.acquire(KEY);
        holder.onLoop(() -> {
            lease.watch(this);
            renewed();
            return lease;
        });
        rivalsGrant = rival.ask(Pod.request(KEY, Request.FOREVER))
                .thenApply(outcome -> new Grant(outcome, System.nanoTime()));
    }

    @Override
    public void renewed() {
        long now = System.nanoTime();
        promisedUntil =
                Math.max(promisedUntil, now + Duration.ofMillis(lease.vouch()).toNanos());
    }

    @Override
    public void ended(Ending how) {}

    void awaitRenewals(int count) {
        holder.awaitRenewals(lease, count);
    }

    /** After a fault: the rival can get other keys, but this one only once the holder lets go. */
    void assertTheHolderKeepsTheKey() {
        // The first renewal may have been under way, so that only the second shows that the fault has been met.
        awaitRenewals(2);
        rival.acquire("another key");

        assertThat(holder.ending(lease)).isNull();
        assertThat(rivalsGrant).isNotDone();
        assertThat(holder.release(lease)).isEqualTo(Ending.RELEASED);
        assertThat(Pod.granted(rivalsGrant.join().outcome()).token()).isGreaterThan(lease.token());
    }

    void assertTheRivalTakesOverAfterThePromise() {
        Grant grant = rivalsGrant.join();

        assertThat(Pod.granted(grant.outcome()).token()).isGreaterThan(lease.token());
        assertThat(grant.nanos()).isGreaterThan(promisedUntil);
        assertThat(holder.vouch(lease)).isZero();
        assertThat(holder.ending(lease)).isEqualTo(Ending.NOT_RENEWED);
    }
}
