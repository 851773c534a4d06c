package dev.leasehold.locks.store;

/** The epoch is no longer current, or the session has ended. Either way the session and its claims are void for good. */
public final class SessionVoidException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SessionVoidException() {
        super("the backend has forgotten this session", null, false, false);
    }
}
