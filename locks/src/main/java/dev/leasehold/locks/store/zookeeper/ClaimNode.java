package dev.leasehold.locks.store.zookeeper;

import dev.leasehold.locks.store.Claim;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.zookeeper.Op;

/**
 * A claim as its node's name gives it, {@code KEY.SESSION.NUMBER.SEQUENCE}: all but the details. A claim restored from
 * an earlier epoch has a negative sequence number, since its token is below the epoch's base.
 */
record ClaimNode(String bucket, String name, long sequence) {
    static final Comparator<ClaimNode> QUEUE_ORDER = Comparator.comparingLong(ClaimNode::sequence);

    /** ZooKeeper pads sequence numbers to this width. */
    private static final int DIGITS = 10;

    static ClaimNode of(String bucket, String name) {
        return new ClaimNode(bucket, name, Long.parseLong(name, name.lastIndexOf('.') + 1, name.length(), 10));
    }

    static ClaimNode at(String path) {
        return of(Layout.parentOf(path), Layout.nameOf(path));
    }

    /** The path to which ZooKeeper appends the sequence number. */
    static String stem(Epoch epoch, Claim claim) {
        return epoch.bucketOf(claim.key()) + "/" + keyPart(claim.key()) + claim.session() + "." + claim.number() + ".";
    }

    /** The path of a claim that has its token. */
    static String pathOf(Epoch epoch, Claim claim) {
        long sequence = claim.token() - epoch.base();
        String digits = Long.toString(sequence);
        return stem(epoch, claim)
                + (sequence < 0 ? digits : "0".repeat(Math.max(0, DIGITS - digits.length())) + digits);
    }

    /** How the names of a key's claims start. */
    static String keyPart(String key) {
        return Layout.encode(key) + ".";
    }

    /** A key's queue, out of a listing of its bucket. */
    static List<ClaimNode> queue(Epoch epoch, String key, List<String> listing) {
        String bucket = epoch.bucketOf(key);
        String keyPart = keyPart(key);
        return listing.stream()
                .filter(name -> name.startsWith(keyPart))
                .map(name -> of(bucket, name))
                .sorted(QUEUE_ORDER)
                .toList();
    }

    static List<ClaimNode> listAll(Call call, List<String> buckets) {
        Call.Answers listings = call.read(buckets.stream().map(Op::getChildren).toList());
        List<ClaimNode> nodes = new ArrayList<>();
        for (int i = 0; i < buckets.size(); i++) {
            for (String name : listings.children(i)) {
                nodes.add(of(buckets.get(i), name));
            }
        }
        return nodes;
    }

    String path() {
        return bucket + "/" + name;
    }

    String encodedKey() {
        return name.substring(0, name.indexOf('.'));
    }

    String key() {
        return Layout.decode(encodedKey());
    }

    String session() {
        int start = name.indexOf('.') + 1;
        return name.substring(start, name.indexOf('.', start));
    }

    long token(Epoch epoch) {
        return epoch.base() + sequence;
    }

    Claim toClaim(Epoch epoch, String details) {
        int end = name.lastIndexOf('.');
        long number = Long.parseLong(name, name.lastIndexOf('.', end - 1) + 1, end, 10);
        return new Claim(key(), session(), number, token(epoch), details);
    }
}
