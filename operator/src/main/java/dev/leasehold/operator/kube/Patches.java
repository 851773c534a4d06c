package dev.leasehold.operator.kube;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.leasehold.crds.DistributedLock;
import dev.leasehold.crds.status.LockStatus;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Small changes to objects that others own. None can land on a later object of the same name. */
public final class Patches {
    private static final Logger LOG = LoggerFactory.getLogger(Patches.class);
    private static final Set<Integer> OVERTAKEN = Set.of(404, 409, 422);

    private final KubernetesClient client;

    public Patches(KubernetesClient client) {
        this.client = client;
    }

    /** Sets a label, or removes it if {@code value} is null. */
    public void label(Pod pod, String key, @Nullable String value) {
        if (!Objects.equals(pod.getMetadata().getLabels().get(key), value)) {
            merge(pod, "labels", key, value);
        }
    }

    public void annotate(Pod pod, String key, String value) {
        if (!value.equals(pod.getMetadata().getAnnotations().get(key))) {
            merge(pod, "annotations", key, value);
        }
    }

    private void merge(Pod pod, String section, String key, @Nullable String value) {
        ObjectNode patch = Json.MAPPER.createObjectNode();
        patch.putObject("metadata")
                .put("uid", pod.getMetadata().getUid())
                .putObject(section)
                .put(key, value);
        unlessOvertaken(() -> client.resource(pod).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString()));
    }

    /** Removes an annotation that still has this value. It is true for one caller only. */
    public boolean takeAnnotation(DistributedLock lock, String key, String value) {
        String path = "/metadata/annotations/" + key.replace("/", "~1");
        String patch =
                Json.text(List.of(sameObject(lock), step("test", path, value), Map.of("op", "remove", "path", path)));
        return unlessOvertaken(() -> client.resource(lock).patch(PatchContext.of(PatchType.JSON), patch));
    }

    public void status(DistributedLock lock, LockStatus status) {
        String patch = Json.text(List.of(sameObject(lock), step("add", "/status", status)));
        unlessOvertaken(
                () -> client.resource(lock).subresource("status").patch(PatchContext.of(PatchType.JSON), patch));
    }

    private static Map<String, Object> sameObject(HasMetadata object) {
        return step("test", "/metadata/uid", object.getMetadata().getUid());
    }

    /** One operation of a JSON patch. */
    public static Map<String, Object> step(String op, String path, Object value) {
        return Map.of("op", op, "path", path, "value", value);
    }

    private static boolean unlessOvertaken(Runnable write) {
        try {
            write.run();
            return true;
        } catch (KubernetesClientException e) {
            if (OVERTAKEN.contains(e.getCode())) {
                LOG.debug("A patch did not apply: {}", e.getMessage());
                return false;
            }
            throw e;
        }
    }
}
