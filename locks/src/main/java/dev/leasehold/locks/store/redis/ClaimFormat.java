package dev.leasehold.locks.store.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.locks.store.Claim;
import dev.leasehold.locks.store.Store;

/**
 * A claim as a member of a sorted set: key, byte 255, token, session, number, a space, details. UTF-8 never has that
 * byte, so members sort by key and then by token, and no key's queue runs into another's.
 */
final class ClaimFormat {
    private static final byte END_OF_KEY = (byte) 0xFF;
    private static final int SESSION_LENGTH = 16;

    private ClaimFormat() {}

    static byte[] whole(Claim claim) {
        return afterKey(
                claim.key(), Digits.of(claim.token()) + claim.session() + claim.number() + ' ' + claim.details());
    }

    /** What all claims of a key start with. */
    static byte[] head(String key) {
        return afterKey(key, "");
    }

    /** What follows the token. */
    static String tail(Claim claim) {
        return claim.session() + claim.number() + ' ' + claim.details();
    }

    /** All but the details. */
    static byte[] identity(Claim claim) {
        return afterKey(claim.key(), Digits.of(claim.token()) + claim.session() + claim.number() + ' ');
    }

    /** The lower bound of a key's queue, as ZRANGEBYLEX takes it. */
    static byte[] queueStart(String key) {
        return head('[' + key);
    }

    static byte[] queueEnd(String key) {
        return afterKey('(' + key, ":");
    }

    static Claim parse(byte[] member) {
        int token = indexOf(member, END_OF_KEY, 0) + 1;
        int session = token + Digits.WIDTH;
        int number = session + SESSION_LENGTH;
        int details = indexOf(member, (byte) ' ', number) + 1;
        return new Claim(
                new String(member, 0, token - 1, UTF_8),
                new String(member, session, SESSION_LENGTH, UTF_8),
                Digits.parse(member, number, details - 1),
                Digits.parse(member, token, session),
                new String(member, details, member.length - details, UTF_8));
    }

    /** A notice is the members that left, each cut off after its token; or empty, if any may have. */
    static void report(byte[] notice, Store.Listener listener) {
        if (notice.length == 0) {
            listener.changed();
        }
        for (int key = 0; key < notice.length; ) {
            int token = indexOf(notice, END_OF_KEY, key) + 1;
            listener.left(
                    new String(notice, key, token - 1 - key, UTF_8), Digits.parse(notice, token, token + Digits.WIDTH));
            key = token + Digits.WIDTH;
        }
    }

    private static byte[] afterKey(String key, String rest) {
        byte[] first = key.getBytes(UTF_8);
        byte[] second = rest.getBytes(UTF_8);
        byte[] joined = new byte[first.length + 1 + second.length];
        System.arraycopy(first, 0, joined, 0, first.length);
        joined[first.length] = END_OF_KEY;
        System.arraycopy(second, 0, joined, first.length + 1, second.length);
        return joined;
    }

    private static int indexOf(byte[] bytes, byte wanted, int from) {
        int at = from;
        while (bytes[at] != wanted) {
            at++;
        }
        return at;
    }
}
