package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.store.Backend;
import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.SessionVoidException;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.Turn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One session's rounds on their way to one node, in order. Once a round fails, so does every later one until the node
 * has been repaired. So a node that confirms a round holds all of the session's claims.
 *
 * <p>Its session calls it under its own monitor.
 */
final class RedlockLane {
    /**
     * What a node said in a round.
     *
     * @param repairs how often the node had been repaired by then
     */
    record Answer(boolean votes, List<?> items, int repairs) {}

    /**
     * A place in the session's order. The nodes keep it as the session's turn, and so refuse what comes late.
     *
     * @param turn the engine's, kept for a sidecar that takes the session over
     */
    record Round(long number, long turn) {
        private static final int PART_WIDTH = 4;

        static Round parse(String stored) {
            return stored.isEmpty()
                    ? new Round(0, 0)
                    : new Round(
                            Long.parseLong(stored.substring(0, Digits.WIDTH)),
                            Long.parseLong(stored.substring(Digits.WIDTH + PART_WIDTH)));
        }

        /** A repair sends several parts in one round. */
        String part(int part) {
            return Digits.of(number) + Digits.of(part).substring(Digits.WIDTH - PART_WIDTH) + Digits.of(turn);
        }
    }

    /** A renewal that a majority has confirmed, on the strength of which a node takes the session back. */
    record Renewal(long pulse, long wallMillis, String details) {}

    private final Quorum quorum;
    private final int node;
    private final LockScripts scripts;
    private final String epoch;
    private final String session;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(true);
    private CompletableFuture<?> lastRepair = last;
    private volatile long completed;
    private volatile int repairs;

    RedlockLane(Quorum quorum, int node, LockScripts scripts, String epoch, String session) {
        this.quorum = quorum;
        this.node = node;
        this.scripts = scripts;
        this.epoch = epoch;
        this.session = session;
    }

    /** For a node whose claims are not known to be the session's. */
    void markStale() {
        completed = -1;
        last = CompletableFuture.failedFuture(new IllegalStateException("the node has missed a round"));
    }

    boolean isStale() {
        return last.isCompletedExceptionally();
    }

    /** The batch is built once the earlier rounds are done. A node that is behind by a whole timeout becomes stale. */
    CompletableFuture<Answer> send(Round round, Supplier<Batch> batch) {
        Deadline deadline = Deadline.after(Backend.BATCH_TIMEOUT);
        CompletableFuture<Answer> sent = last.thenApplyAsync(
                _ -> {
                    if (deadline.passed()) {
                        throw new StoreException(StoreException.Reason.UNREACHABLE, "a node has fallen behind");
                    }
                    Answer answer = run(round.part(0), batch.get(), deadline);
                    completed = round.number();
                    return answer;
                },
                Quorum.THREADS);
        last = sent;
        return sent;
    }

    /** Completes when the node holds every claim that the session has had since that round. */
    CompletableFuture<Boolean> reached(long round) {
        return completed >= round ? CompletableFuture.completedFuture(true) : last.thenApply(_ -> true);
    }

    /** Makes the node's claims these ones. It removes none that is among them, since a lease may rest on it. */
    void repair(Round round, Set<Claim> claims, long highestToken, @Nullable Renewal reentry) {
        if (lastRepair.isDone()) {
            last = last.handleAsync((_, _) -> mend(round, claims, highestToken, reentry), Quorum.THREADS);
            lastRepair = last;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // A lane does one thing at a time.
    private boolean mend(Round round, Set<Claim> claims, long highestToken, @Nullable Renewal reentry) {
        repairs++;
        if (reentry != null) {
            completed = -1;
            quorum.call(
                    node,
                    () -> LockState.after(
                            scripts,
                            Deadline.after(Backend.BATCH_TIMEOUT),
                            epoch,
                            session,
                            "reenter",
                            reentry.pulse(),
                            reentry.wallMillis(),
                            reentry.details(),
                            round.part(0)));
        }
        var listing = new Batch();
        listing.raiseTokensTo(highestToken);
        listing.listOwn();
        int part = 1;
        Set<Claim> present =
                new HashSet<>(Replies.claims(run(round.part(part++), listing, Deadline.after(Backend.BATCH_TIMEOUT))
                        .items()
                        .getFirst()));
        List<Consumer<Batch>> changes = new ArrayList<>();
        Set<Claim> identities = new HashSet<>();
        for (Claim claim : claims) {
            identities.add(withoutDetails(claim));
            if (!present.contains(claim)) {
                changes.add(batch -> batch.put(claim));
            }
        }
        present.stream()
                .filter(claim -> !identities.contains(withoutDetails(claim)))
                .forEach(claim -> changes.add(batch -> batch.remove(List.of(claim))));
        for (int from = 0; from < changes.size(); from += Turn.MAX_OPERATIONS) {
            var batch = new Batch();
            changes.subList(from, Math.min(changes.size(), from + Turn.MAX_OPERATIONS))
                    .forEach(change -> change.accept(batch));
            run(round.part(part++), batch, Deadline.after(Backend.BATCH_TIMEOUT));
        }
        completed = round.number();
        return true;
    }

    private Answer run(String turn, Batch batch, Deadline deadline) {
        LockScripts.Reply reply = quorum.call(
                node,
                () -> scripts.run(
                        batch.script(), epoch, session, batch.arguments(turn, quorum.size(), node), deadline));
        if (reply.status() == LockScripts.Status.VOID) {
            throw new SessionVoidException();
        }
        return new Answer(reply.status() == LockScripts.Status.VOTER, reply.answer(), repairs);
    }

    private static Claim withoutDetails(Claim claim) {
        return new Claim(claim.key(), claim.session(), claim.number(), claim.token(), "");
    }
}
