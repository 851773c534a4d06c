package dev.leasehold.faults.work;

import com.sun.net.httpserver.HttpServer;
import dev.leasehold.faults.history.Event;
import dev.leasehold.faults.history.History;
import dev.leasehold.testbed.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The application that every pod's schedule calls, each at a path with its own name. */
public final class ScheduledJob implements AutoCloseable {
    private final HttpServer server;

    public ScheduledJob(History history) {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free()), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(Thread::startVirtualThread);
        server.createContext("/", call -> {
            try (call) {
                String pod = call.getRequestURI().getPath().substring(1);
                history.add(new Event.Tick(pod, call.getRequestHeaders().getFirst("Leasehold-Tick"), history.now()));
                call.sendResponseHeaders(204, -1);
            }
        });
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
