package dev.leasehold.operator.kube;

/** The labels by which the operator finds pods and its own objects. */
public final class Labels {
    public static final String INJECT = "leasehold.dev/inject";
    public static final String BACKEND = "leasehold.dev/backend";
    public static final String MANAGED_BY = "app.kubernetes.io/managed-by";
    public static final String MANAGER = "leasehold";
    public static final String NAME = "app.kubernetes.io/name";

    private Labels() {}
}
