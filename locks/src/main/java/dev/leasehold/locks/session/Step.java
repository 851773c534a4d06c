package dev.leasehold.locks.session;

import dev.leasehold.locks.store.Operation;
import dev.leasehold.locks.store.Result;
import org.jspecify.annotations.Nullable;

/** An operation on its way through the {@link Pump}. */
public interface Step {
    /** Asked just before it is sent. Null if there is no longer anything to do. */
    @Nullable
    Operation operation(String session);

    void done(Result result);

    /** It has no result. If it was sent, it may have happened, or may yet, but not after any later step. */
    void failed();

    /** Whether it is sent again after a failure, for as long as the session lasts. */
    default boolean persistent() {
        return false;
    }
}
