package dev.leasehold.locks.session;

import java.time.Duration;

/**
 * Why a call cannot be served now.
 *
 * @param reason a stable word, such as {@code unreachable} or {@code quiet-period}
 */
public record Unavailable(String reason, String detail, Duration retryAfter) {
    public Unavailable(String reason, String detail) {
        this(reason, detail, Duration.ofSeconds(1));
    }
}
