package dev.leasehold.processes;

import static dev.leasehold.testbed.sidecar.SidecarProcess.manifest;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.sidecar.EventStream;
import dev.leasehold.testbed.sidecar.LockClient;
import dev.leasehold.testbed.sidecar.LockClient.Reply;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The HTTP API of three sidecars on one Redis. */
class ApiTest {
    private static final Rig RIG = new Rig();
    private static List<SidecarProcess> sidecars;
    private static LockClient a;
    private static LockClient b;

    @BeforeAll
    static void start() {
        String redis = RIG.redis().backendYaml();
        String manifests =
                manifest("job", redis, "lease: {ttl: 6s, maxHold: 1h}") + manifest("other", redis, "lease: {ttl: 6s}");
        sidecars = List.of(RIG.sidecar("a", manifests), RIG.sidecar("b", manifests), RIG.sidecar("c", manifests));
        Rig.start(sidecars.toArray(SidecarProcess[]::new));
        a = sidecars.get(0).client();
        b = sidecars.get(1).client();
    }

    @AfterAll
    static void stop() throws Exception {
        RIG.close();
    }

    @Test
    void aPlainLeaseIsGrantedCheckedAndReleased() {
        Reply granted = a.acquire("job/%E9%94%81%2F1+1?owner=nightly+run");
        assertThat(granted.status()).isEqualTo(201);
        assertThat(granted.json().get("key").asText()).isEqualTo("锁/1+1");
        assertThat(granted.json().get("validForMs").asLong()).isBetween(1L, 6000L);
        assertThat(granted.header("Leasehold-Token")).isEqualTo(Long.toString(granted.token()));
        assertThat(a.get(granted.header("Location")).token()).isEqualTo(granted.token());

        Reply busy = b.acquire("job/%E9%94%81/1%2B1");
        assertThat(busy.status()).isEqualTo(409);
        assertThat(busy.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(busy.json().at("/holder/pod").asText()).isEqualTo("a");
        assertThat(busy.json().at("/holder/owner").asText()).isEqualTo("nightly run");
        assertThat(b.get("/v1/locks").body()).contains("nightly run").doesNotContain(granted.lease());

        assertThat(b.release(granted.lease()).code()).isEqualTo("unknown-lease");
        assertThat(a.send("POST", granted.header("Location") + "/release", "").status())
                .isEqualTo(204);
        assertThat(a.release(granted.lease()).status()).isEqualTo(204);
        assertThat(a.lease(granted.lease()).status()).isEqualTo(410);
    }

    @Test
    void closingAHeldOpenLeaseReleasesItAndClosingAWaitLeavesTheQueue() {
        EventStream holder = a.holdOpen("job/open");
        EventStream.Event acquired = holder.expect("acquired");
        try (EventStream watcher = a.watch("/v1/leases/" + acquired.lease())) {
            watcher.expect("acquired");
            a.watch("/v1/leases/" + acquired.lease()).close();
            EventStream impatient = b.holdOpen("job/open?wait=forever");
            awaitWaiters("job/open", 1);
            try (EventStream patient = b.holdOpen("job/open?wait=forever")) {
                awaitWaiters("job/open", 2);
                impatient.close();
                awaitWaiters("job/open", 1);
                assertThat(holder.expect("renewed").token()).isEqualTo(acquired.token());
                holder.close();
                EventStream.Event next = patient.expect("acquired");
                assertThat(next.token()).isGreaterThan(acquired.token());
                watcher.expect("released");
                b.release(next.lease());
                patient.expect("released");
                patient.expect(EventStream.END);
            }
        }
    }

    @Test
    void aLostLeaseStaysLostAndGuardsNothing() {
        try (EventStream stream = a.holdOpen("job/short?maxHold=500ms")) {
            String lease = stream.expect("acquired").lease();
            assertThat(stream.expect("lost").data().get("reason").asText()).isEqualTo("max-hold");
            assertThat(List.of(
                            a.lease(lease), a.release(lease), a.putValue("job/short", "x", "Leasehold-Lease", lease)))
                    .allMatch(reply -> reply.status() == 410 && reply.code().equals("lost"));
            assertThat(a.get("/v1/values/job/short").code()).isEqualTo("no-value");
        }
        assertThat(sidecars.getFirst().management().get("/q/metrics").body())
                .contains("leasehold_leases_lost_total{lock=\"job\",reason=\"max-hold\"} 1.0")
                .doesNotContain("short");
    }

    @Test
    void aRetryGetsTheSameLease() {
        Reply first = a.acquire("job/once", "Idempotency-Key", "order-1");
        assertThat(a.acquire("job/once", "Idempotency-Key", "order-1").lease()).isEqualTo(first.lease());
        assertThat(a.acquire("job/once?mode=shared", "Idempotency-Key", "order-1")
                        .status())
                .isEqualTo(400);
        assertThat(b.acquire("job/once", "Idempotency-Key", "order-1").code()).isEqualTo("busy");
        a.release(first.lease());
        assertThat(a.acquire("job/once", "Idempotency-Key", "order-1").code()).isEqualTo("released");
    }

    @Test
    void aValueKeepsItsBytesAndMediaType() {
        String largest = "é".repeat(32 * 1024);
        Reply written = a.putValue("job/v", largest, "If-None-Match", "*", "Content-Type", "text/plain; charset=utf-8");
        Reply read = b.get("/v1/values/job/v");
        assertThat(read.body()).isEqualTo(largest);
        assertThat(read.header("Content-Type")).isEqualTo("text/plain; charset=utf-8");
        assertThat(read.header("ETag")).isEqualTo(written.header("ETag"));
        assertThat(a.putValue("job/v", largest + "x").status()).isEqualTo(413);
        assertThat(a.putValue("job/v", "", "If-None-Match", "*").status()).isEqualTo(412);
        assertThat(a.putValue("job/v", "", "If-Match", read.header("ETag")).status())
                .isEqualTo(204);
        assertThat(a.send("DELETE", "/v1/values/job/v", "", "If-Match", read.header("ETag"))
                        .status())
                .isEqualTo(412);
        assertThat(a.putValue(
                                "job/v",
                                "",
                                "Leasehold-Lease",
                                a.acquire("other/v").lease())
                        .status())
                .isEqualTo(400);
        assertThat(a.send("DELETE", "/v1/values/job/v", "").status()).isEqualTo(204);
        assertThat(b.get("/v1/values/job/v").status()).isEqualTo(404);
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', textBlock = """
            POST /v1/locks/job/                |                        | 400 | key after the slash is empty
            POST /v1/locks/job/%ff             |                        | 400 | UTF-8
            POST /v1/locks/job/100%            |                        | 400 | %25
            POST /v1/locks/job/a/../b          |                        | 400 | percent-encode
            POST /v1/locks/job?wiat=1s         |                        | 400 | unknown parameter 'wiat'
            POST /v1/locks/job?wait=30         |                        | 400 | not a duration
            POST /v1/locks/job?wait=-1s        |                        | 400 | not a duration
            POST /v1/locks/job?wait=1s&wait=2s |                        | 400 | given twice
            POST /v1/locks/job?mode=read       |                        | 400 | exclusive or shared
            POST /v1/locks/job?maxHold=2h      |                        | 400 | spec.lease.maxHold
            POST /v1/locks/job?reentry=        |                        | 400 | reentry is empty
            POST /v1/locks/job?owner=a%0Ab     |                        | 400 | control characters
            PUT /v1/values/job                 | Leasehold-Lease:       | 400 | not be empty
            PUT /v1/values/job                 | If-Match: "a", "b"     | 400 | one ETag
            PUT /v1/values/job                 | Content-Length: 999999 | 413 | 65536
            POST /v1/locks/job                 | Host: example.invalid  | 403 | 127.0.0.1
            POST /v1/locks/job                 | Host: a b:c            | 403 | localhost
            POST /v1/locks/job                 | Origin: null           | 403 | Origin
            POST /v1/locks/jbo                 |                        | 404 | unknown-lock
            GET /v1/leaders/job                |                        | 404 | spec.leader
            GET /q/metrics                     |                        | 404 | the paths are
            PUT /v1/locks/job                  |                        | 405 | POST, GET
            """)
    void mistakesAreRefusedWithTheirCause(String call, String header, int status, String cause) throws IOException {
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), sidecars.getFirst().port())) {
            socket.getOutputStream()
                    .write((call + " HTTP/1.0\r\n" + (header == null ? "" : header + "\r\n") + "\r\n").getBytes(UTF_8));
            assertThat(socket.getInputStream().readAllBytes())
                    .asString(UTF_8)
                    .startsWith("HTTP/1.0 " + status)
                    .contains(cause);
        }
    }

    @Test
    void textIsLimitedInBytesAndParametersInABodyAreNotIgnored() {
        assertThat(a.acquire("job/" + "%C3%A9".repeat(256) + "?owner=" + "x".repeat(256))
                        .status())
                .isEqualTo(201);
        assertThat(a.acquire("job/" + "%C3%A9".repeat(257)).body()).contains("longer than 512 bytes");
        assertThat(a.acquire("job/x?owner=" + "x".repeat(257)).body()).contains("longer than 256 bytes");
        assertThat(a.send("POST", "/v1/locks/job/body", "wait=30s").body()).contains("parameters go in the query");
        assertThat(a.send("POST", "/v1/locks/job/body", "{}").status()).isEqualTo(201);
    }

    @Test
    void aThousandOrdersUnderALockSellTheStock() {
        assertThat(sold("locked", client -> {
                    String lease = client.acquire("job/locked?wait=80s").lease();
                    boolean sold =
                            deduct(client, "locked", client.get("/v1/values/job/locked"), "Leasehold-Lease", lease)
                                    == 204;
                    assertThat(client.release(lease).status()).isEqualTo(204);
                    return sold;
                }))
                .isEqualTo(100);
    }

    @Test
    void aThousandOptimisticOrdersSellTheStock() {
        assertThat(sold("optimistic", client -> {
                    int status;
                    do {
                        Reply stock = client.get("/v1/values/job/optimistic");
                        status = deduct(client, "optimistic", stock, "If-Match", stock.header("ETag"));
                    } while (status == 412);
                    return status == 204;
                }))
                .isEqualTo(100);
    }

    @Test
    void aThousandUnguardedOrdersOversell() {
        assertThat(sold("bare", client -> deduct(client, "bare", client.get("/v1/values/job/bare")) == 204))
                .isGreaterThan(100);
    }

    /** The status of the write, or 0 if the stock is sold out. */
    private static int deduct(LockClient client, String product, Reply stock, String... headers) {
        int left = Integer.parseInt(stock.body());
        return left == 0
                ? 0
                : client.putValue("job/" + product, Integer.toString(left - 1), headers)
                        .status();
    }

    private static int sold(String product, Predicate<LockClient> order) {
        a.putValue("job/" + product, "100");
        AtomicInteger sold = new AtomicInteger();
        try (var customers = Executors.newVirtualThreadPerTaskExecutor()) {
            CompletableFuture<Void> doorsOpen = new CompletableFuture<>();
            var orders = IntStream.range(0, 1000)
                    .mapToObj(i -> doorsOpen.thenRunAsync(
                            () -> sold.addAndGet(order.test(sidecars.get(i % 3).client()) ? 1 : 0), customers))
                    .toList();
            doorsOpen.complete(null);
            orders.forEach(CompletableFuture::join);
        }
        return sold.get();
    }

    private static void awaitWaiters(String target, int count) {
        Conditions.await(count + " waiters", () -> {
            JsonNode listing = a.get("/v1/locks/" + target).json();
            return listing.get("waiters").asInt() == count;
        });
    }
}
