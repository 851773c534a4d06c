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
    /** Deeper than any other node of the lock. */
    private static final String TRIPWIRE = "/tripwire/1/2/3/4";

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

    /** Says which epoch a newcomer should join. */
    String pointer() {
        return layout.current() + "/" + id;
    }

    /**
     * The epoch is void once this node is gone. A recursive deletion, ours or an administrator's, takes the deepest nodes
     * first, so it voids the epoch before it removes a claim that a waiter could take for released.
     */
    String tripwire() {
        return root() + TRIPWIRE;
    }

    /** The nodes that it begins with, each after its parent. */
    List<String> firstNodes() {
        List<String> paths = new ArrayList<>(List.of(sessions(), claims(), pointer()));
        for (String path = tripwire(); !path.equals(layout.root()); path = Layout.parentOf(path)) {
            paths.addFirst(path);
        }
        return paths;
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
        return Op.check(tripwire(), Call.ANY_VERSION);
    }

    /** Whether the leader that made this write is still the one under which the epoch began. */
    boolean reigns(Call call, Stat written) {
        return reign.continuesAs(call.reignOf(written));
    }

    /** Sends reads, then checks the tripwire: if it is still there, what they found missing was not cleared away. */
    Call.Answers read(Call call, List<Op> reads) {
        if (reads.isEmpty()) {
            return call.read(reads);
        }
        List<Op> checked = new ArrayList<>(reads);
        checked.add(Op.getData(tripwire()));
        return call.read(checked).voidUnlessLastExists();
    }

    /** Throws if it has been retired, as far as the member knows. */
    void verify(Call call) {
        read(call, List.of(Op.getData(root()))).await();
    }

    /** Voids the epoch with this id, unless it is void already. */
    static void retire(Call call, Layout layout, String id) {
        call.write(List.of(Op.delete(layout.root() + "/" + id + TRIPWIRE, Call.ANY_VERSION)))
                .await();
    }
}
