package dev.leasehold.operator.kube;

import dev.leasehold.locks.claims.Holder;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Raises and logs Events. An Event is named after its content, so that the same news is told once. */
public final class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);
    private static final int MAX_MESSAGE = 1000;

    private final KubernetesClient client;
    private final MeterRegistry meters;
    private final Recent<String, Boolean> told = new Recent<>();

    public Events(KubernetesClient client, MeterRegistry meters) {
        this.client = client;
        this.meters = meters;
    }

    public void normal(HasMetadata about, String reason, String message) {
        raise(about, "Normal", reason, message);
    }

    public void warning(HasMetadata about, String reason, String message) {
        raise(about, "Warning", reason, message);
    }

    /** Names a lease. The key is quoted as JSON, so that it cannot break a line of the log. */
    public static String describe(Holder holder) {
        return "the lease of pod " + Json.text(holder.pod()) + " (token " + holder.token()
                + (holder.key().isEmpty() ? "" : ", key " + Json.text(holder.key())) + ")";
    }

    private void raise(HasMetadata about, String type, String reason, String message) {
        ObjectMeta meta = about.getMetadata();
        String name = "leasehold." + Json.digest(List.of(meta.getUid(), reason, message));
        if (told.get(name) != null) {
            return;
        }
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        Event event = new EventBuilder()
                .withMetadata(new ObjectMetaBuilder()
                        .withNamespace(meta.getNamespace())
                        .withName(name)
                        .build())
                .withInvolvedObject(new ObjectReferenceBuilder()
                        .withApiVersion(about.getApiVersion())
                        .withKind(about.getKind())
                        .withNamespace(meta.getNamespace())
                        .withName(meta.getName())
                        .withUid(meta.getUid())
                        .build())
                .withType(type)
                .withReason(reason)
                .withMessage(message.substring(0, Math.min(message.length(), MAX_MESSAGE)))
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .withNewSource(Labels.MANAGER, null)
                .build();
        told.put(name, true);
        LOG.info("{} {}/{}: {}: {}", about.getKind(), meta.getNamespace(), meta.getName(), reason, message);
        meters.counter("leasehold.operator.events", "reason", reason).increment();
        try {
            client.resource(event).create();
        } catch (KubernetesClientException e) {
            LOG.debug("The Event was not recorded", e);
        }
    }
}
