package dev.leasehold.operator.kube;

/** Why a lock does not work, in the words of its Ready condition. The message names cause and remedy. */
public final class NotReady extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String reason;

    public NotReady(String reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    public String reason() {
        return reason;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
