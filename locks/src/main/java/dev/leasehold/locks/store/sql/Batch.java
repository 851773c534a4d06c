package dev.leasehold.locks.store.sql;

import static dev.leasehold.locks.store.sql.Transaction.text;

import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Operation.WriteRecord;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.SessionVoidException;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.locks.store.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A batch as one transaction. It takes the lock's row and its tokens first. Each write then happens only if the
 * session's turn is still below this one, and the turn is raised last.
 */
final class Batch {
    private record Standing(long lastToken, long turn) {}

    private final LockRows lock;
    private final Dialect dialect;
    private final Turn turn;
    private final Transaction transaction;
    private final List<Supplier<Result>> results = new ArrayList<>();
    private final List<Standing> standing;

    /** Without {@code takesTurn} it locks and writes nothing, and the operations must all be reads. */
    Batch(LockRows lock, Departures departures, Turn turn, List<Operation> operations, boolean takesTurn) {
        this.lock = lock;
        this.dialect = lock.dialect();
        this.turn = turn;
        this.transaction = new Transaction(dialect, operations.stream().anyMatch(WriteRecord.class::isInstance));
        int tokens = (int)
                operations.stream().filter(Operation.Add.class::isInstance).count();
        if (takesTurn) {
            transaction.add("UPDATE leasehold_locks SET token = GREATEST(token, " + highestPut(operations) + ") + "
                    + tokens + " WHERE " + lock.all());
        }
        Reads reads = new Reads(lock, turn.epoch(), transaction);
        ClaimChanges changes = new ClaimChanges(lock, departures, turn, transaction, reads, this::lastToken);
        for (Operation operation : operations) {
            results.add(
                    switch (operation) {
                        case Operation.Add add -> changes.add(add, --tokens);
                        case Operation.Put put -> changes.put(put.claim());
                        case Operation.Remove remove -> changes.remove(remove.claim());
                        case WriteRecord write -> {
                            changes.flush();
                            yield write(write);
                        }
                        case Operation.Read read -> {
                            changes.flush();
                            yield reads.add(read);
                        }
                    });
        }
        changes.flush();
        standing = transaction.query(
                "SELECT token, COALESCE(" + lock.turn(turn.epoch(), turn.session()) + ", " + LockRows.ENDED
                        + ") FROM leasehold_locks WHERE " + lock.all() + " AND " + lock.isCurrent(turn.epoch()),
                row -> new Standing(row.getLong(1), row.getLong(2)));
        if (takesTurn) {
            transaction.add("UPDATE leasehold_sessions SET turn = " + turn.number() + " WHERE "
                    + lock.session(turn.epoch(), turn.session()) + " AND turn < " + turn.number());
        }
    }

    private static long highestPut(List<Operation> operations) {
        return operations.stream()
                .mapToLong(operation ->
                        operation instanceof Operation.Put put ? put.claim().token() : 0)
                .max()
                .orElse(0);
    }

    private long lastToken() {
        return standing.getFirst().lastToken();
    }

    private Supplier<Result> write(WriteRecord write) {
        String name = dialect.text(write.name());
        String row = " WHERE " + lock.all() + " AND name = " + name;
        String guardHolds = write.guard() == null
                ? "TRUE"
                : "(SELECT 1 FROM leasehold_claims WHERE "
                        + ClaimChanges.own(dialect, turn, List.of(write.guard().number())) + ") IS NOT NULL";
        String version = "(SELECT version FROM leasehold_records" + row + ")";
        String expected = write.expected();
        List<Result> outcome = transaction.query(
                "SELECT " + guardHolds + ", COALESCE(" + version + ", " + dialect.text(WriteRecord.ABSENT) + ")",
                before -> {
                    if (!before.getBoolean(1)) {
                        return Result.Plain.GUARD_GONE;
                    }
                    return expected == null || expected.equals(text(before, 2))
                            ? Result.Plain.DONE
                            : Result.Plain.CONFLICT;
                });

        // Records outlive epochs, so unlike claims they must not be written in one that is no longer current.
        String allowed = " AND " + guardHolds + " AND " + lock.isInTurn(turn) + " AND " + lock.isCurrent(turn.epoch());
        String existing = row + (expected == null ? "" : " AND version = " + dialect.text(expected)) + allowed;
        boolean mayCreate = expected == null || expected.equals(WriteRecord.ABSENT);
        if (write.value() == null || expected == null) {
            transaction.add("DELETE FROM leasehold_records" + existing);
        }
        if (write.value() != null && mayCreate) {
            transaction.add("INSERT INTO leasehold_records (lock_name, name, version, content, written_micros)"
                    + " SELECT lock_name, " + name + ", " + dialect.text(write.version()) + ", "
                    + dialect.bytes(write.value()) + ", " + dialect.nowMicros() + " FROM leasehold_locks WHERE "
                    + lock.all() + " AND " + version + " IS NULL" + allowed);
        } else if (write.value() != null) {
            transaction.add("UPDATE leasehold_records SET version = " + dialect.text(write.version()) + ", content = "
                    + dialect.bytes(write.value()) + ", written_micros = " + dialect.nowMicros() + existing);
        }
        return outcome::getFirst;
    }

    Transaction transaction() {
        return transaction;
    }

    /** The results, once the transaction has run. */
    List<Result> results() {
        if (standing.isEmpty() || standing.getFirst().turn() == LockRows.ENDED) {
            throw new SessionVoidException();
        }
        if (standing.getFirst().turn() >= turn.number()) {
            throw overtaken();
        }
        return results.stream().map(Supplier::get).toList();
    }

    static StoreException overtaken() {
        return new StoreException(
                StoreException.Reason.UNREACHABLE, "a call reached the database twice, or after a later one");
    }
}
