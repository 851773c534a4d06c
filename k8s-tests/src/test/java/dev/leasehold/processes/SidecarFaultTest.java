package dev.leasehold.processes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.testbed.BackendKind;
import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.FakeClock;
import dev.leasehold.testbed.Server;
import dev.leasehold.testbed.sidecar.EventStream;
import dev.leasehold.testbed.sidecar.LockClient.Reply;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Sidecars that are paused, killed or given wrong clocks. Each serves one lock on every backend at once. */
class SidecarFaultTest {
    private static final Duration TTL = Duration.ofSeconds(12);
    private static final Rig RIG = new Rig();
    private static final List<FakeClock> SERVER_CLOCKS = new ArrayList<>();
    private static Map<String, Deployment> backends;
    private static SidecarProcess a;
    private static SidecarProcess b;
    private static FakeClock clockOfA;

    @BeforeAll
    static void start() {
        backends = RIG.backends(BackendKind.selected());
        // Sentinel and Cluster judge each other by the wall clock, so stepping it there is a failover, not a clock
        // fault.
        backends.forEach((name, backend) -> {
            if (!name.equals("sentinel") && !name.equals("cluster")) {
                for (Server server : backend.servers()) {
                    server.kill();
                    SERVER_CLOCKS.add(FakeClock.of(server));
                    server.start();
                }
                backend.awaitReady();
            }
        });
        String lease = "lease: {ttl: " + TTL.toSeconds() + "s}";
        a = RIG.sidecarOn(backends, "a", lease);
        b = RIG.sidecarOn(backends, "b", lease);
        clockOfA = FakeClock.of(a);
        a.environment().put("TZ", "Asia/Kathmandu");
        Rig.start(a, b);
    }

    @AfterAll
    static void stop() throws Exception {
        RIG.close();
    }

    @Test
    void aPausedSidecarsFirstAnswerIsLost() {
        Map<String, Reply> held = onEach(lock -> a.client().acquire(lock + "/paused?wait=60s"));
        a.pause();
        var checks = onEach(lock ->
                a.client().sendAsync("GET", "/v1/leases/" + held.get(lock).lease(), ""));
        var writes = onEach(lock -> a.client()
                .sendAsync(
                        "PUT",
                        "/v1/values/" + lock + "/paused",
                        "a",
                        "Leasehold-Lease",
                        held.get(lock).lease()));
        try {
            held.forEach((lock, old) -> {
                Reply next = b.client().acquire(lock + "/paused?wait=60s");
                assertThat(next.token()).as(lock).isGreaterThan(old.token());
                assertThat(b.client()
                                .putValue(lock + "/paused", "b", "Leasehold-Lease", next.lease())
                                .status())
                        .as(lock)
                        .isEqualTo(204);
            });
        } finally {
            a.resume();
        }
        for (String lock : backends.keySet()) {
            assertThat(checks.get(lock).join().code()).as(lock).isEqualTo("lost");
            assertThat(writes.get(lock).join().code()).as(lock).isEqualTo("lost");
            assertThat(b.client().get("/v1/values/" + lock + "/paused").body())
                    .as(lock)
                    .isEqualTo("b");
        }
    }

    @Test
    void onlyPlainLeasesOutliveACrashOfTheirSidecar() {
        Map<String, Reply> plain = onEach(lock -> a.client().acquire(lock + "/plain?wait=60s"));
        Map<String, Reply> taken = onEach(lock -> b.client().acquire(lock + "/taken?wait=60s"));
        var waiters = onEach(lock -> a.client().holdOpen(lock + "/taken?wait=forever"));
        var open = onEach(lock -> a.client().holdOpen(lock + "/open?wait=60s"));
        var openLeases = onEach(lock -> open.get(lock).expect("acquired").lease());
        backends.keySet().stream()
                .filter(lock -> !lock.equals("redlock"))
                .forEach(lock -> Conditions.await("a waiter on " + lock, () -> waiters(lock + "/taken") == 1));
        a.kill();
        a.start();
        for (String lock : backends.keySet()) {
            open.get(lock).expect(EventStream.END);
            waiters.get(lock).expect(EventStream.END);
            Conditions.await(
                    lock + " to settle",
                    () -> a.client().lease(plain.get(lock).lease()).status() != 503);
            assertThat(a.client()
                            .lease(plain.get(lock).lease())
                            .json()
                            .path("token")
                            .asLong())
                    .as(lock)
                    .isEqualTo(plain.get(lock).token());
            assertThat(a.client().lease(openLeases.get(lock)).status()).as(lock).isEqualTo(410);
            assertThat(b.client().acquire(lock + "/open?wait=60s").status())
                    .as(lock)
                    .isEqualTo(201);
            Conditions.await("no waiter on " + lock, () -> waiters(lock + "/taken") == 0);
            assertThat(b.client().lease(taken.get(lock).lease()).status())
                    .as(lock)
                    .isEqualTo(200);
            assertThat(b.client().acquire(lock + "/plain").code()).as(lock).isEqualTo("busy");
            assertThat(a.client().release(plain.get(lock).lease()).status())
                    .as(lock)
                    .isEqualTo(204);
            assertThat(b.client().acquire(lock + "/plain").status()).as(lock).isEqualTo(201);
        }
    }

    @Test
    void wrongClocksChangeNeitherExclusionNorTheLengthOfALease() {
        var held = onEach(lock -> a.client().holdOpen(lock + "/clocks?wait=60s"));
        held.values().forEach(stream -> stream.expect("acquired"));
        var waiters = onEach(lock -> b.client().holdOpen(lock + "/clocks?wait=forever"));
        List<Runnable> steps = List.of(
                () -> clockOfA.set(Duration.ofMinutes(3)),
                () -> clockOfA.set(Duration.ofMinutes(-3)),
                () -> {
                    clockOfA.set(Duration.ZERO);
                    SERVER_CLOCKS.forEach(clock -> clock.set(Duration.ofHours(1)));
                },
                () -> SERVER_CLOCKS.forEach(clock -> clock.set(Duration.ofHours(-1))));
        try {
            for (Runnable step : steps) {
                step.run();
                long noticed = System.nanoTime() + Duration.ofSeconds(2).toNanos();
                held.forEach((lock, stream) -> {
                    EventStream.Event renewed;
                    do {
                        renewed = stream.expect("renewed");
                        assertThat(renewed.data().get("validForMs").asLong())
                                .as(lock)
                                .isBetween(1L, TTL.toMillis());
                    } while (renewed.nanos() - noticed < 0);
                    assertThat(waiters.get(lock).hasNext()).as(lock).isFalse();
                });
            }
            held.values().forEach(EventStream::close);
            waiters.values().forEach(stream -> stream.expect("acquired"));
        } finally {
            waiters.values().forEach(EventStream::close);
            SERVER_CLOCKS.forEach(clock -> clock.set(Duration.ZERO));
        }
    }

    private static int waiters(String target) {
        return b.client().get("/v1/locks/" + target).json().path("waiters").asInt(-1);
    }

    private static <T> Map<String, T> onEach(Function<String, T> call) {
        Map<String, T> results = new LinkedHashMap<>();
        backends.keySet().forEach(lock -> results.put(lock, call.apply(lock)));
        return results;
    }
}
