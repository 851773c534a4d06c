package dev.leasehold.sidecar.api;

import dev.leasehold.locks.engine.Ending;
import dev.leasehold.locks.session.Unavailable;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An answer that is not a success, sent as an RFC 9457 document. It may be thrown while a request is being read. */
final class Problem extends RuntimeException {
    private static final long serialVersionUID = 1L;

    enum Code {
        BAD_REQUEST(400),
        FORBIDDEN(403),
        NOT_FOUND(404),
        UNKNOWN_LOCK(404),
        UNKNOWN_LEASE(404),
        NO_VALUE(404),
        NO_ELECTION(404),
        METHOD_NOT_ALLOWED(405),
        BUSY(409),
        LOST(410),
        RELEASED(410),
        PRECONDITION_FAILED(412),
        TOO_LARGE(413),
        OVERLOADED(429),
        INTERNAL(500),
        UNAVAILABLE(503);

        final int status;

        Code(int status) {
            this.status = status;
        }

        String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    final Code code;
    final transient Json.Members extensions;
    final @Nullable Duration retryAfter;

    Problem(Code code, String detail) {
        this(code, detail, _ -> {}, null);
    }

    Problem(Code code, String detail, Json.Members extensions, @Nullable Duration retryAfter) {
        super(detail, null, false, false);
        this.code = code;
        this.extensions = extensions;
        this.retryAfter = retryAfter;
    }

    static Problem badRequest(String detail) {
        return new Problem(Code.BAD_REQUEST, detail);
    }

    static Problem overloaded(String detail) {
        return new Problem(Code.OVERLOADED, detail, _ -> {}, Duration.ofSeconds(1));
    }

    static Problem unavailable(Unavailable why) {
        return new Problem(
                Code.UNAVAILABLE,
                why.detail(),
                json -> json.writeStringField("reason", why.reason()),
                why.retryAfter());
    }

    /** @param how null if the sidecar does not know the lease */
    static Problem ended(@Nullable Ending how) {
        if (how == Ending.RELEASED) {
            return new Problem(Code.RELEASED, "the lease was released; acquire the lock again");
        }
        String why = how == null ? "this sidecar does not know it" : how.explanation();
        return new Problem(
                Code.LOST,
                "the lease is lost, as " + why + "; stop the work that it guarded, and acquire the lock again",
                json -> json.writeStringField("reason", how == null ? "unknown" : how.reason()),
                null);
    }

    String detail() {
        return Objects.requireNonNull(getMessage());
    }
}
