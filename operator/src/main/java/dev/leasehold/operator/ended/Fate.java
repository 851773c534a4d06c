package dev.leasehold.operator.ended;

/** What a pod's status proves about the container that asked for a lease. */
enum Fate {
    /** It is running, or nothing shows otherwise. */
    ALIVE,
    /** A container ended and another started in the very second of the request, so either may have made it. */
    IN_DOUBT,
    ENDED
}
