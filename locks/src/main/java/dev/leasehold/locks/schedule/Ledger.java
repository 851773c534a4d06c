package dev.leasehold.locks.schedule;

import dev.leasehold.locks.claims.Fields;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A schedule's record in the store. An attempt is written here before the application is called.
 *
 * @param spentUpTo no tick up to this one will be started
 * @param missedTicks how many ticks were never started, because a later one was due or they were too late
 * @param request the latest run-now request that was served, or empty
 * @param retryable whether {@code last} is known to be the latest attempt at its tick
 */
public record Ledger(Instant spentUpTo, long missedTicks, String request, Run last, boolean retryable) {
    public static final String RECORD = "schedule";

    /** The record that holds the id of the latest run-now request. */
    public static final String REQUEST_RECORD = "run-now";

    public static Ledger decode(byte[] value) {
        var fields = new Fields.Reader(value);
        return new Ledger(
                Instant.ofEpochMilli(fields.number()),
                fields.number(),
                fields.text(),
                new Run(
                        Instant.ofEpochMilli(fields.number()),
                        (int) fields.number(),
                        fields.text(),
                        Run.State.valueOf(fields.text()),
                        fields.text(),
                        Instant.ofEpochMilli(fields.number()),
                        orNull(fields.number())),
                fields.flag());
    }

    private static @Nullable Instant orNull(long millis) {
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }

    byte[] encode() {
        return new Fields()
                .number(spentUpTo.toEpochMilli())
                .number(missedTicks)
                .text(request)
                .number(last.tick().toEpochMilli())
                .number(last.attempt())
                .text(last.pod())
                .text(last.state().name())
                .text(last.detail())
                .number(last.started().toEpochMilli())
                .number(last.finished() == null ? 0 : last.finished().toEpochMilli())
                .flag(retryable)
                .bytes();
    }

    Ledger with(Run run, boolean mayRetry) {
        return new Ledger(spentUpTo, missedTicks, request, run, mayRetry);
    }
}
