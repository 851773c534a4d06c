package dev.leasehold.crds;

import java.util.Locale;

/** A field of a lock cannot be used. The message names it and says why, and holds no credential. */
public final class SpecException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String field;

    SpecException(String field, String reason) {
        super(field + ": " + reason);
        this.field = field;
    }

    /** Whether the fault lies with a Secret that the field names. */
    public boolean concernsSecret() {
        return field.toLowerCase(Locale.ROOT).endsWith("secretname");
    }
}
