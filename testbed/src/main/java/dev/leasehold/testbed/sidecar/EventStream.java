package dev.leasehold.testbed.sidecar;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A request for events, on a socket of its own. Closing it is the caller's death, as the sidecar sees it. */
public final class EventStream implements AutoCloseable {
    /** The name of the event that stands for a problem document. */
    public static final String PROBLEM = "problem";

    /** The name of the event that stands for the end of the connection. */
    public static final String END = "end";

    private static final int PATIENCE_SECONDS = 90;

    /** An event, and when it was read, by {@link System#nanoTime}. */
    public record Event(String name, JsonNode data, long nanos) {
        public String lease() {
            return data.required("lease").asText();
        }

        public long token() {
            return data.required("token").asLong();
        }
    }

    private final Socket socket;
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();

    EventStream(int port, String method, String path, String... headers) {
        // HTTP/1.0, so that the body is not chunked.
        StringBuilder request = new StringBuilder(method + " " + path + " HTTP/1.0\r\nAccept: text/event-stream\r\n");
        for (int i = 0; i < headers.length; i += 2) {
            request.append(headers[i]).append(": ").append(headers[i + 1]).append("\r\n");
        }
        try {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.getOutputStream().write(request.append("\r\n").toString().getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread.startVirtualThread(this::read);
    }

    public boolean hasNext() {
        return !events.isEmpty();
    }

    public Event next() {
        try {
            Event event = events.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
            if (event == null) {
                throw new IllegalStateException("no event came in " + PATIENCE_SECONDS + " s");
            }
            return event;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    /** The next event other than a renewal, which must have this name. */
    public Event expect(String name) {
        Event event = next();
        for (long start = event.nanos(); event.name().equals("renewed") && !name.equals("renewed"); event = next()) {
            if (event.nanos() - start > TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
                break;
            }
        }
        if (!event.name().equals(name)) {
            throw new IllegalStateException("expected " + name + ", but got " + event);
        }
        return event;
    }

    private void read() {
        try (var lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8), 512)) {
            String name = PROBLEM;
            for (String line; (line = lines.readLine()) != null; ) {
                if (line.startsWith("event: ")) {
                    name = line.substring("event: ".length());
                } else if (line.endsWith("}")) {
                    long nanos = System.nanoTime();
                    events.add(new Event(name, LockClient.parse(line.substring(line.indexOf('{'))), nanos));
                }
            }
        } catch (IOException broken) {
            // The same to a caller as an orderly end.
        }
        events.add(new Event(END, LockClient.parse("{}"), System.nanoTime()));
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
