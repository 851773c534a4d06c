package dev.leasehold.processes;

import static dev.leasehold.testbed.sidecar.SidecarProcess.manifest;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.Folders;
import dev.leasehold.testbed.Ports;
import dev.leasehold.testbed.sidecar.EventStream;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Schedules and elections, in which the sidecar calls the application. */
class ApplicationTest {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aRunWaitsForAPodThatListensAndIsNotTerminating() throws IOException {
        String redis = rig.redis().backendYaml();
        int[] ports = {Ports.free(), Ports.free()};
        String schedule = "schedule: {cron: '@every 1s', http: {port: %d, path: /job, headersSecretName: key}}";
        SidecarProcess late =
                rig.sidecar("late", manifest("job", redis, "lease: {ttl: 4s}", schedule.formatted(ports[0])));
        SidecarProcess leaving =
                rig.sidecar("leaving", manifest("job", redis, "lease: {ttl: 4s}", schedule.formatted(ports[1])));
        List.of(late, leaving).forEach(pod -> Folders.write(pod.folder().resolve("config/key/X-Key"), "sesame\n"));
        Folders.write(leaving.data().resolve("terminating"), "");
        List<Headers> calls = new CopyOnWriteArrayList<>();
        List<Integer> releases = new CopyOnWriteArrayList<>();
        serve(ports[1], exchange -> calls.add(new Headers()));
        Rig.start(late, leaving);
        Conditions.await(
                "the pod to find nobody listening", () -> !metrics(late).contains("outcome=\"granted\"} 0.0"));

        serve(ports[0], exchange -> {
            releases.add(late.client()
                    .release(exchange.getRequestHeaders().getFirst("Leasehold-Lease"))
                    .status());
            calls.add(exchange.getRequestHeaders());
            if (calls.size() != 2) {
                exchange.sendResponseHeaders(calls.size() == 3 ? 302 : 204, -1);
            }
            exchange.close();
        });
        Conditions.await("five runs", () -> calls.size() >= 5);
        assertThat(calls).allSatisfy(headers -> {
            assertThat(headers.getFirst("X-Key")).isEqualTo("sesame");
            assertThat(headers.getFirst("Leasehold-Attempt")).isEqualTo("1");
        });
        assertThat(calls.stream()
                        .map(headers -> Instant.parse(headers.getFirst("Leasehold-Tick")))
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(calls.stream()
                        .map(headers -> Long.valueOf(headers.getFirst("Leasehold-Token")))
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(releases).as("a run cannot let go of its lock").containsOnly(400);
        assertThat(metrics(late))
                .contains("outcome=\"interrupted\"} 1.0", "outcome=\"failed\"} 1.0", "outcome=\"missed\"} 0.0");
        assertThat(late.log()).doesNotContain("sesame", "ERROR");
    }

    @Test
    void aRunThatOutlastsMaxHoldIsHungUpOn() throws IOException {
        int port = Ports.free();
        String schedule = "schedule: {cron: '@every 1s', http: {port: " + port + ", path: /job}}";
        SidecarProcess pod =
                rig.sidecar("a", manifest("job", rig.redis().backendYaml(), "lease: {ttl: 3s, maxHold: 1s}", schedule));
        List<Headers> unanswered = new CopyOnWriteArrayList<>();
        serve(port, exchange -> unanswered.add(exchange.getRequestHeaders()));
        Rig.start(pod);
        Conditions.await("a second run", () -> unanswered.size() >= 2);
        assertThat(pod.log()).contains("INTERRUPTED, the lock was lost: it reached its maxHold");
    }

    @Test
    void theNextLeaderBeginsOnlyAfterTheLastPromiseToTheFirst() throws IOException {
        String redis = rig.redis().backendYaml();
        int[] ports = {Ports.free(), Ports.free()};
        String leader = "leader: {probe: {port: %d, path: /healthz}}";
        SidecarProcess a = rig.sidecar("a", manifest("boss", redis, "lease: {ttl: 5s}", leader.formatted(ports[0])));
        SidecarProcess b = rig.sidecar("b", manifest("boss", redis, "lease: {ttl: 5s}", leader.formatted(ports[1])));
        HttpHandler healthy = exchange -> {
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        };
        HttpServer application = serve(ports[0], healthy);
        Rig.start(a, b);
        Conditions.await(
                "a to lead",
                () -> b.client()
                        .get("/v1/leaders/boss")
                        .json()
                        .get("name")
                        .asText()
                        .equals("a"));
        serve(ports[1], healthy);
        try (EventStream follower = b.client().watch("/v1/leaders/boss")) {
            assertThat(follower.expect("leader").data().get("name").asText()).isEqualTo("a");
            long asked = System.nanoTime();
            var promise = a.client().get("/v1/leaders/boss").json();
            assertThat(promise.get("self").asBoolean()).isTrue();
            application.stop(0);
            EventStream.Event news;
            do {
                news = follower.expect("leader");
            } while (!news.data().get("self").asBoolean());
            assertThat((news.nanos() - asked) / 1_000_000)
                    .isGreaterThan(promise.get("validForMs").asLong());
            assertThat(news.token()).isGreaterThan(promise.get("token").asLong());
            assertThat(a.client().get("/v1/leaders/boss").body()).contains("\"name\":\"b\",\"self\":false");
        }
    }

    private static String metrics(SidecarProcess sidecar) {
        return sidecar.management().get("/q/metrics").body();
    }

    private HttpServer serve(int port, HttpHandler handler) throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0, "/", handler);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.start();
        rig.own(() -> server.stop(0));
        return server;
    }
}
