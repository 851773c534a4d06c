package dev.leasehold.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;

/** Makes objects match what is wanted, by server-side apply, and stays silent while neither side changes. */
public final class Applier {
    private final KubernetesClient client;
    private final Caches caches;
    private final Recent<String, Applied> applied = new Recent<>();

    private record Applied(String digest, String resourceVersion) {}

    public Applier(KubernetesClient client, Caches caches) {
        this.client = client;
        this.caches = caches;
    }

    /** Throws {@link NotReady} if the name is taken by an object that is not ours, or that is on its way out. */
    public void apply(HasMetadata wanted) {
        ObjectMeta meta = wanted.getMetadata();
        String digest = Json.digest(wanted);
        HasMetadata live = caches.managed(wanted.getClass(), meta.getNamespace(), meta.getName())
                .map(HasMetadata.class::cast)
                .orElseGet(() -> client.resource(wanted).get());
        if (live != null) {
            ObjectMeta found = live.getMetadata();
            if (new Applied(digest, found.getResourceVersion()).equals(applied.get(found.getUid()))) {
                return;
            }
            if (!live.hasOwnerReferenceFor(meta.getOwnerReferences().getFirst().getUid())) {
                requireManaged(live);
                if (!found.getOwnerReferences().isEmpty()) {
                    throw leaving(live);
                }
            }
        }
        ObjectMeta result = client.resource(wanted)
                .fieldManager(Labels.MANAGER)
                .forceConflicts()
                .serverSideApply()
                .getMetadata();
        applied.put(result.getUid(), new Applied(digest, result.getResourceVersion()));
    }

    public static void requireManaged(HasMetadata live) {
        if (!Labels.MANAGER.equals(live.getMetadata().getLabels().get(Labels.MANAGED_BY))) {
            throw new NotReady("NameTaken", describe(live) + " exists and is not Leasehold's; rename or delete it");
        }
    }

    public static NotReady leaving(HasMetadata live) {
        return new NotReady("Provisioning", "waiting for an earlier " + describe(live) + " to be deleted");
    }

    private static String describe(HasMetadata object) {
        return object.getKind() + " " + object.getMetadata().getName();
    }
}
