package dev.leasehold.sidecar.api;

import java.util.List;

/** Every call of the API. In a path, {@code {key}} stands for the rest of it, which may be missing. */
enum Endpoint {
    ACQUIRE("POST", Shape.LOCK, "wait", "owner", "reentry", "mode", "maxHold"),
    DESCRIBE_LOCK("GET", Shape.LOCK),
    LIST_LOCKS("GET", Shape.LOCKS),
    CHECK_LEASE("GET", Shape.LEASE),
    RELEASE("DELETE", Shape.LEASE),
    RELEASE_BY_POST("POST", Shape.LEASE_RELEASE),
    GET_LEADER("GET", Shape.LEADER),
    GET_VALUE("GET", Shape.VALUE),
    PUT_VALUE("PUT", Shape.VALUE),
    DELETE_VALUE("DELETE", Shape.VALUE);

    enum Shape {
        LOCKS("/v1/locks"),
        LOCK("/v1/locks/{lock}/{key}"),
        LEASE("/v1/leases/{lease}"),
        LEASE_RELEASE("/v1/leases/{lease}/release"),
        LEADER("/v1/leaders/{lock}"),
        VALUE("/v1/values/{lock}/{key}");

        final String path;

        Shape(String path) {
            this.path = path;
        }
    }

    static final List<Endpoint> ALL = List.of(values());

    final String method;
    final Shape shape;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<String> parameters;

    Endpoint(String method, Shape shape, String... parameters) {
        this.method = method;
        this.shape = shape;
        this.parameters = List.of(parameters);
    }
}
