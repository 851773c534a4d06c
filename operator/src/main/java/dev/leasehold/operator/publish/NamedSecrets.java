package dev.leasehold.operator.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.leasehold.crds.Secrets;
import dev.leasehold.operator.kube.Caches;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Reads the Secrets that locks name, one by one and from the lock's own namespace. None is listed or watched. */
public final class NamedSecrets {
    private static final Duration FRESH = Duration.ofSeconds(3);

    private final KubernetesClient client;
    private final Caches caches;
    private final Map<String, Reading> readings = new ConcurrentHashMap<>();

    private record Reading(long at, Optional<Map<String, String>> entries) {
        boolean isStale() {
            return System.nanoTime() - at > FRESH.toNanos();
        }
    }

    public NamedSecrets(KubernetesClient client, Caches caches) {
        this.client = client;
        this.caches = caches;
    }

    public Secrets in(String namespace) {
        return name -> caches.managed(Secret.class, namespace, name)
                .map(NamedSecrets::entries)
                .or(() -> fetch(namespace, name));
    }

    public void forgetStale() {
        readings.values().removeIf(Reading::isStale);
    }

    private Optional<Map<String, String>> fetch(String namespace, String name) {
        String key = namespace + "/" + name;
        Reading reading = readings.get(key);
        if (reading == null || reading.isStale()) {
            Secret secret =
                    client.secrets().inNamespace(namespace).withName(name).get();
            reading = new Reading(System.nanoTime(), Optional.ofNullable(secret).map(NamedSecrets::entries));
            readings.put(key, reading);
        }
        return reading.entries();
    }

    private static Map<String, String> entries(Secret secret) {
        Map<String, String> entries = new HashMap<>(secret.getData());
        entries.replaceAll((_, value) -> new String(Base64.getDecoder().decode(value), UTF_8));
        return entries;
    }
}
