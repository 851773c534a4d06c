package dev.leasehold.locks.session;

import dev.leasehold.locks.claims.Fields;
import dev.leasehold.locks.loop.Loop;
import dev.leasehold.locks.store.Result;
import java.time.Duration;

/**
 * The pause with which an epoch begins, in which every lease of an earlier one is either restored or runs out. It lasts
 * for the longest {@code ttl} in use, on a monotonic clock: the observer's own, or that of an earlier observer who has
 * left a record of it. Stamps will not do, because on the store's node one jump moves both their clocks.
 */
public final class QuietPeriod {
    /** Holds an epoch, and for how many nanoseconds somebody has watched it. */
    public static final String RECORD = "quiet";

    private String epoch = "";
    private int epochsSeen;
    private long since;
    private long length;
    private boolean recorded;

    QuietPeriod(Duration ttl) {
        length = ttl.toNanos();
    }

    void observe(String surveyed, long now) {
        if (!surveyed.equals(epoch)) {
            epoch = surveyed;
            epochsSeen++;
            since = now;
            recorded = false;
        }
    }

    void lastAtLeast(Duration ttl) {
        length = Math.max(length, ttl.toNanos());
    }

    public long until() {
        return epoch.isEmpty() ? Loop.NEVER : since + length;
    }

    /** Whether to read the record. Only a newcomer does: whoever has seen an epoch replaced watches the next itself. */
    public boolean wantsRecord(long now) {
        return epochsSeen <= 1 && now < until();
    }

    /** Takes the result of reading the record. */
    public void credit(Result read, long now) {
        ((Result.Records) read).first().ifPresent(record -> {
            var fields = new Fields.Reader(record.value());
            if (wantsRecord(now) && fields.text().equals(epoch)) {
                long watched = fields.number();
                since = Math.min(since, now - watched);
                recorded = watched >= length;
            }
        });
    }

    /** Whether it is over, and later observers may not know that. */
    public boolean needsRecord(long now) {
        return !recorded && now >= until();
    }

    public byte[] record() {
        return new Fields().text(epoch).number(length).bytes();
    }

    public void markRecorded() {
        recorded = true;
    }
}
