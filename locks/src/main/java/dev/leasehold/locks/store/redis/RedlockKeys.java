package dev.leasehold.locks.store.redis;

import dev.leasehold.locks.store.Claim;

/** On a Redlock node, a letter before each key tells users' claims from those under which records are written. */
final class RedlockKeys {
    private static final String USER = "k";
    private static final String RECORD = "r";

    private RedlockKeys() {}

    static String stored(String key) {
        return USER + key;
    }

    static Claim stored(Claim claim) {
        return withKey(claim, stored(claim.key()));
    }

    static Claim shown(Claim stored) {
        return withKey(stored, stored.key().substring(1));
    }

    static boolean isUsers(Claim stored) {
        return stored.key().startsWith(USER);
    }

    static Claim forRecord(String name, String session) {
        return new Claim(RECORD + name, session, 1, Claim.NO_TOKEN, "");
    }

    static String recordOf(Claim stored) {
        return stored.key().substring(1);
    }

    private static Claim withKey(Claim claim, String key) {
        return new Claim(key, claim.session(), claim.number(), claim.token(), claim.details());
    }
}
