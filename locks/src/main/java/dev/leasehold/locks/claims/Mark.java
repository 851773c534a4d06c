package dev.leasehold.locks.claims;

import java.util.ArrayList;
import java.util.List;

/**
 * Word from outside that a lease is to end. The holder's own sidecar ends it, since only that sidecar knows what it has
 * promised. All marks of a lock are in one record.
 *
 * @param holderDead true if the holder is known to be dead, false if the lease is revoked under it
 */
public record Mark(String key, long token, boolean holderDead) {
    public static final String RECORD = "marks";

    public static List<Mark> decode(byte[] value) {
        List<Mark> marks = new ArrayList<>();
        for (var fields = new Fields.Reader(value); fields.hasMore(); ) {
            marks.add(new Mark(fields.text(), fields.number(), fields.flag()));
        }
        return marks;
    }

    public byte[] encode() {
        return new Fields().text(key).number(token).flag(holderDead).bytes();
    }
}
