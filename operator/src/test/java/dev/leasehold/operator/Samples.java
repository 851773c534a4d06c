package dev.leasehold.operator;

import dev.leasehold.crds.DistributedLock;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.util.List;
import java.util.Set;

/** Inputs that several tests need. */
public final class Samples {
    public static final Installation INSTALLATION = new Installation(
            "leasehold",
            "leasehold-system",
            Set.of(),
            new Installation.Images("sidecar:1", "redis:1", "zookeeper:1", "IfNotPresent", List.of("pull")),
            new Installation.Sidecar(
                    yaml("{requests: {memory: 128Mi}, limits: {memory: 192Mi}}", ResourceRequirements.class),
                    "info",
                    "text"),
            "1h");

    private Samples() {}

    public static <T> T yaml(String text, Class<T> type) {
        return Serialization.unmarshal("---\n" + text, type);
    }

    public static DistributedLock lock(String spec) {
        return yaml(
                "{metadata: {namespace: shop, name: job, uid: u, generation: 1}, spec: " + spec + "}",
                DistributedLock.class);
    }
}
