package dev.leasehold.operator.inject;

/** A pod cannot be given a sidecar. The message, which says what to change, goes to whoever creates it. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
        super(message);
    }
}
