package dev.leasehold.locks.store;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The sessions of an epoch.
 *
 * @param storeMillis the store's clock, at some time between the call and its answer
 * @param began when the first session joined, or null if none has
 */
public record Survey(long storeMillis, @Nullable Stamp began, List<Session> sessions) {
    /**
     * One sidecar's presence on one lock.
     *
     * @param pulse changes at every renewal, and at nothing else
     * @param renewed when it joined or was last renewed
     */
    public record Session(String id, String details, String pulse, Stamp renewed) {}

    public Optional<Session> session(String id) {
        return sessions.stream().filter(session -> session.id().equals(id)).findFirst();
    }
}
