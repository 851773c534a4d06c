package dev.leasehold.bench.rows;

import dev.leasehold.bench.load.HttpConnection;
import dev.leasehold.bench.load.Threads;
import dev.leasehold.bench.report.Report;
import dev.leasehold.testbed.Deployment;
import dev.leasehold.testbed.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** One sidecar with ever more plain leases. The row fails unless every one is still held at the end. */
final class HeldLeases implements Row {
    private static final List<Integer> SIZES = List.of(100, 1_000, 10_000, 100_000);
    private static final int CALLERS = 50;

    @Override
    public String name() {
        return "held-leases";
    }

    @Override
    public void measure(Stage stage, Settings settings, Report report) {
        Deployment deployment = stage.use(Servers.REDIS);
        Server redis = deployment.servers().getFirst();
        String[] leases = new String[SIZES.getLast()];
        try (Sidecars sidecars =
                new Sidecars(deployment, settings.ttl()).roomy().start(1)) {
            sidecars.awaitGranting();
            String keys = "/v1/locks/" + sidecars.lock() + "/held-";
            int held = 0;
            for (int size : SIZES) {
                long heap = sidecars.liveHeapBytes();
                long stored = Servers.redisFigure(redis, "used_memory");
                forEach(
                        sidecars,
                        held,
                        size,
                        (http, key) -> leases[key] =
                                http.call("POST", keys + key).expect(201).header("location"));
                long heapEach = (sidecars.liveHeapBytes() - heap) / (size - held);
                long storedEach = (Servers.redisFigure(redis, "used_memory") - stored) / (size - held);
                held = size;
                report.table(
                                "Held leases, on Redis",
                                "Leases",
                                "Bytes sent to Redis in one ttl",
                                "Heap bytes for each further lease",
                                "Redis bytes for each further lease")
                        .add(size, sentDuring(settings.ttl(), redis), heapEach, storedEach);
            }
            forEach(
                    sidecars,
                    0,
                    held,
                    (http, key) -> http.call("DELETE", leases[key]).expect(204));
        }
    }

    private static long sentDuring(Duration time, Server redis) {
        long before = Servers.redisFigure(redis, "total_net_input_bytes");
        Threads.sleep(time);
        return Servers.redisFigure(redis, "total_net_input_bytes") - before;
    }

    private static void forEach(Sidecars sidecars, int from, int to, ObjIntConsumer<HttpConnection> call) {
        IntStream.range(0, CALLERS)
                .mapToObj(caller -> Threads.start(() -> {
                    try (HttpConnection http =
                            new HttpConnection(sidecars.ports().getFirst())) {
                        for (int key = from + caller; key < to; key += CALLERS) {
                            call.accept(http, key);
                        }
                    }
                    return caller;
                }))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
