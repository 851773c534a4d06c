package dev.leasehold.locks.claims;

/**
 * The rule of granting. Shown a queue's claims from its head, it says which may hold the key. It depends only on the
 * claims ahead, which only ever leave, so a yes is final. After a no, all answers are no.
 */
public final class Admission {
    private int ahead;
    private int fewestPermits = Integer.MAX_VALUE;
    private boolean exclusiveAhead;

    public boolean admits(Terms next) {
        boolean shared = next.mode() == Mode.SHARED;
        fewestPermits = Math.min(fewestPermits, shared ? 1 : next.permits());
        boolean admitted = shared ? !exclusiveAhead : ahead < fewestPermits;
        ahead++;
        exclusiveAhead |= !shared;
        return admitted;
    }
}
