package dev.leasehold.testbed;

import java.util.List;
import java.util.Optional;

/** A running backend of any kind: one server, or several that work together. Closing it stops them and deletes their data. */
public interface Deployment extends AutoCloseable {
    /** The loopback ports that a lock lists under {@code external.addresses}. */
    List<Integer> ports();

    /** The value of {@code spec.backend} for a lock on this deployment, as one line of YAML, reached at these addresses. */
    String backendYaml(List<String> addresses);

    default String backendYaml() {
        return backendYaml(ports().stream().map(port -> "127.0.0.1:" + port).toList());
    }

    /** The account that locks use, if one is needed. {@link #backendYaml} then names the Secret {@code backend}. */
    default Optional<Login> login() {
        return Optional.empty();
    }

    /** The servers that hold data. */
    List<? extends Server> servers();

    /** Blocks until the deployment takes writes. */
    void awaitReady();

    @Override
    void close();

    record Login(String username, String password) {}
}
