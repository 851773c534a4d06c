package dev.leasehold.processes;

import static dev.leasehold.testbed.sidecar.SidecarProcess.manifest;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.leasehold.testbed.Conditions;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.sidecar.EventStream;
import dev.leasehold.testbed.sidecar.LockClient;
import dev.leasehold.testbed.sidecar.SidecarProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ten times each limit, under the default memory. After each flood, a lease taken before it must still hold. */
class OverloadTest {
    private static final int LIMIT = 10_000;
    private static final String LONGEST_LABEL = "x".repeat(256);

    @AutoClose
    private final Rig rig = new Rig();

    private Deployment redis;
    private SidecarProcess sidecar;
    private LockClient client;
    private EventStream canary;
    private String lease;

    @BeforeEach
    void holdALease() {
        redis = rig.redis();
        sidecar = rig.sidecar("a", manifest("job", redis.backendYaml(), "lease: {ttl: 10s}"));
        sidecar.environment().put("LEASEHOLD_JAVA_OPTIONS", "-Xmx96m");
        Rig.start(sidecar);
        client = sidecar.client();
        canary = rig.own(client.holdOpen("job/canary"));
        lease = canary.expect("acquired").lease();
    }

    @AfterEach
    void theLeaseStillHolds() {
        assertThat(sidecar.running()).as(sidecar.log()).isTrue();
        Conditions.await("room for a connection", () -> ask("GET /v1/leases/" + lease, "") > 0);
        assertThat(client.release(lease).status()).isEqualTo(204);
        canary.expect("released");
    }

    @Test
    void leasesAndTexts() {
        String longest = "k".repeat(500) + "%d?owner=" + LONGEST_LABEL + "&reentry=" + LONGEST_LABEL;
        assertThat(flood(
                        2 * LIMIT,
                        i -> "POST /v1/locks/job/" + longest.formatted(i),
                        "Idempotency-Key: " + LONGEST_LABEL + "\r\n"))
                .isEqualTo(Map.of(201, LIMIT - 1, 429, LIMIT + 1));
        assertThat(client.get("/v1/locks/job").json().get("truncated").asBoolean())
                .isTrue();
        assertThat(client.acquire("job/" + "k".repeat(5_120)).status()).isEqualTo(400);
        assertThat(client.acquire("job?owner=" + LONGEST_LABEL.repeat(10)).status())
                .isEqualTo(400);
        assertThat(ask("PUT /v1/values/job", "Content-Length: 655360\r\n")).isEqualTo(413);
    }

    @Test
    @Tag("long")
    void tenTimesTheLeases() {
        assertThat(flood(10 * LIMIT, i -> "POST /v1/locks/job/" + i, ""))
                .isEqualTo(Map.of(201, LIMIT - 1, 429, 9 * LIMIT + 1));
    }

    @Test
    void waitersAndConnections() throws IOException {
        assertThat(floodWithWaiters(2)).containsOnlyKeys(0);
    }

    @Test
    @Tag("long")
    void tenTimesTheWaitersAndConnections() throws IOException {
        // The flood lasts long enough for a connection to fall free, and whoever takes it is refused with 429.
        assertThat(floodWithWaiters(10).keySet()).contains(0).isSubsetOf(0, 429);
    }

    @Test
    void slowReadersAndUploadsToAHungBackend() throws IOException {
        assertThat(client.putValue("job", "x".repeat(64 * 1024)).status()).isEqualTo(204);
        for (int i = 0; i < 100; i++) {
            Socket neverRead = rig.own(new Socket());
            neverRead.setReceiveBufferSize(1024);
            neverRead.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), sidecar.port()));
            neverRead
                    .getOutputStream()
                    .write(head("GET /v1/values/job", "").repeat(200).getBytes(US_ASCII));
        }
        String upload = head("PUT /v1/values/job", "Content-Length: 65536\r\n") + "x".repeat(65_536);
        List<Socket> uploads = new ArrayList<>();
        canary.expect("renewed");
        redis.servers().getFirst().pause();
        for (int i = 0; i < 1_000; i++) {
            uploads.add(rig.own(send(upload)));
        }
        redis.servers().getFirst().resume();
        Map<Integer, Integer> statuses = new HashMap<>();
        uploads.forEach(socket -> statuses.merge(status(socket), 1, Integer::sum));
        assertThat(statuses).containsKey(429);
        assertThat(statuses.keySet()).isSubsetOf(204, 429, 503);
    }

    /** Gives the answers to the callers that came when all connections were taken. */
    private Map<Integer, Integer> floodWithWaiters(int times) throws IOException {
        String wait = "POST /v1/locks/job/canary?wait=forever&owner=" + LONGEST_LABEL;
        List<Socket> open = new ArrayList<>();
        rig.own(() -> closeAll(open));
        while (open.size() < LIMIT) {
            open.add(send(head(wait, "")));
        }
        Conditions.await(
                "the queue to fill",
                () -> client.get("/v1/locks/job/canary").json().path("waiters").asInt() == LIMIT);
        assertThat(flood((times - 1) * LIMIT, _ -> wait, "")).isEqualTo(Map.of(429, (times - 1) * LIMIT));

        // Silent connections fill what is left, and further ones are closed unread.
        while (open.size() < LIMIT + 2_500) {
            open.add(send(""));
        }
        Map<Integer, Integer> statuses = flood((times - 1) * LIMIT, _ -> wait, "");
        closeAll(open);
        return statuses;
    }

    private static void closeAll(List<Socket> sockets) throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** Counts the answers by status. */
    private Map<Integer, Integer> flood(int count, IntFunction<String> call, String headers) {
        Map<Integer, Integer> statuses = new ConcurrentHashMap<>();
        AtomicInteger next = new AtomicInteger();
        try (var callers = Executors.newFixedThreadPool(16)) {
            for (int caller = 0; caller < 16; caller++) {
                callers.execute(() -> {
                    for (int i; (i = next.getAndIncrement()) < count; ) {
                        statuses.merge(ask(call.apply(i), headers), 1, Integer::sum);
                    }
                });
            }
        }
        return statuses;
    }

    private int ask(String call, String headers) {
        try (Socket socket = send(head(call, headers))) {
            // A reset leaves no port in TIME_WAIT, of which there would be too many.
            socket.setSoLinger(true, 0);
            return status(socket);
        } catch (IOException closed) {
            return 0;
        }
    }

    private Socket send(String bytes) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), sidecar.port());
        socket.setSoTimeout(60_000);
        socket.getOutputStream().write(bytes.getBytes(US_ASCII));
        return socket;
    }

    /** 0 if the connection is closed without an answer. */
    private static int status(Socket socket) {
        try {
            String line = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII), 64).readLine();
            return line == null ? 0 : Integer.parseInt(line.substring(9, 12));
        } catch (IOException closed) {
            return 0;
        }
    }

    private static String head(String call, String headers) {
        return call + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n";
    }
}
