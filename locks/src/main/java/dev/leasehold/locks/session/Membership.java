package dev.leasehold.locks.session;

/** A session, and the epoch that it is in. */
public record Membership(String epoch, String session) {}
