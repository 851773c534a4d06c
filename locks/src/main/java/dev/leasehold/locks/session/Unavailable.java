package dev.leasehold.locks.session;

import java.time.Duration;

/**
 * Why a call cannot be served now.
 *
 * @param reason a stable word, such as {@code unreachable} or {@code quiet-period}
 */
public record Unavailable(String reason, String detail, Duration retryAfter) {
    public static final Unavailable CONNECTING = new Unavailable("connecting", "connecting to the backend; try again");
    public static final Unavailable UNCONFIRMED =
            new Unavailable("unconfirmed", "the backend has yet to confirm this sidecar's session; try again");
    private static final String QUIET = "quiet-period";

    public Unavailable(String reason, String detail) {
        this(reason, detail, Duration.ofSeconds(1));
    }

    public static Unavailable quietFor(Duration time) {
        return new Unavailable(
                QUIET,
                "new grants pause for one ttl at a lock's first use and after its backend restarts or fails over;"
                        + " try again later, or add wait=",
                time);
    }

    /** Whether it ends by itself, with nothing to repair. */
    public boolean passing() {
        return equals(CONNECTING) || equals(UNCONFIRMED) || reason.equals(QUIET);
    }
}
