package dev.leasehold.operator;

import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.List;
import java.util.Set;

/**
 * How this installation is set up. The chart passes it as JSON in {@code LEASEHOLD_INSTALLATION}.
 *
 * @param name the release's name, which the webhook's configuration and the leader's Lease share
 * @param namespace where the operator runs
 * @param namespaces where it serves locks; empty for everywhere
 * @param longHold the age at which a lease raises an Event
 */
public record Installation(
        String name, String namespace, Set<String> namespaces, Images images, Sidecar sidecar, String longHold) {
    public static final String OPERATOR_APP = "leasehold-operator";

    /** The images that the operator starts. The pull Secrets are in each namespace that has locks. */
    public record Images(String sidecar, String redis, String zookeeper, String pullPolicy, List<String> pullSecrets) {}

    /** The defaults of injected sidecars. */
    public record Sidecar(ResourceRequirements resources, String logLevel, String logFormat) {}
}
