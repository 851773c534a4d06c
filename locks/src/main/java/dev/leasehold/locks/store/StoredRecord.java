package dev.leasehold.locks.store;

/** A versioned value, and the store's clock when it was written. */
@SuppressWarnings("ArrayRecordComponent") // Values are passed along, never compared or changed.
public record StoredRecord(String name, String version, byte[] value, long storeMillis) {}
