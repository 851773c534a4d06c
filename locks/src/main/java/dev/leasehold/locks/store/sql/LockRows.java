package dev.leasehold.locks.store.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.locks.store.Turn;
import java.util.Arrays;

/** The conditions that pick out one lock's rows. */
final class LockRows {
    /** The turn of a session that has ended: no batch is above it. Its row stays until its claims have gone. */
    static final long ENDED = Long.MAX_VALUE;

    private final Dialect dialect;
    private final String name;
    private final String literal;

    LockRows(Dialect dialect, String name) {
        this.dialect = dialect;
        this.name = name;
        this.literal = dialect.text(name);
    }

    Dialect dialect() {
        return dialect;
    }

    String name() {
        return name;
    }

    String literal() {
        return literal;
    }

    /** Its rows in any table but the claims. */
    String all() {
        return "lock_name = " + literal;
    }

    String epoch(String epoch) {
        return all() + " AND epoch = " + dialect.text(epoch);
    }

    String session(String epoch, String session) {
        return epoch(epoch) + " AND session = " + dialect.text(session);
    }

    /** An expression for a session's latest turn, which is null if there is no such session. */
    String turn(String epoch, String session) {
        return "(SELECT turn FROM leasehold_sessions WHERE " + session(epoch, session) + ")";
    }

    /** True if the session is alive and no batch with this number or a later one has taken effect. */
    String isInTurn(Turn turn) {
        return turn(turn.epoch(), turn.session()) + " < " + turn.number();
    }

    /** True while the epoch is the stored one, on the server where it began. */
    String isCurrent(String epoch) {
        return "(SELECT server FROM leasehold_epochs WHERE " + epoch(epoch) + ") = " + dialect.server();
    }

    /** A queue is named by epoch and key in one column, so that a list of keys is a list of index lookups. */
    String queue(String epoch, String key) {
        return dialect.text(epoch + key);
    }

    String claims(String epoch) {
        byte[] start = epoch.getBytes(UTF_8);
        byte[] end = Arrays.copyOf(start, start.length + 1);
        end[start.length] = (byte) 0xff; // Above every byte of UTF-8.
        return "queue >= " + dialect.bytes(start) + " AND queue < " + dialect.bytes(end) + " AND epoch = "
                + dialect.bytes(start);
    }

    /** Begins a transaction that has the lock's row to itself. */
    Transaction exclusively() {
        Transaction transaction = new Transaction(dialect, true);
        transaction.add("SELECT 1 FROM leasehold_locks WHERE " + all() + " FOR UPDATE");
        return transaction;
    }
}
