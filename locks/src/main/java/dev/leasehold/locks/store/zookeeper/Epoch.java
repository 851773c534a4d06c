package dev.leasehold.locks.store.zookeeper;

import dev.leasehold.locks.store.SessionVoidException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.data.Stat;

/**
 * An epoch and its nodes. Its id spells out what a call must know about it, so nothing has to be looked up.
 *
 * @param reign whose log it began on
 * @param base a claim's token is this plus its node's sequence number
 */
record Epoch(Layout layout, String id, Reign reign, long base) {
    static final String RETIRED = "retired-";

    private static final int RADIX = Character.MAX_RADIX;

    static Epoch random(Layout layout, Reign reign, long base) {
        String id = String.join(
                "_",
                Long.toUnsignedString(new SecureRandom().nextLong(), RADIX),
                Long.toString(reign.number(), RADIX),
                Long.toString(base, RADIX));
        return new Epoch(layout, id, reign, base);
    }

    static Epoch parse(Layout layout, String id) {
        String[] parts = id.split("_", -1);
        if (parts.length != 3) {
            throw new SessionVoidException();
        }
        return new Epoch(layout, id, new Reign(Long.parseLong(parts[1], RADIX)), Long.parseLong(parts[2], RADIX));
    }

    /** The node that exists until the epoch is retired. Only after that are the epoch's other nodes deleted. */
    String pointer() {
        return layout.current() + "/" + id;
    }

    String root() {
        return layout.root() + "/" + id;
    }

    String began() {
        return root() + "/began";
    }

    String sessions() {
        return root() + "/sessions";
    }

    String session(String session) {
        return sessions() + "/" + session;
    }

    String pulse(String session) {
        return session(session) + "/pulse";
    }

    String turn(String session) {
        return session(session) + "/turn";
    }

    String claims() {
        return root() + "/claims";
    }

    String bucketOf(String key) {
        return claims() + "/" + Layout.bucketOf(key);
    }

    Op check() {
        return Op.check(pointer(), Call.ANY_VERSION);
    }

    /** Whether the leader that made this write is still the one under which the epoch began. */
    boolean reigns(Call call, Stat written) {
        return reign.continuesAs(call.reignOf(written));
    }

    /** Sends reads, then checks the pointer: if it is still there, what they found missing was not cleared away. */
    Call.Answers read(Call call, List<Op> reads) {
        if (reads.isEmpty()) {
            return call.read(reads);
        }
        List<Op> checked = new ArrayList<>(reads);
        checked.add(Op.getData(pointer()));
        return call.read(checked).voidUnlessLastExists();
    }

    /** Throws if it has been retired, as far as the member knows. */
    void verify(Call call) {
        read(call, List.of(Op.getData(root()))).await();
    }

    /** Does nothing if it has been retired already. */
    void retire(Call call) {
        call.write(List.of(
                        Op.delete(pointer(), Call.ANY_VERSION), call.create(layout.current() + "/" + RETIRED + id, "")))
                .await();
    }
}
