package dev.leasehold.faults.work;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Deque;
import java.util.Locale;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Just enough HTTP for a sidecar's answers. The JDK's client repeats some requests unasked, which would falsify a
 * history, and costs more than the sidecar that it calls.
 */
final class Http implements AutoCloseable {
    static final int NO_ANSWER = 0;

    /** Longer than any pause, so that only a sidecar's death leaves a request unanswered. */
    private static final int TIMEOUT_MILLIS = 60_000;

    private static final ObjectMapper JSON = new ObjectMapper();

    record Reply(int status, String etag, JsonNode json) {}

    private record Connection(Socket socket, InputStream in) {}

    private final int port;
    private final Deque<Connection> idle = new ConcurrentLinkedDeque<>();

    Http(int port) {
        this.port = port;
    }

    /** @param headers whole lines */
    Reply send(String method, String path, String body, String... headers) {
        StringBuilder request = new StringBuilder(method + " " + path + " HTTP/1.1\r\nHost: 127.0.0.1\r\n");
        for (String header : headers) {
            request.append(header).append("\r\n");
        }
        request.append("Content-Length: ")
                .append(body.length())
                .append("\r\n\r\n")
                .append(body);
        Connection connection = idle.pollFirst();
        try {
            connection = connection != null ? connection : connect();
            connection.socket().getOutputStream().write(request.toString().getBytes(US_ASCII));
            Reply reply = read(connection.in());
            idle.addFirst(connection);
            return reply;
        } catch (IOException broken) {
            if (connection != null) {
                close(connection);
            }
            // The idle ones led to the same process.
            close();
            return new Reply(NO_ANSWER, "", MissingNode.getInstance());
        }
    }

    @Override
    public void close() {
        for (Connection connection; (connection = idle.pollFirst()) != null; ) {
            close(connection);
        }
    }

    private static void close(Connection connection) {
        try {
            connection.socket().close();
        } catch (IOException alreadyBroken) {
            // Nothing more is wanted of it.
        }
    }

    private Connection connect() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        return new Connection(socket, new BufferedInputStream(socket.getInputStream(), 1024));
    }

    private static Reply read(InputStream in) throws IOException {
        int status = Integer.parseInt(line(in).substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
        int length = 0;
        String etag = "";
        boolean json = false;
        for (String header = line(in); !header.isEmpty(); header = line(in)) {
            int colon = header.indexOf(':');
            String value = header.substring(colon + 1).strip();
            switch (header.substring(0, colon).toLowerCase(Locale.ROOT)) {
                case "content-length" -> length = Integer.parseInt(value);
                case "content-type" -> json = value.contains("json");
                case "etag" -> etag = value;
                default -> {}
            }
        }
        byte[] body = in.readNBytes(length);
        if (body.length < length) {
            throw new EOFException();
        }
        return new Reply(status, etag, json ? JSON.readTree(body) : MissingNode.getInstance());
    }

    private static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next; (next = in.read()) != '\n'; line.append((char) next)) {
            if (next < 0) {
                throw new EOFException();
            }
        }
        return line.toString().strip();
    }
}
