package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.store.Backend;
import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.SessionVoidException;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.Survey;
import dev.leasehold.locks.store.redis.RedlockLane.Answer;
import dev.leasehold.locks.store.redis.RedlockLane.Renewal;
import dev.leasehold.locks.store.redis.RedlockLane.Round;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One session on all nodes: the claims that it holds, and a lane to each node that keeps them there.
 *
 * <p>A renewal counts only voters that hold every claim. So for a ttl after it was sent, any majority of voters has a
 * node that shows those claims. Past that time, nodes that forgot them may vote again, so the session is void.
 */
final class RedlockSession {
    /** More rounds than a sidecar that has died can have left on their way. */
    private static final long ROUNDS_IN_FLIGHT = 1_000_000;

    /** Rounds that have been sent, one for each node. */
    record Sent(long round, List<CompletableFuture<Answer>> calls) {}

    private record Name(String key, long number) {
        Name(Claim claim) {
            this(claim.key(), claim.number());
        }
    }

    private final Quorum quorum;
    private final RedlockEpochs epochs;
    private final String epoch;
    private final String id;
    private final List<RedlockLane> lanes;
    private final Map<Name, Claim> held = new HashMap<>();
    private long rounds;
    private long confirmedRound;
    private long turn;
    private long pulse;
    private long highestToken;
    private long renewalSent = System.nanoTime();

    RedlockSession(Quorum quorum, RedlockEpochs epochs, List<LockScripts> nodes, String epoch, String id) {
        this.quorum = quorum;
        this.epochs = epochs;
        this.epoch = epoch;
        this.id = id;
        lanes = IntStream.range(0, nodes.size())
                .mapToObj(node -> new RedlockLane(quorum, node, nodes.get(node), epoch, id))
                .toList();
    }

    String id() {
        return id;
    }

    Survey join(String details, long wallMillis) {
        Tally<LockState> joined = epochs.ask(epoch, id, "join", wallMillis, details);
        keepOnly(joined.votes().keySet());
        return RedlockEpochs.survey(joined, epoch);
    }

    /** Takes over the session of a sidecar that has restarted, from a majority that has reached the same round. */
    void resume() {
        Tally<LockState> view = epochs.ask(epoch, "", "survey");
        String field = "turn:" + id;
        Set<Integer> agreeing = view.votes().entrySet().stream()
                .filter(vote -> vote.getValue().fields().containsKey(field))
                .collect(Collectors.groupingBy(
                        vote -> vote.getValue().field(field),
                        Collectors.mapping(Map.Entry::getKey, Collectors.toSet())))
                .values()
                .stream()
                .filter(nodes -> nodes.size() >= view.majority())
                .findFirst()
                .orElseThrow(SessionVoidException::new);
        keepOnly(agreeing);
        synchronized (this) {
            for (LockState node : view.answers().values()) {
                Round reached = Round.parse(node.field(field));
                rounds = Math.max(rounds, reached.number() + ROUNDS_IN_FLIGHT);
                turn = Math.max(turn, reached.turn());
                highestToken = Math.max(highestToken, node.number("token"));
            }
            pulse = Long.parseLong(in(RedlockEpochs.survey(view, epoch)).pulse());
        }
        var listing = new Batch();
        listing.listOwn();
        List<Set<Claim>> listed = await(send(listing), Quorum.anyMajority()).votes().values().stream()
                .<Set<Claim>>map(
                        answer -> new HashSet<>(Replies.claims(answer.items().getFirst())))
                .toList();
        synchronized (this) {
            // The rest were never won, or served a write of a record that has now ended.
            listed.getFirst().stream()
                    .filter(claim ->
                            RedlockKeys.isUsers(claim) && listed.stream().allMatch(set -> set.contains(claim)))
                    .forEach(this::hold);
            repair(_ -> true, _ -> null);
        }
    }

    Survey renew(long wallMillis) {
        long sent = System.nanoTime();
        long needed;
        long beat;
        synchronized (this) {
            needed = confirmedRound;
            beat = ++pulse;
        }
        Deadline deadline = epochs.deadline();
        Tally<LockState> renewed = epochs.ask(epoch, id, "renew", wallMillis, beat);
        if (!renewed.carried()) {
            int ended = RedlockEpochs.voters(renewed, epoch).size()
                    - renewed.votes().size();
            throw renewed.isBlockedBy(ended) || hasLapsed() ? new SessionVoidException() : renewed.noMajority();
        }
        Survey survey = RedlockEpochs.survey(renewed, epoch);
        quorum.await(
                        catchUp(
                                renewed,
                                new Renewal(beat, wallMillis, in(survey).details()),
                                needed),
                        holds -> holds,
                        Quorum.anyMajority(),
                        deadline)
                .orThrow();
        synchronized (this) {
            if (!hasLapsed() || held.isEmpty()) {
                renewalSent = sent;
                return survey;
            }
        }
        epochs.end(epoch, id, Long.toString(beat));
        throw new SessionVoidException();
    }

