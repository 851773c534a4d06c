package dev.leasehold.crds;

/** A field of a lock cannot be used. The message names it and says why, and holds no credential. */
public final class SpecException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SpecException(String field, String reason) {
        super(field + ": " + reason);
    }
}
