package dev.leasehold.locks.store.sql;

import static dev.leasehold.locks.store.sql.Transaction.millis;
import static dev.leasehold.locks.store.sql.Transaction.text;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import dev.leasehold.locks.store.StoredRecord;
import java.util.List;
import java.util.function.Supplier;

/** Adds reads to a transaction. */
final class Reads {
    private static final int PAGE = 256;

    private final LockRows lock;
    private final Dialect dialect;
    private final String epoch;
    private final Transaction transaction;

    Reads(LockRows lock, String epoch, Transaction transaction) {
        this.lock = lock;
        this.dialect = lock.dialect();
        this.epoch = epoch;
        this.transaction = transaction;
    }

    Supplier<Result> add(Operation.Read read) {
        return switch (read) {
            case Operation.Peek(String key, int limit) ->
                first(limit, "queue = " + lock.queue(epoch, key) + " ORDER BY token");
            case Operation.ListClaims(int limit) -> first(limit, lock.claims(epoch) + " ORDER BY queue, token");
            case Operation.ReadRecord(String name) -> records("name = " + dialect.text(name));
            case Operation.ScanRecords(String prefix, String cursor) -> {
                String from = cursor.isEmpty() ? ">= " + dialect.text(prefix) : "> " + dialect.text(cursor);
                // A prefix ends with '/', and '0' is the next character.
                yield records("name " + from + " AND name < " + dialect.text(prefix.replace('/', '0')));
            }
        };
    }

    private Supplier<Result> first(int limit, String conditionAndOrder) {
        List<Claim> claims = claims(conditionAndOrder + " LIMIT " + limit);
        return () -> new Result.Claims(claims);
    }

    List<Claim> claims(String condition) {
        return transaction.query(
                "SELECT queue, session, number, token, details FROM leasehold_claims WHERE " + condition,
                row -> new Claim(
                        text(row, 1).substring(epoch.length()),
                        text(row, 2),
                        row.getLong(3),
                        row.getLong(4),
                        text(row, 5)));
    }

    private Supplier<Result> records(String condition) {
        List<StoredRecord> records = transaction.query(
                "SELECT name, version, content, written_micros FROM leasehold_records WHERE " + lock.all() + " AND "
                        + condition + " ORDER BY name LIMIT " + PAGE,
                row -> new StoredRecord(text(row, 1), text(row, 2), row.getBytes(3), millis(row, 4)));
        List<Long> now = transaction.query("SELECT " + dialect.nowMicros(), row -> millis(row, 1));
        return () -> new Result.Records(
                records,
                now.getFirst(),
                records.size() < PAGE ? "" : records.getLast().name());
    }
}
