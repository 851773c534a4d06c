package dev.leasehold.locks.engine;

import java.util.Locale;

/** How a lease ended. All but {@link #RELEASED} mean that it was lost. */
public enum Ending {
    RELEASED("it was released"),
    NOT_RENEWED("the backend did not confirm a renewal in time"),
    MAX_HOLD("it reached its maxHold"),
    REVOKED("it was revoked"),
    HOLDER_DEAD("the container that asked for it has ended"),
    SIDECAR_STOPPED("the sidecar was stopped");

    private final String explanation;

    Ending(String explanation) {
        this.explanation = explanation;
    }

    public boolean lost() {
        return this != RELEASED;
    }

    /** A stable word, such as {@code max-hold}. */
    public String reason() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String explanation() {
        return explanation;
    }
}
