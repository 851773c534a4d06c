package dev.leasehold.locks.store.sql;

import static java.util.stream.Collectors.joining;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.Turn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Gathers a batch's neighbouring changes to claims into one DELETE, one INSERT and a read of the queues joined.
 * Removing first changes no outcome, as long as no claim appears twice.
 */
final class ClaimChanges {
    private static final List<String> COLUMNS = List.of("number", "queue", "token", "details", "only_if_empty");

    private final LockRows lock;
    private final Dialect dialect;
    private final Departures departures;
    private final Turn turn;
    private final Transaction transaction;
    private final Reads reads;
    private final LongSupplier lastToken;
    private Group group = new Group();

    ClaimChanges(
            LockRows lock,
            Departures departures,
            Turn turn,
            Transaction transaction,
            Reads reads,
            LongSupplier lastToken) {
        this.lock = lock;
        this.dialect = lock.dialect();
        this.departures = departures;
        this.turn = turn;
        this.transaction = transaction;
        this.reads = reads;
        this.lastToken = lastToken;
    }

    /** Its token is the batch's last, less the number of claims that are added {@code later}. */
    Supplier<Result> add(Operation.Add add, int later) {
        Group joined = groupFor(add.claim());
        joined.rows.add(row(add.claim(), -later, add.onlyIfEmpty()));
        joined.tries += add.onlyIfEmpty() ? 1 : 0;
        joined.knownUpTo.merge(add.claim().key(), add.onlyIfEmpty() ? 0 : add.knownUpTo(), Math::min);
        return () -> joined.resultOf(add, lastToken.getAsLong() - later);
    }

    Supplier<Result> put(Claim claim) {
        Group joined = groupFor(claim);
        joined.replaced.add(claim.number());
        joined.rows.add(row(claim, claim.token(), false));
        return () -> Result.Plain.DONE;
    }

    Supplier<Result> remove(Claim claim) {
        groupFor(claim).removed.add(claim.number());
        return () -> Result.Plain.DONE;
    }

    private Group groupFor(Claim claim) {
        if (group.numbers.contains(claim.number())) {
            flush();
        }
        group.numbers.add(claim.number());
        return group;
    }

    /** A {@code token} of zero or less counts back from the batch's last. */
    private String row(Claim claim, long token, boolean onlyIfEmpty) {
        return claim.number() + "," + lock.queue(turn.epoch(), claim.key()) + "," + token + ","
                + dialect.text(claim.details()) + "," + onlyIfEmpty;
    }

    /** Adds the statements for what has been gathered. */
    void flush() {
        if (group.numbers.isEmpty()) {
            return;
        }
        if (!group.removed.isEmpty()) {
            transaction.add(departures.announcing(lock, delete(group.removed)));
        }
        if (!group.replaced.isEmpty()) {
            transaction.add(delete(group.replaced));
        }
        if (!group.rows.isEmpty()) {
            group.inserted =
                    transaction.count("INSERT INTO leasehold_claims (number, session, epoch, queue, token, details)"
                            + " SELECT given.number, " + dialect.text(turn.session()) + ", "
                            + dialect.text(turn.epoch())
                            + ", given.queue, given.token + CASE WHEN given.token > 0 THEN 0 ELSE"
                            + " (SELECT token FROM leasehold_locks WHERE " + lock.all() + ") END, given.details FROM "
                            + dialect.given(COLUMNS, group.rows) + " WHERE " + lock.isInTurn(turn)
                            + " AND (NOT given.only_if_empty"
                            + " OR (SELECT 1 FROM leasehold_claims c WHERE c.queue = given.queue LIMIT 1) IS NULL)");
        }
        // Queues that the caller knows are read apart from new ones, so that a long one is not read from its head.
        readQueues(group.knownUpTo.entrySet().stream()
                .filter(key -> key.getValue() == 0)
                .toList());
        readQueues(group.knownUpTo.entrySet().stream()
                .filter(key -> key.getValue() != 0)
                .toList());
        group = new Group();
    }

    private String delete(List<Long> numbers) {
        return "DELETE FROM leasehold_claims WHERE " + own(dialect, turn, numbers) + " AND " + lock.isInTurn(turn);
    }

    private void readQueues(List<Map.Entry<String, Long>> keys) {
        if (!keys.isEmpty()) {
            String queues = keys.stream()
                    .map(key -> lock.queue(turn.epoch(), key.getKey()))
                    .collect(joining(","));
            long known = keys.stream().mapToLong(Map.Entry::getValue).min().orElseThrow();
            String needed = group.tries == group.rows.size() ? dialect.wroteFewerThan(group.tries) : "TRUE";
            group.read.add(reads.claims(needed + " AND queue IN (" + queues + ") AND token > " + known));
        }
    }

    /** The condition for these claims of the turn's session. */
    static String own(Dialect dialect, Turn turn, Collection<Long> numbers) {
        return "number IN (" + numbers.stream().map(String::valueOf).collect(joining(",")) + ") AND session = "
                + dialect.text(turn.session()) + " AND epoch = " + dialect.text(turn.epoch());
    }

    private static final class Group {
        final Set<Long> numbers = new HashSet<>();
        final List<Long> removed = new ArrayList<>();
        final List<Long> replaced = new ArrayList<>();
        final List<String> rows = new ArrayList<>();
        final Map<String, Long> knownUpTo = new HashMap<>();
        final List<List<Claim>> read = new ArrayList<>();
        private final Map<String, List<Claim>> queues = new HashMap<>();
        IntSupplier inserted = () -> 0;

        /** How many of the rows go only into an empty queue. If all do and all went in, there is nothing to read. */
        int tries;

        Result resultOf(Operation.Add add, long token) {
            if (tries == rows.size() && inserted.getAsInt() == tries) {
                return new Result.Added(token, List.of());
            }
            if (queues.isEmpty()) {
                read.stream()
                        .flatMap(List::stream)
                        .sorted(Comparator.comparingLong(Claim::token))
                        .forEach(claim -> queues.computeIfAbsent(claim.key(), _ -> new ArrayList<>())
                                .add(claim));
            }
            List<Claim> queue = queues.getOrDefault(add.claim().key(), List.of());
            if (add.onlyIfEmpty() && queue.stream().noneMatch(claim -> claim.token() == token)) {
                return new Result.Refused(queue.stream().limit(1).toList());
            }
            List<Claim> ahead = new ArrayList<>();
            for (Claim claim : queue) {
                if (claim.token() > add.knownUpTo()
                        && claim.token() < token
                        && !claim.session().equals(add.claim().session())) {
                    ahead.add(claim);
                }
            }
            return new Result.Added(token, ahead);
        }
    }
}
