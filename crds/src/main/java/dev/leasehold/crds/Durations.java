package dev.leasehold.crds;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes writes them. Not fabric8's parser, which reads {@code 1.5s} as five seconds. */
public final class Durations {
    private static final int MAX_LENGTH = 64;
    private static final Pattern TERM = Pattern.compile("(\\d+(?:\\.\\d*)?|\\.\\d+)(ns|us|µs|μs|ms|s|m|h)");

    private Durations() {}

    /**
     * Reads {@code 0}, or numbers with units such as {@code 500ms}, {@code 1.5s} and {@code 1m30s}.
     *
     * @throws IllegalArgumentException with the reason, if the text is malformed, negative or over 292 years
     */
    public static Duration parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException("a duration has at most " + MAX_LENGTH + " characters");
        }
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        BigDecimal nanos = BigDecimal.ZERO;
        Matcher term = TERM.matcher(text);
        int end = 0;
        do {
            if (!term.region(end, text.length()).lookingAt()) {
                throw new IllegalArgumentException("'" + text + "' is not a duration such as 500ms, 1.5s, 1m30s or 2h");
            }
            nanos = nanos.add(new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(nanosIn(term.group(2)))));
            end = term.end();
        } while (end < text.length());
        if (nanos.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new IllegalArgumentException("'" + text + "' is longer than 292 years");
        }
        return Duration.ofNanos(nanos.longValue());
    }

    /** Writes a duration that is not negative, so that {@link #parse} reads it back exactly. */
    public static String format(Duration duration) {
        if (duration.isPositive() && duration.toSeconds() == 0) {
            return decimal(duration.toNanosPart(), 6) + "ms";
        }
        long nanos = duration.toSecondsPart() * 1_000_000_000L + duration.toNanosPart();
        return (duration.toHours() > 0 ? duration.toHours() + "h" : "")
                + (duration.toMinutesPart() > 0 ? duration.toMinutesPart() + "m" : "")
                + (nanos > 0 || duration.isZero() ? decimal(nanos, 9) + "s" : "");
    }

    private static String decimal(long digits, int scale) {
        return BigDecimal.valueOf(digits, scale).stripTrailingZeros().toPlainString();
    }

    private static long nanosIn(String unit) {
        return switch (unit) {
            case "h" -> 3_600_000_000_000L;
            case "m" -> 60_000_000_000L;
            case "s" -> 1_000_000_000L;
            case "ms" -> 1_000_000L;
            case "ns" -> 1L;
            default -> 1_000L;
        };
    }
}
