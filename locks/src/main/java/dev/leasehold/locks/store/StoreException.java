package dev.leasehold.locks.store;

import org.jspecify.annotations.Nullable;

/** A call failed, and its effect is unknown. Users see the message: it names cause and remedy, and no credential. */
public final class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Reason {
        UNREACHABLE,
        /** The credentials are wrong, or lack a permission. */
        UNAUTHORIZED,
        UNTRUSTED_CERTIFICATE,
        /** The backend is set up in a way that cannot keep the promises, or lacks a table. */
        MISCONFIGURED,
        /** Too few members confirmed the call. */
        NO_MAJORITY,
        NEWER_FORMAT
    }

    private final Reason reason;

    public StoreException(Reason reason, String message) {
        this(reason, message, null);
    }

    public StoreException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public static StoreException newerFormat(int found) {
        return new StoreException(
                Reason.NEWER_FORMAT,
                "the backend holds this lock in format " + found + ", and this release reads up to format "
                        + Store.FORMAT + "; upgrade Leasehold");
    }

    public Reason reason() {
        return reason;
    }
}
