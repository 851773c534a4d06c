package dev.leasehold.processes;

import static dev.leasehold.testbed.sidecar.SidecarProcess.manifest;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.Server;
import dev.leasehold.testbed.sidecar.EventStream;
import dev.leasehold.testbed.sidecar.LockClient.Reply;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A sidecar's start, its settings, and its end. */
class LifecycleTest {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aBadManifestStopsItNamingFileAndField() {
        String backend = "{redis: {external: {addresses: ['127.0.0.1:1']}}}";
        SidecarProcess sidecar = rig.sidecar("a", manifest("job", backend, "lease: {ttl: 15}"));
        sidecar.launch();
        assertThat(sidecar.process().onExit().join().exitValue()).isEqualTo(2);
        assertThat(sidecar.log()).hasLineCount(1).contains("locks.yaml", "spec.lease.ttl");
    }

    @Test
    void neitherTheOrderOfAddressesNorAddedTlsHoldsUpAnEditOfThePolicy() {
        String backend = "{zookeeper: {external: {addresses: ['127.0.0.1:%d', '127.0.0.1:%d']%s}}}";
        SidecarProcess sidecar = rig.sidecar("a", manifest("job", backend.formatted(1, 2, "")));
        Rig.start(sidecar);
        sidecar.configure(manifest("job", backend.formatted(2, 1, ", tls: {}"), "lease: {maxHold: 1h}"));
        Conditions.await(
                "the edit", () -> sidecar.client().get("/v1/locks").body().contains("\"maxHold\":\"1h\""));
        assertThat(sidecar.log()).contains("only when the sidecar starts");
    }

    @Test
    void itOutlivesItsBackendAndFollowsItsManifests() {
        Deployment redis = rig.redis();
        Server server = redis.servers().getFirst();
        server.kill();
        SidecarProcess sidecar = rig.sidecar("a", manifest("job", redis.backendYaml(), "lease: {ttl: 4s}"));
        sidecar.environment().put("LEASEHOLD_LOG_FORMAT", "json");
        Rig.start(sidecar);
        Reply refused = sidecar.client().acquire("job");
        assertThat(refused.status()).isEqualTo(503);
        assertThat(refused.json().get("reason").asText()).isEqualTo("unreachable");
        assertThat(refused.header("Retry-After")).isNotEmpty();
        assertThat(sidecar.management().get("/q/health/ready").status()).isEqualTo(200);

        var waiting = sidecar.client().sendAsync("POST", "/v1/locks/job?wait=forever", "");
        server.start();
        String lease = waiting.join().lease();

        sidecar.configure(manifest("job", redis.backendYaml(), "lease: {ttl: 1s, permits: 3}"));
        Conditions.await("the unsafe edit to be refused", () -> sidecar.log().contains("ttl cannot change"));
        assertThat(sidecar.client()
                        .get("/v1/locks/job")
                        .json()
                        .at("/policy/permits")
                        .asInt())
                .isOne();
        sidecar.configure(manifest("job", redis.backendYaml(), "lease: {ttl: 4s, maxHold: 1h}"));
        Conditions.await(
                "the safe edit",
                () -> sidecar.client().get("/v1/locks/job").body().contains("\"maxHold\":\"1h\""));
        assertThat(sidecar.client().lease(lease).status()).isEqualTo(200);
        assertThat(sidecar.log().lines()).allMatch(line -> line.startsWith("{"));

        SidecarProcess twin = rig.sidecar("a", manifest("job", redis.backendYaml(), "lease: {ttl: 4s}"));
        twin.environment().put("LEASEHOLD_STATE", sidecar.data().toString());
        twin.launch();
        assertThat(twin.process().onExit().join().exitValue()).isEqualTo(2);
        assertThat(twin.log()).contains("in use by another sidecar");
    }

    @Test
    void sigtermAnnouncesTheLossAndKeepsTheLastPromise() {
        String manifest = manifest("job", rig.redis().backendYaml(), "lease: {ttl: 5s}");
        SidecarProcess a = rig.sidecar("a", manifest);
        SidecarProcess b = rig.sidecar("b", manifest);
        Rig.start(a, b);
        b.client().acquire("job/taken");
        try (EventStream held = a.client().holdOpen("job");
                EventStream waiting = a.client().holdOpen("job/taken?wait=forever")) {
            String lease = held.expect("acquired").lease();
            Conditions.await(
                    "the waiter",
                    () -> b.client()
                                    .get("/v1/locks/job/taken")
                                    .json()
                                    .get("waiters")
                                    .asInt()
                            == 1);
            long asked = System.nanoTime();
            long promised = a.client().lease(lease).json().get("validForMs").asLong();
            a.terminate();
            assertThat(held.expect("lost").data().get("reason").asText()).isEqualTo("sidecar-stopped");
            assertThat(waiting.expect(EventStream.PROBLEM).data().get("code").asText())
                    .isEqualTo("unavailable");
            assertThat(b.client()
                            .get("/v1/locks/job/taken")
                            .json()
                            .get("waiters")
                            .asInt())
                    .isZero();
            assertThat(b.client().acquire("job?wait=60s").status()).isEqualTo(201);
            assertThat(Duration.ofNanos(System.nanoTime() - asked).toMillis()).isGreaterThan(promised);
        }
    }

    @Test
    void minHoldLetsOneOfThreePodsRunAlthoughTheWinnerDies() {
        String manifest = manifest("job", rig.redis().backendYaml(), "lease: {ttl: 2s, minHold: 60s}");
        List<SidecarProcess> pods =
                Stream.of("a", "b", "c").map(pod -> rig.sidecar(pod, manifest)).toList();
        Rig.start(pods.toArray(SidecarProcess[]::new));
        assertThat(pods.getFirst().client().acquire("job?wait=10s").status()).isEqualTo(201);
        pods.getFirst().kill();
        for (SidecarProcess late : pods.subList(1, 3)) {
            Conditions.await("the dead winner's claim to go", () -> {
                Reply reply = late.client().acquire("job");
                assertThat(reply.status()).isNotEqualTo(201);
                return reply.body().contains("minHold");
            });
        }
    }
}
