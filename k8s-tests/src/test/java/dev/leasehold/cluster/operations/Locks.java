package dev.leasehold.cluster.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.leasehold.cluster.Cluster;
import dev.leasehold.cluster.Outcome;
import dev.leasehold.cluster.Sandbox;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.Base64;
import java.util.Optional;

/** What the operator says of a lock. */
final class Locks {
    private Locks() {}

    static JsonNode condition(JsonNode lock, String type) {
        return lock.at("/status/conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asText().equals(type))
                .findFirst()
                .orElse(lock.path("absent"));
    }

    /** Waits for the Ready condition to give this reason, and returns its message. */
    static String awaitReason(Sandbox sandbox, String lock, String reason) {
        return awaitReason(sandbox, lock, "Ready", reason);
    }

    static String awaitReason(Sandbox sandbox, String lock, String type, String reason) {
        return Cluster.await(lock + " to report " + reason)
                .until(
                        () -> condition(sandbox.lock(lock), type),
                        found -> found.path("reason").asText().equals(reason))
                .path("message")
                .asText();
    }

    /** Waits for an Event with this reason, and returns its message. */
    static String awaitEvent(Sandbox sandbox, String reason) {
        return Cluster.await("the Event " + reason)
                .until(
                        () -> sandbox.events().stream()
                                .filter(event -> reason.equals(event.getReason()))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow()
                .getMessage();
    }

    /** The file that the lock's sidecars are given. */
    static String settings(Sandbox sandbox, String lock) {
        Secret secret =
                sandbox.client().secrets().withName("leasehold-lock-" + lock).require();
        return new String(Base64.getDecoder().decode(secret.getData().get("lock.yaml")), UTF_8);
    }

    static Outcome edit(Sandbox sandbox, String lock, String spec) {
        return sandbox.tryKubectl("patch", "dlock", lock, "--type=merge", "--patch", "spec: " + spec);
    }
}