    /** Starts a batch of the engine. */
    synchronized void beginTurn(long number) {
        if (number <= turn) {
            throw new StoreException(StoreException.Reason.UNREACHABLE, "a later batch has overtaken this one");
        }
        turn = number;
        // A minority waits for the next renewal, which shows whether it answers again.
        if (2 * lanes.stream().filter(RedlockLane::isStale).count() >= lanes.size()) {
            repair(node -> lanes.get(node).isStale(), _ -> null);
        }
    }

    /** Whether the claim is held, and certain to be seen by anyone who asks for its key. */
    synchronized boolean vouchesFor(Claim claim) {
        return held.containsKey(new Name(claim)) && !hasLapsed();
    }

    /** Whether a claim that a majority took at this time is still certain to be seen. */
    boolean isWithinTtl(long since) {
        return System.nanoTime() - since < epochs.ttl().toNanos();
    }

    Sent send(Batch batch) {
        return send(List.of(), _ -> batch);
    }

    /** Sends a round whose batches, one for each node, all write the claims {@code won}. */
    synchronized Sent send(Collection<Claim> won, IntFunction<Batch> batchFor) {
        won.forEach(this::hold);
        var round = new Round(++rounds, turn);
        return new Sent(round.number(), quorum.onEach(node -> lanes.get(node).send(round, () -> batchFor.apply(node))));
    }

    /** Sends a round that puts and removes claims, and then takes the steps that {@code more} adds. */
    synchronized Sent send(List<Claim> put, List<Claim> removed, Consumer<Batch> more) {
        var batch = new Batch();
        put.forEach(this::hold);
        put.forEach(batch::put);
        // A claim that is not held can only be on a stale node, whose repair removes it.
        batch.remove(removed.stream()
                .flatMap(claim -> Stream.ofNullable(held.remove(new Name(claim))))
                .toList());
        more.accept(batch);
        return send(batch);
    }

    /** Returns once a majority has confirmed the round. */
    Tally<Answer> await(Sent sent, Predicate<Tally<Answer>> enough) {
        Tally<Answer> tally = quorum.await(sent.calls(), Answer::votes, enough, Deadline.after(Backend.BATCH_TIMEOUT))
                .orThrow();
        synchronized (this) {
            confirmedRound = Math.max(confirmedRound, sent.round());
        }
        return tally;
    }

    /** Repairs the nodes that answered a renewal and need it. Gives for each node whether its vote counts. */
    private synchronized List<CompletableFuture<Boolean>> catchUp(
            Tally<LockState> renewed, Renewal renewal, long needed) {
        Predicate<Integer> inEpoch =
                node -> Optional.ofNullable(renewed.answers().get(node))
                        .filter(state -> state.epoch().equals(epoch))
                        .isPresent();
        Predicate<Integer> lacksSession =
                node -> Optional.ofNullable(renewed.answers().get(node))
                        .filter(LockState::isVoid)
                        .isPresent();
        repair(
                inEpoch.and(lacksSession.or(node -> lanes.get(node).isStale())),
                node -> lacksSession.test(node) ? renewal : null);
        return quorum.onEach(node -> renewed.votes().containsKey(node)
                ? lanes.get(node).reached(needed)
                : CompletableFuture.completedFuture(false));
    }

    private void repair(Predicate<Integer> needsIt, IntFunction<@Nullable Renewal> reentry) {
        List<Integer> nodes =
                IntStream.range(0, lanes.size()).boxed().filter(needsIt).toList();
        if (nodes.isEmpty()) {
            return;
        }
        var round = new Round(++rounds, turn);
        Set<Claim> claims = new HashSet<>(held.values());
        nodes.forEach(node -> lanes.get(node).repair(round, claims, highestToken, reentry.apply(node)));
        // It leaves all nodes at the same round, which is how a restarted sidecar knows that they agree.
        send(new Batch());
    }

    private void hold(Claim claim) {
        held.put(new Name(claim), claim);
        highestToken = Math.max(highestToken, claim.token());
    }

    private synchronized void keepOnly(Set<Integer> nodes) {
        IntStream.range(0, lanes.size())
                .filter(node -> !nodes.contains(node))
                .forEach(node -> lanes.get(node).markStale());
    }

    private synchronized boolean hasLapsed() {
        return !isWithinTtl(renewalSent);
    }

    private Survey.Session in(Survey survey) {
        return survey.session(id).orElseThrow();
    }
}
