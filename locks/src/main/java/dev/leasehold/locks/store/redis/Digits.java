package dev.leasehold.locks.store.redis;

/** Numbers below 2^53 at a fixed width, so that they sort as text. */
final class Digits {
    static final int WIDTH = 16;

    private static final String ZEROS = "0".repeat(WIDTH);

    private Digits() {}

    static String of(long number) {
        String digits = Long.toString(number);
        return digits.length() == WIDTH ? digits : ZEROS.substring(digits.length()) + digits;
    }

    static long parse(byte[] text, int from, int to) {
        long number = 0;
        for (int i = from; i < to; i++) {
            number = number * 10 + text[i] - '0';
        }
        return number;
    }
}
