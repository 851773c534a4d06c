package dev.leasehold.locks.store;

/**
 * A place in a key's queue. A queue is ordered by token, and no two of its claims share one.
 *
 * @param key up to 512 bytes of UTF-8, any characters (NUL too), compared exactly; empty for the lock's own key
 * @param number tells apart the claims of a session; positive and below 2^53
 * @param token {@link #NO_TOKEN} until the store has given one
 * @param details the engine's own text: up to 1 KiB of UTF-8 without control characters
 */
public record Claim(String key, String session, long number, long token, String details) {
    public static final long NO_TOKEN = 0;

    /** What the details of a shared claim start with. */
    public static final String SHARED = "s";

    /** Whether it may be held beside other shared claims. Only a store without order needs to know. */
    public boolean shared() {
        return details.startsWith(SHARED);
    }

    public Claim withToken(long token) {
        return new Claim(key, session, number, token, details);
    }
}
