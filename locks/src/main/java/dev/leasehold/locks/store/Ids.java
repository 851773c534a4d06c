package dev.leasehold.locks.store;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/** The names of epochs, sessions and records' versions: sixteen random hexadecimal digits. */
public final class Ids {
    private static final RandomGenerator SECURE = new SecureRandom();

    private Ids() {}

    public static String random() {
        return from(SECURE);
    }

    public static String from(RandomGenerator random) {
        return HexFormat.of().toHexDigits(random.nextLong());
    }
}
