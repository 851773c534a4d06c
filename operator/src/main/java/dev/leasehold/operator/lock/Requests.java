package dev.leasehold.operator.lock;

import static java.util.Objects.requireNonNullElse;

import dev.leasehold.crds.DistributedLock;
import dev.leasehold.locks.inspect.Inspector;
import dev.leasehold.locks.store.StoreException;
import dev.leasehold.operator.kube.Events;
import dev.leasehold.operator.kube.Json;
import dev.leasehold.operator.kube.Patches;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries out what people ask for through a lock's annotations. Each is removed, and answered with an Event. */
final class Requests {
    private static final String REVOKE = "leasehold.dev/revoke";
    private static final String RUN_NOW = "leasehold.dev/run-now";
    private static final Pattern LEASE = Pattern.compile("(?:(.*):)?([0-9]{1,16})", Pattern.DOTALL);

    private final Patches patches;
    private final Events events;

    Requests(Patches patches, Events events) {
        this.patches = patches;
        this.events = events;
    }

    void serve(DistributedLock lock, Inspector inspector) {
        Map<String, String> annotations = lock.getMetadata().getAnnotations();
        Optional.ofNullable(annotations.get(REVOKE)).ifPresent(lease -> revoke(lock, inspector, lease));
        Optional.ofNullable(annotations.get(RUN_NOW)).ifPresent(value -> runNow(lock, inspector, value));
    }

    /** Revoking twice does no harm, so the annotation stays until the store has the request. */
    private void revoke(DistributedLock lock, Inspector inspector, String text) {
        Matcher lease = LEASE.matcher(text);
        boolean wellFormed = lease.matches();
        boolean revoked =
                wellFormed && inspector.revoke(requireNonNullElse(lease.group(1), ""), Long.parseLong(lease.group(2)));
        if (!patches.takeAnnotation(lock, REVOKE, text)) {
            return;
        }
        if (revoked) {
            events.warning(lock, "LeaseRevoked", "Revoked the lease " + Json.text(text) + ".");
        } else {
            events.warning(
                    lock,
                    "RevokeIgnored",
                    (wellFormed ? "Nobody holds " : "Cannot read ") + Json.text(text)
                            + ". Give TOKEN or KEY:TOKEN as status.holders shows them.");
        }
    }

    /** Running twice does harm, so the annotation is taken first. */
    private void runNow(DistributedLock lock, Inspector inspector, String value) {
        if (!patches.takeAnnotation(lock, RUN_NOW, value)) {
            return;
        }
        String request = "The request of " + Instant.now().truncatedTo(ChronoUnit.MILLIS);
        if (lock.getSpec().schedule() == null) {
            events.warning(lock, "RunNowIgnored", request + " has no effect, because the lock has no schedule.");
            return;
        }
        try {
            inspector.requestRun(UUID.randomUUID().toString());
            events.normal(lock, "RunRequested", request + " was passed to the sidecars.");
        } catch (StoreException e) {
            events.warning(lock, "RunNowIgnored", request + " may not have reached the backend: " + e.getMessage());
        }
    }
}
