package dev.leasehold.locks.engine;

import dev.leasehold.locks.claims.Terms;
import dev.leasehold.locks.session.Step;
import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import org.jspecify.annotations.Nullable;

/** A claim of this sidecar, from before it is added until its removal is on the way. */
final class OwnClaim {
    final Lock lock;
    final KeyQueue queue;
    final long number;
    long token = Claim.NO_TOKEN;
    Terms terms;

    /** Who waits for the claim to be admitted, if anyone. */
    @Nullable
    Ticket waiter;

    /** Set once it is granted. */
    @Nullable
    Hold hold;

    private String details;
    private boolean gone;

    OwnClaim(Lock lock, KeyQueue queue, long number, Terms terms) {
        this.lock = lock;
        this.queue = queue;
        this.number = number;
        this.terms = terms;
        this.details = terms.encode();
        queue.retain();
    }

    String key() {
        return queue.key;
    }

    String details() {
        return details;
    }

    Claim in(String session) {
        return new Claim(queue.key, session, number, token, details);
    }

    /** Changes what others see of it. */
    void amend(Terms amended) {
        terms = amended;
        details = amended.encode();
        lock.pump.insist(session -> gone ? null : new Operation.Put(in(session)), _ -> {});
    }

    /** Removes it from the store. The next local claim need not wait for that: this one is vouched for no longer. */
    void remove(Runnable done) {
        if (gone) {
            done.run();
            return;
        }
        if (queue.passesLocally(this)) {
            // The successor may soon let go too, and then one batch removes both.
            lock.pump.submitWithNext(new Removal(done));
        } else {
            lock.pump.submit(new Removal(done));
        }
        forget();
    }

    /** Drops a claim that is not in the store. */
    void forget() {
        if (!gone) {
            gone = true;
            queue.left(this);
            queue.release();
        }
    }

    private final class Removal implements Step {
        private @Nullable Runnable done;

        Removal(Runnable done) {
            this.done = done;
        }

        @Override
        public Operation operation(String session) {
            return new Operation.Remove(in(session));
        }

        @Override
        public void done(Result result) {
            failed();
        }

        @Override
        public void failed() {
            Runnable once = done;
            done = null;
            if (once != null) {
                once.run();
            }
        }

        @Override
        public boolean persistent() {
            return true;
        }
    }
}
