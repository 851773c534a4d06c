package dev.leasehold.bench.rows;

import com.sun.net.httpserver.HttpServer;
import dev.leasehold.bench.report.Report;
import dev.leasehold.testbed.Conditions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An application on a one-second schedule, which notes how late it is called. */
final class Ticks implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<Double> lateMillis = new CopyOnWriteArrayList<>();

    Ticks() throws IOException {
        server.createContext("/", call -> {
            Instant due = Instant.parse(call.getRequestHeaders().getFirst("Leasehold-Tick"));
            lateMillis.add(Duration.between(due, Instant.now()).toNanos() / 1e6);
            call.sendResponseHeaders(204, -1);
            call.close();
        });
        server.start();
    }

    String schedule() {
        return "schedule: {cron: '* * * * * *', http: {port: "
                + server.getAddress().getPort() + ", path: /tick}}";
    }

    void forget() {
        lateMillis.clear();
    }

    void addTo(Report report) {
        Conditions.await("a tick", () -> !lateMillis.isEmpty());
        List<Double> sorted = lateMillis.stream().sorted().toList();
        report.table("Lateness of a schedule, while those calls ran", "Ticks", "Median ms", "Latest ms")
                .add(sorted.size(), sorted.get(sorted.size() / 2), sorted.getLast());
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
