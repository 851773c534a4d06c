package dev.leasehold.locks.settings;

import java.net.URI;

/** An HTTP endpoint of the application, on the pod's loopback. The path starts with '/'. */
public record LocalEndpoint(int port, String path) {
    public URI uri() {
        return URI.create("http://127.0.0.1:" + port + path);
    }
}
