package dev.leasehold.bench.load;

/** One pod's use of a lock product. */
public interface Locks extends AutoCloseable {
    /** A caller, for use by one thread. */
    Caller caller();

    @Override
    void close();

    interface Caller extends AutoCloseable {
        /** Waits for the key. Both this and the release return only when the store has confirmed them. */
        Held acquire(String key) throws Exception;

        @Override
        default void close() {}
    }

    interface Held {
        void release() throws Exception;
    }
}
