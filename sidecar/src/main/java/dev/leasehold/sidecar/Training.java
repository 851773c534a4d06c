package dev.leasehold.sidecar;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A short run without a backend, from which the JVM learns which classes a start needs. */
final class Training {
    private Training() {}

    static Map<String, String> variables() throws IOException {
        try (ServerSocket api = reserve();
                ServerSocket management = reserve();
                ServerSocket nobody = reserve()) {
            Path manifest = Files.createTempFile("leasehold-", ".yaml");
            manifest.toFile().deleteOnExit();
            Files.writeString(manifest, """
                    apiVersion: leasehold.dev/v1alpha1
                    kind: DistributedLock
                    metadata: {name: training}
                    spec:
                      backend: {redis: {external: {addresses: ["127.0.0.1:%d"]}}}
                      lease: {ttl: 1s}
                    """.formatted(nobody.getLocalPort()));
            return Map.of(
                    "LEASEHOLD_CONFIG", manifest.toString(),
                    "LEASEHOLD_PORT", Integer.toString(api.getLocalPort()),
                    "LEASEHOLD_MANAGEMENT_PORT", Integer.toString(management.getLocalPort()),
                    "LEASEHOLD_LOG_LEVEL", "error");
        }
    }

    static void exercise(Environment environment) throws IOException {
        for (String call : List.of(
                "POST /v1/locks/training/key?wait=10ms&owner=training",
                "GET /v1/locks/training",
                "GET /v1/values/training",
                "DELETE /v1/leases/none")) {
            send(environment.port(), call);
        }
        send(environment.managementPort(), "GET /q/health/started");
    }

    private static void send(int port, String call) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write((call + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").getBytes(US_ASCII));
            socket.getInputStream().readAllBytes();
        }
    }

    private static ServerSocket reserve() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }
}
