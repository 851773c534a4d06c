package dev.leasehold.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ExclusionTest {
    private static final Duration BRIEFLY = Duration.ofMillis(500);

    /** A lock only if it has one permit. */
    private record Semaphores(int permits, Map<String, Semaphore> keys) implements Locks {
        @Override
        public Caller caller() {
            return key -> {
                Semaphore semaphore = keys.computeIfAbsent(key, _ -> new Semaphore(permits, true));
                semaphore.acquire();
                return semaphore::release;
            };
        }

        @Override
        public void close() {}
    }

    @Test
    void aSoundLockPasses() {
        assertThat(run(1).perSecond()).isPositive();
    }

    @Test
    void aLockThatAdmitsTwoIsCaughtAlthoughTheLoadNeverContends() {
        assertThatThrownBy(() -> run(2)).hasMessageContaining("two callers held one key");
    }

    @Test
    void aTokenThatDoesNotGrowIsCaught() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Location", "/v1/leases/one");
            exchange.getResponseHeaders().add("Leasehold-Token", "7");
            exchange.sendResponseHeaders(exchange.getRequestMethod().equals("POST") ? 201 : 204, -1);
        });
        server.start();
        try {
            Load load = new HttpLoad(
                    new Work(1, 1, Work.Keys.OWN), List.of(server.getAddress().getPort()), "lock");
            assertThatThrownBy(() -> load.run(Duration.ofSeconds(30))).hasMessage("token 7 was granted after 7");
        } finally {
            server.stop(0);
        }
    }

    private static Sample run(int permits) {
        List<Locks> pods = List.of(new Semaphores(permits, new ConcurrentHashMap<>()));
        return Exclusion.during(
                pods,
                () -> ThreadLoad.locking(new Work(1, 1, Work.Keys.OWN), pods).run(BRIEFLY));
    }
}
