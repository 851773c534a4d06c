package dev.leasehold.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;

/** Owner references, through which Kubernetes cleans up even when the operator is gone. */
public final class Owners {
    private Owners() {}

    public static OwnerReference reference(HasMetadata owner) {
        return new OwnerReferenceBuilder()
                .withApiVersion(owner.getApiVersion())
                .withKind(owner.getKind())
                .withName(owner.getMetadata().getName())
                .withUid(owner.getMetadata().getUid())
                .build();
    }

    /** The metadata of an object that the operator manages beside its owner. */
    public static ObjectMetaBuilder ownedBy(HasMetadata owner, String name) {
        return new ObjectMetaBuilder()
                .withNamespace(owner.getMetadata().getNamespace())
                .withName(name)
                .addToLabels(Labels.MANAGED_BY, Labels.MANAGER)
                .addToOwnerReferences(reference(owner));
    }
}
